#include "config.h"

#include "programs/probe/rocm.h"

#include "programs/probe/backend.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define LIBRARY "librocm_smi64.so"

/* RSMI_INIT_FLAG_THRAD_ONLY_MUTEX, from 6.1.2. Older versions ignore it; see rocm_lock.c. */
#define PRIVATE_MUTEX UINT64_C(0x400000000000000)

/* The soname is not ROCm's version: 7 is 6.1 to 6.4, and 1 is both Debian's 5.2 and 7.0. */
static void *load_from(const char *prefix, const char *directory, struct error *err)
{
	static const char *const suffixes[] = { ".7", ".6", ".5", ".1", "" };
	char path[PATH_MAX];

	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		snprintf(path, sizeof(path), "%s%s" LIBRARY "%s", prefix, directory, suffixes[i]);
		void *library = dlopen(path, RTLD_LAZY);
		if (library)
			return library;
		/* Report a file that exists and does not load, rather than "not found". */
		const char *why = dlerror(), *about_it = after_prefix(why, path);
		if (!about_it || !strstr(about_it, "No such file"))
			error_set(err, 0, "cannot load rocm-smi: %s", why);
	}
	return NULL;
}

static void *load_under(const char *prefix, struct error *err)
{
	if (!prefix || !*prefix)
		return NULL;
	void *library = load_from(prefix, "/lib/", err);
	return library ? library : load_from(prefix, "/lib64/", err);
}

static void *load_versioned(struct error *err)
{
	void *library = NULL;
	glob_t found;

	if (glob("/opt/rocm-*", 0, NULL, &found) != 0)
		return NULL;
	for (size_t i = found.gl_pathc; !library && i-- > 0;)
		library = load_under(found.gl_pathv[i], err);
	globfree(&found);
	return library;
}

/* What the user or the builder chose comes before a distribution's copy, which is often older. */
static void *load(struct error *err)
{
	error_set_reason(err, REASON_NO_ROCM_SMI, 0,
			 LIBRARY " was not found; install rocm-smi, or set ROCM_PATH");
	void *library = load_under(getenv("ROCM_PATH"), err);
	if (!library)
		library = load_under(ROCM_SMI_PREFIX, err);
	if (!library)
		library = load_from("", "", err);
	if (!library)
		library = load_under("/opt/rocm", err);
	return library ? library : load_versioned(err);
}

int rocm_check(rsmi_status_t status, struct error *err)
{
	static const char *const meanings[] = {
		[RSMI_STATUS_NOT_SUPPORTED] = "not supported",
		[RSMI_STATUS_FILE_ERROR] = "a file of the driver is unreadable",
		[RSMI_STATUS_PERMISSION] = "no permission",
		[RSMI_STATUS_INIT_ERROR] = "initialization failed",
		[RSMI_STATUS_NOT_FOUND] = "not found",
		[RSMI_STATUS_UNEXPECTED_DATA] = "unexpected data; a newer ROCm may read it",
	};
	enum reason reason = status == RSMI_STATUS_NOT_SUPPORTED ? REASON_NOT_SUPPORTED
			     : status == RSMI_STATUS_PERMISSION  ? REASON_NOT_PERMITTED
								 : REASON_FAILED;
	unsigned code = status;

	if (status == RSMI_STATUS_SUCCESS)
		return 0;
	if (code < COUNT_OF(meanings) && meanings[code])
		return error_set_reason(err, reason, 0, "rocm-smi: %s", meanings[code]);
	return error_set(err, 0, "rocm-smi: status %u", code);
}

int rocm_open(struct rocm *rocm, struct error *err)
{
	const struct library_symbol symbols[] = {
		{ "rsmi_init", &rocm->init, true },
		{ "rsmi_num_monitor_devices", &rocm->num_monitor_devices, true },
		{ "rsmi_dev_pci_id_get", &rocm->dev_pci_id_get, true },
		{ "rsmi_dev_name_get", &rocm->dev_name_get, false },
		{ "rsmi_dev_power_get", &rocm->dev_power_get, false },
		{ "rsmi_dev_power_ave_get", &rocm->dev_power_ave_get, false },
		{ "rsmi_dev_energy_count_get", &rocm->dev_energy_count_get, false },
		{ "rsmi_dev_memory_usage_get", &rocm->dev_memory_usage_get, false },
		{ "rsmi_dev_memory_total_get", &rocm->dev_memory_total_get, false },
		{ "rsmi_dev_busy_percent_get", &rocm->dev_busy_percent_get, false },
		{ "rsmi_dev_temp_metric_get", &rocm->dev_temp_metric_get, false },
	};
	void *library = load(err);

	if (!library || library_bind(library, symbols, COUNT_OF(symbols), err) < 0)
		return -1;
	return rocm_check(rocm->init(PRIVATE_MUTEX), err);
}
