#include "config.h"

#include "programs/probe/rocm.h"

#include "programs/probe/backend.h"

#ifdef HAVE_ROCM_SMI

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <rocm_smi/rocm_smi.h>
#include <stdio.h>
#include <stdlib.h>

#define LIBRARY "librocm_smi64.so"

/* RSMI_INIT_FLAG_THRAD_ONLY_MUTEX, from 6.1.2. Older versions ignore it; see rocm_lock.c. */
#define PRIVATE_MUTEX UINT64_C(0x400000000000000)

#define CALL(function, ...) (rsmi.function && rsmi.function(__VA_ARGS__) == RSMI_STATUS_SUCCESS)

static struct {
	__typeof__(rsmi_init) *init;
	__typeof__(rsmi_num_monitor_devices) *num_monitor_devices;
	__typeof__(rsmi_dev_pci_id_get) *dev_pci_id_get;
	/* Any of the rest may be NULL. */
	__typeof__(rsmi_dev_name_get) *dev_name_get;
	__typeof__(rsmi_dev_power_ave_get) *dev_power_ave_get;
	__typeof__(rsmi_dev_energy_count_get) *dev_energy_count_get;
	__typeof__(rsmi_dev_memory_usage_get) *dev_memory_usage_get;
	__typeof__(rsmi_dev_memory_total_get) *dev_memory_total_get;
	__typeof__(rsmi_dev_busy_percent_get) *dev_busy_percent_get;
	__typeof__(rsmi_dev_temp_metric_get) *dev_temp_metric_get;
	/* From ROCm 6, so the header may lack it. */
	rsmi_status_t (*dev_power_get)(uint32_t index, uint64_t *microwatts, int *kind);
} rsmi;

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
	error_set_reason(err, REASON_NO_ROCM_SMI, 0, LIBRARY " was not found");
	void *library = load_under(getenv("ROCM_PATH"), err);
	if (!library)
		library = load_under(ROCM_SMI_PREFIX, err);
	if (!library)
		library = load_from("", "", err);
	if (!library)
		library = load_under("/opt/rocm", err);
	return library ? library : load_versioned(err);
}

static bool read_address(uint32_t index, uint64_t *address)
{
	return CALL(dev_pci_id_get, index, address);
}

static bool read_name(uint32_t index, char name[GPU_NAME_SIZE])
{
	memset(name, 0, GPU_NAME_SIZE);
	return CALL(dev_name_get, index, name, GPU_NAME_SIZE - 1) && *name;
}

static bool read_level(uint32_t index, enum gpu_quantity quantity, double *value)
{
	uint64_t wide = 0;
	uint32_t percent = 0;
	int64_t millidegrees = 0;
	int kind;
	bool answered;

	switch (quantity) {
	case GPU_POWER:
		answered = CALL(dev_power_get, index, &wide, &kind) ||
			   CALL(dev_power_ave_get, index, 0, &wide);
		*value = (double)wide / 1e6;
		return answered;
	case GPU_BUSY:
		answered = CALL(dev_busy_percent_get, index, &percent);
		*value = percent;
		return answered;
	case GPU_TEMPERATURE:
		/* An MI300 has no edge sensor. */
		answered = CALL(dev_temp_metric_get, index, RSMI_TEMP_TYPE_EDGE, RSMI_TEMP_CURRENT,
				&millidegrees) ||
			   CALL(dev_temp_metric_get, index, RSMI_TEMP_TYPE_JUNCTION,
				RSMI_TEMP_CURRENT, &millidegrees);
		*value = (double)millidegrees / 1e3;
		return answered;
	default:
		answered = quantity == GPU_TOTAL_MEMORY
				   ? CALL(dev_memory_total_get, index, RSMI_MEM_TYPE_VRAM, &wide)
				   : CALL(dev_memory_usage_get, index, RSMI_MEM_TYPE_VRAM, &wide);
		*value = (double)wide;
		return answered;
	}
}

static bool read_energy(uint32_t index, uint64_t *ticks)
{
	uint64_t timestamp;
	float microjoules_per_tick;

	return CALL(dev_energy_count_get, index, ticks, &microjoules_per_tick, &timestamp);
}

int rocm_open(struct rocm *rocm, struct error *err)
{
	const struct library_symbol symbols[] = {
		{ "rsmi_init", &rsmi.init, true },
		{ "rsmi_num_monitor_devices", &rsmi.num_monitor_devices, true },
		{ "rsmi_dev_pci_id_get", &rsmi.dev_pci_id_get, true },
		{ "rsmi_dev_name_get", &rsmi.dev_name_get, false },
		{ "rsmi_dev_power_get", &rsmi.dev_power_get, false },
		{ "rsmi_dev_power_ave_get", &rsmi.dev_power_ave_get, false },
		{ "rsmi_dev_energy_count_get", &rsmi.dev_energy_count_get, false },
		{ "rsmi_dev_memory_usage_get", &rsmi.dev_memory_usage_get, false },
		{ "rsmi_dev_memory_total_get", &rsmi.dev_memory_total_get, false },
		{ "rsmi_dev_busy_percent_get", &rsmi.dev_busy_percent_get, false },
		{ "rsmi_dev_temp_metric_get", &rsmi.dev_temp_metric_get, false },
	};
	void *library = load(err);
	uint32_t count = 0;

	if (!library || library_bind(library, symbols, COUNT_OF(symbols), err) < 0)
		return -1;
	rsmi_status_t status = rsmi.init(PRIVATE_MUTEX);
	if (status != RSMI_STATUS_SUCCESS)
		return error_set(err, 0, "rocm-smi did not start (status %u)", (unsigned)status);
	rsmi.num_monitor_devices(&count);
	*rocm = (struct rocm){ read_address, read_name, read_level, read_energy, count };
	return 0;
}

#else

int rocm_open(struct rocm *rocm UNUSED, struct error *err)
{
	return error_set_reason(err, REASON_WITHOUT_ROCM_SMI, 0,
				"timem was built without rocm-smi");
}

#endif
