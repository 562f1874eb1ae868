/* What the preloaded helper saw from inside the job's programs. */
#ifndef TIMEM_RECORD_PRELOAD_DATA_H
#define TIMEM_RECORD_PRELOAD_DATA_H

#include "record/call_tree.h"
#include "record/counter.h"
#include "record/device_work.h"

#include <sys/types.h>

#define COMPONENTS_MOST 4
#define COMPONENT_LABEL_SIZE 32

struct heap_use {
	double allocations, allocated_bytes, peak_bytes;
};

struct thread_use {
#include "record/fields/thread.def"
};

struct region {
	struct call_node node;
#include "record/fields/region.def"
};

struct library_call {
	struct call_node node;
#include "record/fields/library_call.def"
};

/* What came of --functions. */
struct patches {
	bool asked;
	double matched, timed; /* functions, in all the files that were loaded */
	/* The matches that are not timed. */
	struct refusal {
		char *name, *module, *reason;
		bool counted; /* its calls are counted all the same */
	} * refused;
	size_t refused_count;
};

/* One thread's visits to one region, for a trace. */
struct region_spans {
	char *name;
	enum frame_kind kind;
	int pid, tid, rank;
	int lane; /* from 1, in place of a tid, for ranges that are on no thread's stack */
	struct visit {
		double start_s, end_s; /* since the command's start */
	} * visits;
	size_t visit_count;
};

struct preload_data {
	bool asked;       /* --preload was given */
	bool loaded;      /* into some program */
	unsigned modules; /* a bit for each that was named */
	struct thread_use *threads;
	size_t thread_count;
	struct call_tree regions;
	struct patches patches;
	struct region_spans *spans;
	size_t span_count;
	struct call_tree calls; /* of MPI and NCCL; all are at the top */
	struct heap_use heap, device_heap;
	struct device_work device_work;
	struct component {
		char name[COMPONENT_LABEL_SIZE], unit[COMPONENT_LABEL_SIZE];
	} components[COMPONENTS_MOST]; /* the name is empty if it did not load */
};

extern const char *const module_names[MODULE_COUNT];

static inline bool preload_has(const struct preload_data *preload, enum module module)
{
	return preload->modules >> module & 1;
}

#endif
