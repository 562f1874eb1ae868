/*
 * What timem and `timem-probe gpus` share. The readings are in shared memory, so that they outlast
 * the process that took them, and never wait for timem to collect them. The socket carries three
 * things: timem's handshake, which names the segment; the probe's, once every vendor has been read
 * or has failed; and timem's hang-up, which asks for a last reading.
 *
 * A vendor's library can overwrite the segment, so timem trusts no count, code or string in it.
 */
#ifndef TIMEM_ABI_GPU_SHM_H
#define TIMEM_ABI_GPU_SHM_H

#include "base/clock.h"
#include "base/error.h"

#include <stdatomic.h>
#include <stdio.h>

#define GPU_SHM_VERSION 3

#define GPUS_MOST 128 /* of one vendor */
#define GPU_EXCLUDED_MOST 256
#define GPU_ERROR_SIZE 160
#define GPU_MESSAGE_SIZE 320

/* How long the probe may take over the last reading. */
#define GPU_LAST_READING_TIMEOUT (1500 * MILLISECOND)

struct gpu_handshake {
	uint32_t version;
	uint32_t shm_size;
	int32_t shm; /* the id of a System V segment */
};

enum gpu_vendor {
	VENDOR_AMD,
	VENDOR_NVIDIA,
	VENDOR_COUNT
};

/* What one library call reads, in the record's units. All are levels but energy, a counter. */
enum gpu_quantity {
	GPU_POWER,
	GPU_MEMORY,
	GPU_TOTAL_MEMORY,
	GPU_JOB_MEMORY,
	GPU_BUSY,
	GPU_TEMPERATURE,
	GPU_ENERGY,
	GPU_QUANTITY_COUNT,
	GPU_LEVEL_COUNT = GPU_ENERGY
};

/* Times are on the monotonic clock, and 0 until there is a reading. */
struct gpu_level {
	int64_t first_time, last_time;
	double last, peak;
	double integral; /* over seconds */
};

struct gpu_energy {
	int64_t first_time, last_time;
	uint64_t last_ticks;
	uint64_t ticks; /* the sum of the counter's rises */
	double joules_per_tick;
	/* The integral of power before the counter's first reading, and since its last. */
	double before_j, since_j;
	uint64_t resets;
};

/* All the readings of one GPU so far. Starts zeroed. */
struct gpu_stats {
	int64_t first_time, last_time;
	struct gpu_level level[GPU_LEVEL_COUNT];
	struct gpu_energy energy;
};

struct gpu_identity {
	char name[96];
	char pci[32];
	uint32_t shares_card; /* with an earlier GPU, which has the power and energy of both */
};

struct gpu_device {
	struct gpu_identity identity;
	/* stats[sequence % 2] is complete. A crash can leave the other half written. */
	_Atomic uint32_t sequence;
	struct gpu_stats stats[2];
	_Atomic uint64_t highest_memory; /* since timem last took it */
	struct gpu_call_error {
		int64_t retry_at;          /* after a crash, the call is not made before then */
		uint32_t crashes;          /* and hangs */
		uint32_t reason;           /* enum reason */
		char text[GPU_ERROR_SIZE]; /* empty if no call has failed */
	} errors[GPU_QUANTITY_COUNT];
};

/* What the timeline shows of all of a vendor's GPUs together. */
enum gpu_column {
	GPU_COLUMN_POWER,
	GPU_COLUMN_MEMORY,
	GPU_COLUMN_BUSY,
	GPU_COLUMN_COUNT
};

/* A column is stored in thousandths plus one, which leaves 0 for "no reading". */
#define GPU_COLUMN_SCALE 1000.0

enum gpu_phase {
	PHASE_LOADING,
	PHASE_READING, /* the devices are listed */
	PHASE_DONE,    /* the last reading is in */
	PHASE_REFUSED, /* there is nothing to read; `message` says why */
	PHASE_BROKEN,  /* the library crashed or hung beyond repair; `crash_message` says how */
};

struct gpu_message {
	uint32_t reason; /* enum reason; REASON_NONE while there is no message */
	char text[GPU_MESSAGE_SIZE];
};

/* One vendor's part of the shared memory. */
struct gpu_vendor_shm {
	uint32_t wanted;
	_Atomic int32_t reader; /* the pid of the process that has the library loaded */
	_Atomic uint32_t phase;
	/* The call in progress, as 1 + device * GPU_QUANTITY_COUNT + quantity; else 0. */
	_Atomic uint32_t call;
	_Atomic uint32_t calls_made;
	_Atomic uint64_t latest[GPU_COLUMN_COUNT];
	_Atomic uint64_t highest[GPU_COLUMN_COUNT]; /* since timem last took it */
	uint32_t has_other_users;             /* the driver has named a process outside the job */
	struct gpu_message message;           /* about the library, or the choice of GPUs */
	struct gpu_message library_unused;    /* why the driver's files are read instead */
	char crash_message[GPU_MESSAGE_SIZE]; /* a crash or a hang that no one call explains */
	_Atomic uint32_t count;
	struct gpu_device devices[GPUS_MOST];
};

/* Whose GPU memory is the job's. */
struct gpu_scope {
	int32_t root;      /* the descendants of this process */
	uint32_t attached; /* and the process itself, whose environment also chooses the GPUs */
	uint32_t excluded_count;
	int32_t excluded[GPU_EXCLUDED_MOST];
};

struct gpu_shm {
	_Atomic int64_t start; /* 0 until just before the command starts */
	struct gpu_scope scope;
	struct gpu_vendor_shm vendors[VENDOR_COUNT];
};

static inline struct gpu_handshake gpu_handshake(int shm)
{
	return (struct gpu_handshake){ GPU_SHM_VERSION, sizeof(struct gpu_shm), shm };
}

static inline bool gpu_handshake_matches(const struct gpu_handshake *handshake, size_t len)
{
	return len == sizeof(*handshake) && handshake->version == GPU_SHM_VERSION &&
	       handshake->shm_size == sizeof(struct gpu_shm);
}

static inline void gpu_message_set(struct gpu_message *message, const struct error *err)
{
	message->reason = err->reason;
	snprintf(message->text, sizeof(message->text), "%s", err->text);
}

/* A zeroed error if there is no message. */
static inline struct error gpu_message_get(const struct gpu_message *message)
{
	struct error err = { 0 };

	if (message->reason != REASON_NONE)
		error_set_reason(&err, reason_checked(message->reason), 0, "%.*s", GPU_MESSAGE_SIZE,
				 message->text);
	return err;
}

static inline bool gpu_is_unfinished(const struct gpu_vendor_shm *vendor_shm)
{
	uint32_t phase = vendor_shm->phase;
	return vendor_shm->wanted && (phase == PHASE_LOADING || phase == PHASE_READING);
}

static inline size_t gpu_device_count(const struct gpu_vendor_shm *vendor_shm)
{
	uint32_t count = vendor_shm->count;
	return MIN(count, GPUS_MOST);
}

/* Safe for the device's one writer, and for anyone once the writer has ended. */
static inline struct gpu_stats gpu_device_stats(const struct gpu_device *device)
{
	return device->stats[device->sequence % 2];
}

static inline void gpu_device_publish(struct gpu_device *device, const struct gpu_stats *stats)
{
	device->stats[(device->sequence + 1) % 2] = *stats;
	device->sequence++;
}

#endif
