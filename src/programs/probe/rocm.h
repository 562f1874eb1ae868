/* Finding and starting librocm_smi64, whichever version of ROCm it comes from. */
#ifndef TIMEM_PROGRAMS_PROBE_ROCM_H
#define TIMEM_PROGRAMS_PROBE_ROCM_H

#include "base/error.h"

#include <rocm_smi/rocm_smi.h>

struct rocm {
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
};

/* Fills in a zeroed `rocm`, and initializes the library. */
int rocm_open(struct rocm *rocm, struct error *err);

/* Returns 0 for success, and otherwise words the status. */
int rocm_check(rsmi_status_t status, struct error *err);

#endif
