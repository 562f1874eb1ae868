/*
 * A simulated libnvidia-ml.so.1, after NVML's manual; answers.h says where its answers come from.
 * Device N is the directory "N", and its MIG instance M is "N.M". With OLD_DRIVER it lacks the
 * newer calls. It shares no declaration with timem, so that the two can disagree.
 */
#include "answers.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
	SUCCESS = 0,
	UNINITIALIZED = 1,
	INVALID_ARGUMENT = 2,
	NOT_SUPPORTED = 3,
	NOT_FOUND = 6,
	INSUFFICIENT_SIZE = 7,
	ARGUMENT_VERSION_MISMATCH = 25,
};

#define MOST_DEVICES 8
#define MOST_INSTANCES 7
#define RESERVED_BYTES (UINT64_C(512) << 20)

/* A handle points to the name of its directory. */
static char handles[MOST_DEVICES][1 + MOST_INSTANCES][8];
static int initialized;

static int narrow(const char *device, const char *name, unsigned *value)
{
	uint64_t wide;
	int status = answer_number(device, name, &wide, NOT_SUPPORTED);

	*value = wide;
	return status;
}

static int string(const char *device, const char *name, char *out, unsigned size)
{
	char text[ANSWER_SIZE];
	int status = answer_text(device, name, text, NOT_SUPPORTED);

	if (status != SUCCESS)
		return status;
	return (unsigned)snprintf(out, size, "%s", text) < size ? SUCCESS : INSUFFICIENT_SIZE;
}

int nvmlInit_v2(void)
{
	char text[ANSWER_SIZE];
	int status = answer_text(".", "init", text, SUCCESS);

	initialized = status == SUCCESS;
	return status;
}

int nvmlSystemGetDriverVersion(char *version, unsigned size)
{
	return string(".", "driver", version, size);
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
	return initialized ? narrow(".", "count", count) : UNINITIALIZED;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, char **device)
{
	char text[ANSWER_SIZE];

	if (index >= MOST_DEVICES)
		return INVALID_ARGUMENT;
	*device = handles[index][0];
	snprintf(*device, sizeof(handles[0][0]), "%u", index);
	return answer_text(*device, "handle", text, SUCCESS);
}

int nvmlDeviceGetPciInfo_v3(const char *device, unsigned words[17])
{
	memset(words, 0, 17 * sizeof(*words));
	narrow(device, "model", &words[7]);
	return narrow(device, "bus", &words[5]);
}

int nvmlDeviceGetName(const char *device, char *name, unsigned size)
{
	return string(device, "name", name, size);
}

int nvmlDeviceGetUUID(const char *device, char *uuid, unsigned size)
{
	return string(device, "uuid", uuid, size);
}

int nvmlDeviceGetPowerUsage(const char *device, unsigned *milliwatts)
{
	return narrow(device, "power", milliwatts);
}

int nvmlDeviceGetTotalEnergyConsumption(const char *device, uint64_t *millijoules)
{
	return answer_number(device, "energy", millijoules, NOT_SUPPORTED);
}

int nvmlDeviceGetUtilizationRates(const char *device, unsigned rates[2])
{
	rates[1] = 99;
	return narrow(device, "busy", &rates[0]);
}

int nvmlDeviceGetTemperature(const char *device, int sensor, unsigned *celsius)
{
	return sensor == 0 ? narrow(device, "temp", celsius) : INVALID_ARGUMENT;
}

/* total, free, used */
int nvmlDeviceGetMemoryInfo(const char *device, uint64_t memory[3])
{
	int status = answer_number(device, "used", &memory[2], NOT_SUPPORTED);

	answer_number(device, "total", &memory[0], NOT_SUPPORTED);
	memory[2] += RESERVED_BYTES;
	memory[1] = memory[0] - memory[2];
	return status;
}

/* The file holds pairs of a pid and its bytes. */
static int list_processes(const char *device, const char *use, unsigned *count, char *entries,
			  size_t size)
{
	char text[ANSWER_SIZE], *cursor = text;
	int status = answer_text(device, use, text, NOT_SUPPORTED);
	unsigned room = *count;

	if (status != SUCCESS)
		return status;
	*count = 0;
	for (unsigned pid; (pid = strtoul(cursor, &cursor, 10)) != 0; ++*count) {
		uint64_t bytes = strtoull(cursor, &cursor, 10);
		if (*count >= room)
			continue;
		char *entry = memset(entries + *count * size, 0, size);
		memcpy(entry, &pid, sizeof(pid));
		memcpy(entry + 8, &bytes, sizeof(bytes));
		if (size > 16)
			memset(entry + 16, 0xff, 8);
	}
	return *count > room ? INSUFFICIENT_SIZE : SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses(const char *device, unsigned *count, void *entries)
{
	return list_processes(device, "processes", count, entries, 16);
}

#ifndef OLD_DRIVER

int nvmlDeviceGetComputeRunningProcesses_v3(const char *device, unsigned *count, void *entries)
{
	unsigned size;

	if (narrow(".", "entry_size", &size) != SUCCESS)
		size = 24;
	return list_processes(device, "processes", count, entries, size);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(const char *device, unsigned *count, void *entries)
{
	return list_processes(device, "graphics", count, entries, 24);
}

int nvmlDeviceGetMPSComputeRunningProcesses_v2(const char *device, unsigned *count, void *entries)
{
	return list_processes(device, "mps", count, entries, 24);
}

/* version, total, reserved, free, used */
int nvmlDeviceGetMemoryInfo_v2(const char *device, uint64_t memory[5])
{
	unsigned version;

	memcpy(&version, memory, sizeof(version));
	if (version != 0x02000028)
		return ARGUMENT_VERSION_MISMATCH;
	int status = answer_number(device, "used", &memory[4], NOT_SUPPORTED);
	answer_number(device, "total", &memory[1], NOT_SUPPORTED);
	memory[2] = RESERVED_BYTES;
	memory[3] = memory[1] - memory[2] - memory[4];
	return status;
}

/* version, sensor, degrees */
int nvmlDeviceGetTemperatureV(const char *device, unsigned words[3])
{
	if (words[0] != 0x0100000c)
		return ARGUMENT_VERSION_MISMATCH;
	return words[1] == 0 ? narrow(device, "signed_temp", &words[2]) : INVALID_ARGUMENT;
}

/* A field is ten words: id, scope, two times, type, status and the value. */
int nvmlDeviceGetFieldValues(const char *device, int count, unsigned (*fields)[10])
{
	for (int i = 0; i < count; i++) {
		unsigned *field = fields[i];
		field[6] = 1;
		field[7] = field[0] == 186 ? narrow(device, "instant", &field[8]) : NOT_SUPPORTED;
	}
	return SUCCESS;
}

int nvmlDeviceGetMaxMigDeviceCount(const char *device, unsigned *count)
{
	(void)device;
	*count = MOST_INSTANCES;
	return SUCCESS;
}

int nvmlDeviceGetMigDeviceHandleByIndex(const char *device, unsigned index, char **instance)
{
	char text[ANSWER_SIZE];

	if (index >= MOST_INSTANCES)
		return INVALID_ARGUMENT;
	*instance = handles[*device - '0'][1 + index];
	snprintf(*instance, sizeof(handles[0][0]), "%c.%u", *device, index);
	return answer_text(*instance, "uuid", text, NOT_FOUND);
}

#endif
