/* The optional parts of this build and installation. */
#include "config.h"

#include "avail/attempt.h"
#include "avail/remedy.h"
#include "avail/section.h"
#include "base/locate.h"
#include "gpu/vendor.h"
#include "wire/probe.h"

#include <limits.h>

enum {
#ifdef HAVE_PAPI
	WITH_PAPI = true,
#else
	WITH_PAPI = false,
#endif
#ifdef HAVE_PFM
	WITH_PFM = true,
#else
	WITH_PFM = false,
#endif
#ifdef HAVE_HWLOC
	WITH_HWLOC = true,
#else
	WITH_HWLOC = false,
#endif
};

static void add_library(struct listing *listing, const char *name, bool present,
			const char *description, const char *remedy)
{
	struct item item = { name, ITEM_AVAILABLE, .description = description };
	struct error reason;

	error_set(&reason, 0, "timem was built without %s", name);
	if (!present)
		item_lacks(&item, reason.text, remedy);
	listing_add(listing, &item);
}

static void add_probe(struct listing *listing)
{
	struct item item = { PROBE_NAME, ITEM_AVAILABLE,
			     .description =
				     "The side process that looks up events and reads GPUs" };
	char path[PATH_MAX];
	struct error err;
	struct lack lack;

	if (!listing_wants(listing, item.name, item.description, NULL))
		return;
	locate_libexec(PROBE_NAME, path, sizeof(path));
	item_text(&item, "path", path, UNSHOWN);
	if (attempt_probe_fails(&err)) {
		remedy_find(&lack, err.text, REMEDY_PAPI_FAILS);
		item_lacks(&item, lack.reason, lack.remedy);
	}
	listing_add(listing, &item);
}

static void gather(struct listing *listing, const struct record *gpus)
{
	const struct vendor_info *amd = &vendor_info[VENDOR_AMD];
	const struct vendor_info *nvidia = &vendor_info[VENDOR_NVIDIA];

	(void)gpus;
	add_library(listing, "PAPI", WITH_PAPI, "Defines the presets", REMEDY_NO_PAPI);
	add_library(listing, "libpfm4", WITH_PFM, "Knows each CPU's native events", REMEDY_NO_PFM);
	add_library(listing, "hwloc", WITH_HWLOC, "Describes the topology", REMEDY_NO_HWLOC);
	add_library(listing, amd->library, amd->supported, "Looked for where there is an AMD GPU",
		    REMEDY_NO_ROCM_SMI);
	add_library(listing, nvidia->library, true, "Looked for where there is an NVIDIA GPU",
		    NULL);
	add_probe(listing);
}

const struct section build_section = {
	.key = "build",
	.title = "What this build can use",
	.gather = gather,
};
