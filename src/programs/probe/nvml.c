#include "config.h"

#include "programs/probe/nvml.h"

#include "base/buf.h"
#include "programs/probe/backend.h"

#include <dlfcn.h>
#include <stdlib.h>

#define FIRST_DRIVER_TO_TRANSLATE "535.113.01"

/* Earlier 535 drivers write entries of this size into the list of processes, by mistake. */
#define ENTRY_SIZE_WIDEST 32

/* Room for processes that start between our asking for the count and for the list. */
#define SPARE_ENTRIES 32
#define LISTING_ATTEMPTS 3

int nvml_check(int status, struct error *err)
{
	static const char *const meanings[] = {
		[NVML_NOT_SUPPORTED] = "not supported",
		[NVML_NO_PERMISSION] = "no permission",
		[NVML_NO_DRIVER] =
			"the driver is not loaded, or this library is the toolkit's stub",
		[NVML_GPU_LOST] = "the GPU has fallen off the bus",
		[NVML_VERSION_MISMATCH] = "the library and the driver are of different versions",
		[NVML_NO_MEMORY] = "out of memory",
	};
	enum reason reason = status == NVML_NOT_SUPPORTED   ? REASON_NOT_SUPPORTED
			     : status == NVML_NO_PERMISSION ? REASON_NOT_PERMITTED
							    : REASON_FAILED;

	if (status == NVML_OK)
		return 0;
	if ((size_t)status < COUNT_OF(meanings) && meanings[status])
		return error_set_reason(err, reason, 0, "NVML: %s", meanings[status]);
	return error_set(err, 0, "NVML: status %d", status);
}

int nvml_open(struct nvml *nvml, struct error *err)
{
	/* The names without a suffix are older calls, some of them with other structures. */
	const struct library_symbol symbols[] = {
		{ "nvmlInit_v2", &nvml->init, true },
		{ "nvmlDeviceGetCount_v2", &nvml->count, true },
		{ "nvmlDeviceGetHandleByIndex_v2", &nvml->handle, true },
		{ "nvmlSystemGetDriverVersion", &nvml->driver_version, false },
		{ "nvmlDeviceGetPciInfo_v3", &nvml->pci, false },
		{ "nvmlDeviceGetPciInfo_v2", &nvml->pci, false },
		{ "nvmlDeviceGetName", &nvml->name, false },
		{ "nvmlDeviceGetUUID", &nvml->uuid, false },
		{ "nvmlDeviceGetMaxMigDeviceCount", &nvml->most_instances, false },
		{ "nvmlDeviceGetMigDeviceHandleByIndex", &nvml->instance, false },
		{ "nvmlDeviceGetFieldValues", &nvml->fields, false },
		{ "nvmlDeviceGetPowerUsage", &nvml->power, false },
		{ "nvmlDeviceGetTotalEnergyConsumption", &nvml->energy, false },
		{ "nvmlDeviceGetMemoryInfo", &nvml->memory, false },
		{ "nvmlDeviceGetMemoryInfo_v2", &nvml->memory_v2, false },
		{ "nvmlDeviceGetUtilizationRates", &nvml->utilization, false },
		{ "nvmlDeviceGetTemperatureV", &nvml->temperature, false },
		{ "nvmlDeviceGetTemperature", &nvml->old_temperature, false },
		{ "nvmlDeviceGetComputeRunningProcesses_v3", &nvml->processes[NVML_COMPUTE],
		  false },
		{ "nvmlDeviceGetComputeRunningProcesses_v2", &nvml->processes[NVML_COMPUTE],
		  false },
		{ "nvmlDeviceGetComputeRunningProcesses", &nvml->processes_v1[NVML_COMPUTE],
		  false },
		{ "nvmlDeviceGetGraphicsRunningProcesses_v3", &nvml->processes[NVML_GRAPHICS],
		  false },
		{ "nvmlDeviceGetGraphicsRunningProcesses_v2", &nvml->processes[NVML_GRAPHICS],
		  false },
		{ "nvmlDeviceGetGraphicsRunningProcesses", &nvml->processes_v1[NVML_GRAPHICS],
		  false },
		{ "nvmlDeviceGetMPSComputeRunningProcesses_v3", &nvml->processes[NVML_MPS], false },
		{ "nvmlDeviceGetMPSComputeRunningProcesses_v2", &nvml->processes[NVML_MPS], false },
		{ "nvmlDeviceGetMPSComputeRunningProcesses", &nvml->processes_v1[NVML_MPS], false },
	};
	void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
	char version[NVML_VERSION_SIZE + 1] = "";

	if (!library)
		return error_set_reason(err, REASON_NO_NVML, 0,
					"cannot load NVML, which comes with NVIDIA's driver: %s",
					dlerror());
	if (library_bind(library, symbols, COUNT_OF(symbols), err) < 0 ||
	    nvml_check(nvml->init(), err) < 0)
		return -1;
	nvml->translates_pids = nvml->driver_version &&
				nvml->driver_version(version, sizeof(version) - 1) == NVML_OK &&
				strverscmp(version, FIRST_DRIVER_TO_TRANSLATE) >= 0;
	return 0;
}

