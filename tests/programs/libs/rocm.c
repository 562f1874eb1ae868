/*
 * A simulated librocm_smi64 with what only ROCm 6 and 7 do: the current socket power, an index for
 * each partition, a private mutex on request. answers.h says where its answers come from.
 */
#include "answers.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
	SUCCESS = 0,
	NOT_SUPPORTED = 2,
	INIT_ERROR = 8,
};

#define THREAD_ONLY_MUTEX UINT64_C(0x400000000000000)

static int wide(uint32_t index, const char *name, uint64_t *value)
{
	char device[16];

	snprintf(device, sizeof(device), "%u", index);
	return answer_number(device, name, value, NOT_SUPPORTED);
}

/* As on a host whose /dev/shm is read-only. */
int rsmi_init(uint64_t flags)
{
	return flags & THREAD_ONLY_MUTEX ? SUCCESS : INIT_ERROR;
}

int rsmi_num_monitor_devices(uint32_t *count)
{
	uint64_t value;
	int status = answer_number(".", "count", &value, INIT_ERROR);

	*count = value;
	return status;
}

int rsmi_dev_pci_id_get(uint32_t index, uint64_t *id)
{
	return wide(index, "pci", id);
}

int rsmi_dev_name_get(uint32_t index, char *name, size_t size)
{
	(void)index;
	snprintf(name, size, "0x74a1");
	return SUCCESS;
}

int rsmi_dev_power_get(uint32_t index, uint64_t *microwatts, int *type)
{
	*type = 1;
	return wide(index, "socket", microwatts);
}

int rsmi_dev_power_ave_get(uint32_t index, uint32_t sensor, uint64_t *microwatts)
{
	(void)sensor;
	return wide(index, "average", microwatts);
}

int rsmi_dev_energy_count_get(uint32_t index, uint64_t *ticks, float *microjoules, uint64_t *time)
{
	*microjoules = 15.3F;
	*time = 0;
	return wide(index, "energy", ticks);
}

/* Like 7.0.2, it turns a failed read into success and 0. */
int rsmi_dev_memory_usage_get(uint32_t index, int type, uint64_t *bytes)
{
	(void)type;
	wide(index, "used", bytes);
	return SUCCESS;
}

int rsmi_dev_memory_total_get(uint32_t index, int type, uint64_t *bytes)
{
	(void)type;
	return wide(index, "total", bytes);
}

int rsmi_dev_temp_metric_get(uint32_t index, uint32_t sensor, int metric, uint64_t *millidegrees)
{
	(void)metric;
	return wide(index, sensor == 0 ? "edge" : "junction", millidegrees);
}
