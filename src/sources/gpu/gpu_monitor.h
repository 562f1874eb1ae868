/* timem's end of `timem-probe gpus`. Whatever goes wrong goes into the record's note "gpus". */
#ifndef TIMEM_SOURCES_GPU_GPU_MONITOR_H
#define TIMEM_SOURCES_GPU_GPU_MONITOR_H

#include "abi/gpu_shm.h"
#include "job/side_process.h"
#include "record/record.h"

struct gpu_monitor {
	struct record *record;
	struct excluded_pids *excluded;
	pid_t attach;   /* the job is this process and its descendants; 0: timem's descendants */
	bool insistent; /* the user asked for GPUs: wait for them, and warn if there are none */

	/* The rest starts zeroed. */
	struct gpu_shm *shm;
	struct side_process probe;
	bool running, greeted, mismatched;
	pid_t known_readers[VENDOR_COUNT];
	struct history memory[VENDOR_COUNT][GPUS_MOST];
};

/* Starts the probe if there is a GPU, and waits a while for its first readings. */
bool gpu_monitor_open(struct gpu_monitor *monitor);

/* Call just before the command starts. The figures begin with the latest reading. */
void gpu_monitor_begin(struct gpu_monitor *monitor);

/* Fills in the GPUs' columns, with the highest readings since the last call. */
void gpu_monitor_levels(struct gpu_monitor *monitor, struct row *row);

/* Adds a point to the history of each GPU's memory. */
void gpu_monitor_follow_memory(struct gpu_monitor *monitor, double time_s);

/* Moves those histories to the record's GPUs, after gpu_monitor_finish. */
void gpu_monitor_save_memory(struct gpu_monitor *monitor);

/* All the job's GPUs together, at their latest readings. */
struct gpu_snapshot {
	int64_t time;    /* 0 before the first */
	double energy_j; /* so far */
	double memory_bytes;
};

struct gpu_snapshot gpu_monitor_snapshot(const struct gpu_monitor *monitor);

/* Asks for a last reading, ends the probe, and puts the GPUs into the record. */
void gpu_monitor_finish(struct gpu_monitor *monitor, int64_t start, int64_t end);

/* After an open that succeeded. */
void gpu_monitor_close(struct gpu_monitor *monitor);

/* Reads the visible GPUs once, with no job: fills in `gpus` and the notes of a fresh record. */
void gpu_list(struct record *record);

#endif
