/*
 * The board: the shared memory into which the preloaded helper writes, in every process of the job.
 * It is a System V segment, because that needs no descriptor, file or /proc, and so is still to be
 * found after a descendant has closed, changed or left any of those.
 *
 * Nothing waits for a region's end or a process's exit. At each push and pop, a thread adds what it
 * has used since the last one to the region that it was in, so a KILL loses no more than the time
 * since then. A region's node therefore holds its own share alone; the reader adds its children.
 *
 * No lock is ever held, since its holder might be killed. The job can write anything here, so
 * neither side trusts an index or a length. Any change of layout or meaning takes a new version.
 */
#ifndef TIMEM_WIRE_PRELOAD_H
#define TIMEM_WIRE_PRELOAD_H

#include "wire/events.h"

#include <stdatomic.h>

#define BOARD_VERSION 1
/* Holds "ID:TOKEN". The token tells this board from whatever has that id on another host. */
#define BOARD_VARIABLE "TIMEM_BOARD"

#define BOARD_NODES 32768
#define BOARD_DEPTH 256
#define BOARD_NAME_BYTES (4 << 20)
#define BOARD_NAME_SIZE 1024
#define BOARD_THREADS 16384
#define BOARD_TAPS 12
#define BOARD_COMPONENTS 4
#define BOARD_PATH_SIZE 4096
#define BOARD_LABEL_SIZE 32
#define BOARD_NOTES 32
#define BOARD_NOTE_SIZE 248
/* Threads count their allocations in different cache lines, chosen by a hash. */
#define BOARD_STRIPES 64

enum module {
#define MODULE(id, ...) MODULE_##id,
#include "wire/modules.def"
#undef MODULE
	MODULE_COUNT
};

enum node_kind {
	NODE_MARKED, /* by the program's author */
	NODE_OPENMP,
	NODE_KOKKOS_KERNEL,
	NODE_KOKKOS_REGION,
	NODE_FUNCTION,
	/* The rest are no regions, but sums over the calls of a library's function. */
	NODE_NCCL,
	NODE_MPI,
	NODE_KINDS,
	NODE_REGION_KINDS = NODE_NCCL
};

enum heap_kind {
	HEAP_HOST,
	HEAP_DEVICE,
	HEAP_KINDS
};

/* Things that went wrong, and are counted. */
enum mishap {
	MISHAP_NO_NODE,
	MISHAP_TOO_DEEP,
	MISHAP_NO_THREAD_SLOT,
	MISHAP_STRAY_POP,
	MISHAP_MISSING_POP,
	MISHAP_STRAY_RESUME,
	MISHAP_NO_COUNTERS,
	MISHAP_COUNT
};

struct board_count {
	_Atomic uint64_t value, enabled_ns, running_ns;
};

struct board_heap {
	_Atomic uint64_t allocations, bytes, peak;
};

/* Node 0 is the root, outside all regions. A parent's index is below its children's. */
struct board_node {
	uint32_t parent, kind, depth;
	uint32_t name; /* where it starts in `names`; 0 until the node is whole */
	_Atomic uint64_t calls, wall_ns, cpu_ns;
	_Atomic uint64_t wait_ns;      /* of any thread, at this region's barriers */
	_Atomic uint64_t bytes;        /* passed to a library's function */
	_Atomic uint64_t uncounted_ns; /* CPU time for which the thread had no counters */
	struct board_heap heap[HEAP_KINDS];
	struct board_component_sum {
		_Atomic uint64_t calls;
		_Atomic uint64_t bits; /* of a double */
	} components[BOARD_COMPONENTS];
	struct board_count counts[BOARD_TAPS];
};

/* A thread's clocks and counters at one moment. */
struct board_reading {
	int64_t wall_ns; /* 0: there is no reading */
	int64_t cpu_ns;
	uint64_t has_counts;
	struct board_tap_reading {
		uint64_t value, enabled_ns, running_ns;
	} counts[BOARD_TAPS];
};

enum thread_state {
	THREAD_BLANK,
	THREAD_RUNNING,
	THREAD_ENDED,    /* `final` is set */
	THREAD_REPLACED, /* by an exec; a later slot goes on with the same thread */
};

struct board_thread {
	_Atomic uint32_t state;
	int32_t pid, tid;
	uint32_t foreign; /* the ids belong to another pid namespace than timem's */
	_Atomic uint32_t node, paused;
	char name[16];
	struct board_reading last; /* everything up to here has been added to nodes */
	struct board_reading final;
};

struct board_component {
	char path[BOARD_PATH_SIZE];
	char name[BOARD_LABEL_SIZE], unit[BOARD_LABEL_SIZE];
	_Atomic uint32_t loaded;
	uint32_t unused;
};

struct board_note {
	_Atomic uint32_t hash;  /* claims the entry */
	_Atomic uint32_t topic; /* 1 + a module, or 1 + MODULE_COUNT for none; set last */
	char text[BOARD_NOTE_SIZE];
};

struct board {
	/* Set by timem. */
	uint32_t version;
	uint32_t modules; /* a bit for each */
	uint64_t token;
	uint64_t pid_namespace;
	uint32_t tap_count, component_count;
	struct event_code taps[BOARD_TAPS];
	struct board_component components[BOARD_COMPONENTS];

	_Atomic uint64_t loads; /* of the helper, one for each program */
	_Atomic uint64_t mishaps[MISHAP_COUNT];
	_Atomic uint32_t active_modules;
	/* These count on past their tables' ends. */
	_Atomic uint32_t node_count, name_bytes, thread_count;
	struct board_note notes[BOARD_NOTES];

	_Atomic uint64_t heap_peak[HEAP_KINDS]; /* of the largest process */
	struct board_stripe {
		_Alignas(64) _Atomic uint64_t allocations[HEAP_KINDS];
		_Atomic uint64_t bytes[HEAP_KINDS];
	} stripes[BOARD_STRIPES];

	/* 1 + the slot of a main thread, by a hash of its pid: how a program finds its past. */
	_Atomic uint32_t main_threads[BOARD_THREADS];
	/* Nodes by a hash of parent, kind and name. */
	_Atomic uint32_t node_table[2 * BOARD_NODES];
	struct board_node nodes[BOARD_NODES];
	struct board_thread threads[BOARD_THREADS];
	char names[BOARD_NAME_BYTES + BOARD_NAME_SIZE];
};

_Static_assert(sizeof(struct board) <= 32 << 20, "before Linux 3.16, that is the largest segment");

/* The name is at most BOARD_NAME_SIZE - 1 bytes, whether or not a NUL follows. */
static inline const char *board_name(const struct board *board, const struct board_node *node)
{
	return board->names + node->name % BOARD_NAME_BYTES;
}

static inline uint32_t board_at_most(uint32_t count, uint32_t most)
{
	return count < most ? count : most;
}

#endif