/* Packs the entries into an array of nvml_process. Wide ones show as a second pid of 0. */
static void pack(char *entries, size_t count, size_t size, bool may_be_wide)
{
	struct nvml_process second;

	memcpy(&second, entries + size, sizeof(second));
	if (may_be_wide && size == NVML_ENTRY_SIZE && second.pid == 0)
		size = ENTRY_SIZE_WIDEST;
	for (size_t i = 1; i < count; i++)
		memmove(entries + i * sizeof(second), entries + i * size, sizeof(second));
}

/* Skips a pid among the first `earlier` only: one list may repeat a pid for each MIG instance. */
static bool merge(struct nvml_process **list, size_t *count, size_t earlier,
		  const struct nvml_process *process)
{
	for (size_t i = 0; i < earlier; i++)
		if ((*list)[i].pid == process->pid)
			return true;
	return APPEND(*list, *count, *process);
}

/* Adds those that are not yet in the list, and returns a status. */
static int add_processes(const struct nvml *nvml, struct nvml_device *device, enum nvml_use use,
			 struct nvml_process **list, size_t *count)
{
	nvml_lister *call = nvml->processes[use] ? nvml->processes[use] : nvml->processes_v1[use];
	int status = call ? NVML_INSUFFICIENT_SIZE : NVML_NOT_SUPPORTED;
	size_t earlier = *count;
	unsigned found = 0;

	for (int i = 0; i < LISTING_ATTEMPTS && status == NVML_INSUFFICIENT_SIZE; i++) {
		size_t room = (size_t)found + SPARE_ENTRIES;
		struct nvml_process *entries = calloc(room, ENTRY_SIZE_WIDEST);
		if (!entries)
			return NVML_NO_MEMORY;
		found = room;
		status = call(device, &found, entries);
		size_t listed = status == NVML_OK ? MIN(found, room) : 0;
		pack((char *)entries, listed,
		     nvml->processes[use] ? NVML_ENTRY_SIZE : NVML_ENTRY_SIZE_V1,
		     !nvml->translates_pids);
		for (size_t entry = 0; entry < listed; entry++)
			if (!merge(list, count, earlier, &entries[entry]))
				status = NVML_NO_MEMORY;
		free(entries);
	}
	return status;
}

int nvml_list_processes(const struct nvml *nvml, struct nvml_device *device,
			struct nvml_process **list, size_t *count, struct error *err)
{
	*list = NULL;
	*count = 0;
	if (nvml_check(add_processes(nvml, device, NVML_COMPUTE, list, count), err) < 0) {
		free(*list);
		return -1;
	}
	add_processes(nvml, device, NVML_GRAPHICS, list, count);
	add_processes(nvml, device, NVML_MPS, list, count);
	return 0;
}
