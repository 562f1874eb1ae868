/* The optional parts of this build and installation. */
#include "config.h"

#include "abi/function_plan.h"
#include "abi/probe.h"
#include "base/buf.h"
#include "base/locate.h"
#include "programs/avail/remedy.h"
#include "programs/avail/section.h"
#include "sources/gpu/vendor.h"
#include "sources/preload/launch.h"
#include "sources/preload/planner.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define BACKEND_PREFIX PACKAGE "-mpi-"
#define BACKEND_SUFFIX ".so"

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
#ifdef HAVE_ROCM_SMI
	WITH_ROCM_SMI = true,
#else
	WITH_ROCM_SMI = false,
#endif
#ifdef HAVE_LIBDW
	WITH_LIBDW = true,
#else
	WITH_LIBDW = false,
#endif
#ifdef HAVE_LIBIBERTY
	WITH_LIBIBERTY = true,
#else
	WITH_LIBIBERTY = false,
#endif
#ifdef HAVE_ZYDIS
	WITH_ZYDIS = true,
#else
	WITH_ZYDIS = false,
#endif
#ifdef HAVE_JANSSON
	WITH_JANSSON = true,
#else
	WITH_JANSSON = false,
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

	if (!listing_wants(listing, item.name, item.description, NULL))
		return;
	locate_libexec(PROBE_NAME, path, sizeof(path));
	item_text(&item, "path", path, UNSHOWN);
	if (probe_fails(&err))
		item_explain(&item, &err, REMEDY_PAPI_FAILS);
	listing_add(listing, &item);
}

static void add_helper(struct listing *listing, const char *path)
{
	struct item item = { HELPER_NAME, ITEM_AVAILABLE,
			     .description = "The helper that --preload puts into the command" };
	struct error err;

	item_text(&item, "path", path, UNSHOWN);
	if (access(path, R_OK) < 0) {
		error_set(&err, errno, "cannot read %s", path);
		item_lacks(&item, err.text, "install timem again, whole");
	}
	listing_add(listing, &item);
}

static void add_functions(struct listing *listing)
{
	struct item item = {
		"--functions", ITEM_AVAILABLE,
		.description = "Times chosen functions of unmodified programs, as timem-run does"
	};
	char planner[PATH_MAX], module[PATH_MAX];
	struct error err;

	locate_libexec(PLANNER_NAME, planner, sizeof(planner));
	locate_library(PATCH_MODULE_NAME, module, sizeof(module));
	const char *missing = access(planner, X_OK) < 0  ? planner
			      : access(module, R_OK) < 0 ? module
							 : NULL;
	if (planner_cannot_patch()) {
		error_set(&err, 0, "timem %s", planner_cannot_patch());
		item_lacks(
			&item, err.text,
			"on x86-64, build timem with libdw and Zydis 4; elsewhere use --profile");
	} else if (missing) {
		error_set(&err, errno, "cannot use %s", missing);
		item_lacks(&item, err.text, "install timem again, whole");
	}
	listing_add(listing, &item);
}

static int is_backend(const struct dirent *entry)
{
	return after_prefix(entry->d_name, BACKEND_PREFIX) &&
	       has_suffix(entry->d_name, BACKEND_SUFFIX);
}

/* The back ends lie beside the helper, each named for the library that it was built for. */
static void add_mpi(struct listing *listing, const char *directory)
{
	struct buf text = { 0 };
	struct dirent **entries = NULL;
	int count = scandir(directory, &entries, is_backend, alphasort);

	buf_puts(&text, "For the bytes of --preload=mpi, and --gather=mpi");
	for (int i = 0; i < count; i++) {
		const char *soname = entries[i]->d_name + strlen(BACKEND_PREFIX);
		buf_printf(&text, "%s %.*s", i ? "," : ":",
			   (int)(strlen(soname) - strlen(BACKEND_SUFFIX)), soname);
		free(entries[i]);
	}
	free(entries);
	add_library(listing, "MPI", count > 0, buf_text(&text), REBUILD_WITH("MPI", "--with-mpi"));
	buf_free(&text);
}

static void gather(struct listing *listing, const struct record *gpus UNUSED)
{
	const struct vendor_info *amd = &vendor_info[VENDOR_AMD];
	const struct vendor_info *nvidia = &vendor_info[VENDOR_NVIDIA];
	char helper[PATH_MAX];

	add_library(listing, "PAPI", WITH_PAPI, "Defines the presets", REMEDY_NO_PAPI);
	add_library(listing, "libpfm4", WITH_PFM, "Knows each CPU's native events", REMEDY_NO_PFM);
	add_library(listing, "hwloc", WITH_HWLOC, "Describes the topology", REMEDY_NO_HWLOC);
	add_library(listing, amd->library, WITH_ROCM_SMI,
		    "Reads AMD GPUs; without it, the driver's files do", REMEDY_NO_ROCM_SMI);
	add_library(listing, nvidia->library, true, "Looked for where there is an NVIDIA GPU",
		    NULL);
	add_library(listing, "jansson", WITH_JANSSON, "Reads records in timem-mpi and timem-report",
		    REBUILD_WITH("jansson", "--with-jansson"));
	add_library(listing, "libdw", WITH_LIBDW,
		    "Reads symbols and unwinds stacks, for --profile and --functions",
		    REBUILD_WITH("libdw", "--with-libdw"));
	add_library(listing, "libiberty", WITH_LIBIBERTY, "Demangles the names of C++ and Rust",
		    REBUILD_WITH("libiberty", "--with-libiberty"));
	add_library(listing, "Zydis", WITH_ZYDIS, "Decodes instructions, for --functions",
		    REBUILD_WITH("Zydis 4", "--with-zydis"));
	add_probe(listing);
	locate_library(HELPER_NAME, helper, sizeof(helper));
	add_helper(listing, helper);
	add_functions(listing);
	helper[base_name(helper) - helper] = '\0';
	add_mpi(listing, helper);
}

const struct section build_section = {
	.key = "build",
	.title = "What this build can use",
	.gather = gather,
};
