/* Finding and starting librocm_smi64, whichever version of ROCm it comes from. */
#ifndef TIMEM_PROBE_ROCM_H
#define TIMEM_PROBE_ROCM_H

#include "base/error.h"

#include <rocm_smi/rocm_smi.h>

#define ROCM_FUNCTION(name) __typeof__(rsmi_##name) *(name)

struct rocm {
	ROCM_FUNCTION(init);
	ROCM_FUNCTION(num_monitor_devices);
	ROCM_FUNCTION(dev_pci_id_get);
	/* Any of the rest may be NULL. */
	ROCM_FUNCTION(dev_name_get);
	ROCM_FUNCTION(dev_power_ave_get);
	ROCM_FUNCTION(dev_energy_count_get);
	ROCM_FUNCTION(dev_memory_usage_get);
	ROCM_FUNCTION(dev_memory_total_get);
	ROCM_FUNCTION(dev_busy_percent_get);
	ROCM_FUNCTION(dev_temp_metric_get);
	/* From ROCm 6, so the header may lack it. */
	rsmi_status_t (*dev_power_get)(uint32_t index, uint64_t *microwatts, int *kind);
};

/* Fills in a zeroed `rocm`, and initializes the library. */
int rocm_open(struct rocm *rocm, struct error *err);

/* Returns 0 for success, and otherwise words the status. */
int rocm_check(rsmi_status_t status, struct error *err);

#endif
