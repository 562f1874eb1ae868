/* The interface of a vendor's library. A process opens one back end, once, and never closes it. */
#ifndef TIMEM_PROGRAMS_PROBE_BACKEND_H
#define TIMEM_PROGRAMS_PROBE_BACKEND_H

#include "base/error.h"
#include "programs/probe/members.h"
#include "record/gpu.h"
#include "sources/gpu/gpu_stats.h"

/* The job's GPUs, in the order in which the job numbers them. */
struct job_gpus {
	struct gpu_identity gpus[GPUS_MOST];
	size_t count;
	bool pids_translated; /* by the driver, into the caller's pid namespace */
	struct error caveat;  /* why the list may not be the job's; empty if it is */
	/* Why the driver's files stand in for the library. If set before `open`, it is not loaded.
	 */
	struct error library_unused;
};

struct gpu_backend {
	/* Loads the library and fills in an empty list. Finding no GPU is a failure. */
	int (*open)(struct job_gpus *list, struct error *err);
	/* Reads any quantity but energy. After a failure, `value` means nothing. */
	int (*read_level)(size_t gpu, enum gpu_quantity quantity, struct members *members,
			  double *value, struct error *err);
	/* Sets the energy counter of the reading, or fails and leaves `joules_per_tick` at 0. */
	int (*read_energy)(size_t gpu, struct gpu_reading *reading, struct error *err);
};

extern const struct gpu_backend amd_backend, nvidia_backend;

struct library_symbol {
	const char *name;
	void *pointer; /* the address of a pointer to a function, which starts as NULL */
	bool required;
};

/* Looks each symbol up with dlsym. Where several rows name one pointer, the first found wins. */
int library_bind(void *library, const struct library_symbol *symbols, size_t count,
		 struct error *err);

#endif
