/*
 * The part of NVIDIA's management library that timem uses. The library comes with the driver and
 * its header does not, so the documented types are declared here, under names of our own.
 */
#ifndef TIMEM_PROGRAMS_PROBE_NVML_H
#define TIMEM_PROGRAMS_PROBE_NVML_H

#include "base/error.h"

enum nvml_status {
	NVML_OK = 0,
	NVML_NOT_SUPPORTED = 3,
	NVML_NO_PERMISSION = 4,
	NVML_INSUFFICIENT_SIZE = 7,
	NVML_NO_DRIVER = 9,
	NVML_GPU_LOST = 15,
	NVML_VERSION_MISMATCH = 18,
	NVML_NO_MEMORY = 20,
};

/* The sizes of an entry in the list of processes, for the calls without a suffix and with one. */
#define NVML_ENTRY_SIZE_V1 16
#define NVML_ENTRY_SIZE 24

#define NVML_VERSION_SIZE 80
#define NVML_CORE_SENSOR 0
#define NVML_INSTANT_POWER_FIELD 186
#define NVML_UNSIGNED_INT_TYPE 1
#define NVML_MEMORY_V2 (2U << 24 | sizeof(struct nvml_memory_v2))
#define NVML_TEMPERATURE_V1 (1U << 24 | sizeof(struct nvml_temperature))

struct nvml_device;

struct nvml_pci {
	char legacy_address[16];
	unsigned domain, bus, device, model, subsystem;
	char address[32];
};

struct nvml_memory {
	uint64_t total, free, used; /* `used` includes the driver's reserve */
};

struct nvml_memory_v2 {
	unsigned version;
	uint64_t total, reserved, free, used;
};

struct nvml_utilization {
	unsigned gpu, memory;
};

struct nvml_temperature {
	unsigned version;
	int sensor, celsius;
};

struct nvml_field {
	unsigned id, scope;
	int64_t timestamp, latency;
	int type, status;
	union {
		unsigned number;
		uint64_t widest;
	} value;
};

/* How every version of an entry in the list of processes begins. */
struct nvml_process {
	unsigned pid;
	uint64_t bytes; /* all ones if unknown */
};

/* NVML has a list of processes for each kind of use. A process may be in several. */
enum nvml_use {
	NVML_COMPUTE,
	NVML_GRAPHICS,
	NVML_MPS, /* computes through the multi-process service */
	NVML_USE_COUNT
};

typedef int nvml_lister(struct nvml_device *device, unsigned *count, void *entries);

/* Any function after `handle` may be NULL. */
struct nvml {
	int (*init)(void);
	int (*count)(unsigned *count);
	int (*handle)(unsigned index, struct nvml_device **device);
	int (*driver_version)(char *text, unsigned size);
	int (*pci)(struct nvml_device *device, struct nvml_pci *pci);
	int (*name)(struct nvml_device *device, char *text, unsigned size);
	int (*uuid)(struct nvml_device *device, char *text, unsigned size);
	int (*most_instances)(struct nvml_device *device, unsigned *count);
	int (*instance)(struct nvml_device *device, unsigned index, struct nvml_device **instance);
	int (*fields)(struct nvml_device *device, int count, struct nvml_field *fields);
	int (*power)(struct nvml_device *device, unsigned *milliwatts);
	int (*energy)(struct nvml_device *device, uint64_t *millijoules);
	int (*memory)(struct nvml_device *device, struct nvml_memory *memory);
	int (*memory_v2)(struct nvml_device *device, struct nvml_memory_v2 *memory);
	int (*utilization)(struct nvml_device *device, struct nvml_utilization *utilization);
	int (*temperature)(struct nvml_device *device, struct nvml_temperature *temperature);
	int (*old_temperature)(struct nvml_device *device, int sensor, unsigned *celsius);
	nvml_lister *processes[NVML_USE_COUNT], *processes_v1[NVML_USE_COUNT];
	bool translates_pids; /* into the caller's pid namespace */
};

/* Fills in a zeroed `nvml`, and initializes the library. */
int nvml_open(struct nvml *nvml, struct error *err);

/* Returns 0 for success, and otherwise words the status. */
int nvml_check(int status, struct error *err);

/*
 * The processes of a GPU or a MIG instance, of every use, in an array that the caller frees. Only
 * the list of compute processes has to be readable.
 */
int nvml_list_processes(const struct nvml *nvml, struct nvml_device *device,
			struct nvml_process **list, size_t *count, struct error *err);

#endif
