/* timem's end of `timem-probe gpus`. Whatever goes wrong is told in the record's note "gpus". */
#ifndef TIMEM_GPU_WATCH_H
#define TIMEM_GPU_WATCH_H

#include "metric/record.h"
#include "run/sidecar.h"
#include "wire/gpu.h"

struct gpu_watch {
	struct record *record;
	struct outsiders *outsiders;
	pid_t attach;   /* the job is this process and its descendants; 0: timem's descendants */
	bool insistent; /* the user asked for GPUs: wait for them, and warn if there are none */

	/* The rest starts zeroed. */
	struct gpu_board *board;
	struct sidecar probe;
	bool running, greeted, mismatched;
	pid_t known_readers[VENDOR_COUNT];
};

/* Starts the probe if there is a GPU, and waits a while for its first readings. */
bool gpu_watch_open(struct gpu_watch *watch);

/* Call just before the command starts. The figures begin with the latest reading. */
void gpu_watch_begin(struct gpu_watch *watch);

/* Fills in the GPUs' columns, with the highest readings since the last call. */
void gpu_watch_levels(struct gpu_watch *watch, struct row *row);

/* All the job's GPUs together, at their latest readings. */
struct gpu_moment {
	int64_t time;    /* 0 before the first */
	double energy_j; /* so far */
	double memory_bytes;
};

struct gpu_moment gpu_watch_moment(const struct gpu_watch *watch);

/* Has a last reading taken, ends the probe, and puts the GPUs into the record. */
void gpu_watch_finish(struct gpu_watch *watch, int64_t start, int64_t end);

/* After an open that succeeded. */
void gpu_watch_close(struct gpu_watch *watch);

/* Reads the visible GPUs once, with no job: fills in `gpus` and the notes of a fresh record. */
void gpu_survey(struct record *record);

#endif
