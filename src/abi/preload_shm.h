/*
 * The shared memory into which the preloaded helper writes, in every process of the job. It is a
 * System V segment, because that needs no descriptor, file or /proc, so a descendant can still
 * attach it after it has closed its descriptors or changed its root or mounts.
 *
 * Nothing is put off until a region ends or a process exits. At each push and pop, a thread adds
 * what it has used since the last one to the region that it was in, so a KILL loses only the time
 * since then. A region's node therefore excludes its children, and the reader adds them.
 *
 * No lock is ever held, since its holder might be killed. The job can write anything here, so
 * neither timem nor the helper trusts an index or a length. Any change of layout or meaning takes a
 * new version.
 */
#ifndef TIMEM_ABI_PRELOAD_SHM_H
#define TIMEM_ABI_PRELOAD_SHM_H

#include "abi/events.h"
#include "base/hash.h"
#include "base/modules.h"

#include <stdatomic.h>

#define SHM_VERSION 3
/* Holds "ID:TOKEN". The token tells this segment from another with that id, as on another host. */
#define SHM_VARIABLE "TIMEM_BOARD"

#define SHM_NODES 32768
#define SHM_DEPTH 256
#define SHM_FRAMES 32768
#define SHM_TALLIES 65536
/* The first half is for any call; the second only for those that last SHM_LONG_SPAN_NS. */
#define SHM_SPANS 200000
#define SHM_LONG_SPAN_NS 1000000
#define SHM_NAME_BYTES (4 << 20)
#define SHM_NAME_SIZE 1024
#define SHM_THREADS 16384
#define SHM_LOOSE_RANGES 1024 /* open at once in one process */
#define SHM_COUNTERS 12
#define SHM_COMPONENTS 4
#define SHM_PATH_SIZE 4096
#define SHM_LABEL_SIZE 32
#define SHM_NOTES 32
#define SHM_NOTE_SIZE 248
/* Threads count their allocations in different cache lines, chosen by a hash. */
#define SHM_STRIPES 64
#define SHM_MARK_BITS 17

/* Things that went wrong, and are counted. */
enum shm_error {
	SHM_ERROR_NO_NODE,
	SHM_ERROR_TOO_DEEP,
	SHM_ERROR_NO_THREAD_SLOT,
	SHM_ERROR_STRAY_POP,
	SHM_ERROR_MISSING_POP,
	SHM_ERROR_STRAY_RESUME,
	SHM_ERROR_NO_COUNTERS,
	SHM_ERROR_SANDBOXED,
	SHM_ERROR_NO_ADDRESS_SPACE,
	SHM_ERROR_NO_LOOSE_RANGE,
	SHM_ERRORS
};

struct shm_count {
	_Atomic uint64_t value, enabled_ns, running_ns;
};

struct shm_heap {
	_Atomic uint64_t allocations, bytes, peak;
};

/* A function, for regions that are entered by its number. Frame 0 is none. */
struct shm_frame {
	uint32_t kind, line;
	uint32_t name, file; /* offsets in `names`; the second may be 0 */
};

/* Node 0 is the root, outside all regions. A parent's index is below its children's. */
struct shm_node {
	uint32_t parent;
	uint16_t kind, depth;
	uint32_t name;  /* its offset in `names`; 0 until the node is filled in */
	uint32_t frame; /* 0 for a region that is entered by its name */
	_Atomic uint64_t calls, wall_ns, cpu_ns;
	_Atomic uint64_t untimed;      /* those of the calls that were only counted */
	_Atomic uint64_t wait_ns;      /* of any thread, at this region's barriers */
	_Atomic uint64_t bytes;        /* passed to a library's function */
	_Atomic uint64_t uncounted_ns; /* CPU time for which the thread had no counters */
	_Atomic uint64_t occupancy;    /* see shm_occupied_ns; kept only if `frame` is 0 */
	struct shm_heap heap[HEAP_KINDS];
	struct shm_component_sum {
		_Atomic uint64_t calls;
		_Atomic uint64_t bits; /* of a double */
	} components[SHM_COMPONENTS];
	struct shm_count counts[SHM_COUNTERS];
};

/* One thread's share of a node's figures. With one writer, it needs no locked instruction. */
struct shm_tally {
	_Atomic uint64_t calls, wall_ns;
	_Atomic uint32_t node;
};

/* One visit to a region. */
struct shm_span {
	_Atomic uint32_t node;
	uint32_t thread; /* its slot */
	int64_t start_ns;
	_Atomic int64_t end_ns; /* 0 while it is open */
};

/* A thread's clocks and counters at one moment. */
struct shm_reading {
	int64_t wall_ns; /* 0: there is no reading */
	int64_t cpu_ns;
	uint64_t has_counts;
	struct shm_counter_reading {
		uint64_t value, enabled_ns, running_ns;
	} counts[SHM_COUNTERS];
};

enum shm_thread_status {
	THREAD_BLANK,
	THREAD_RUNNING,
	THREAD_ENDED,    /* `final` is set */
	THREAD_REPLACED, /* by an exec; the thread continues in a later slot */
};

struct shm_thread {
	_Atomic uint32_t state;
	int32_t pid, tid; /* the tid is -1, -2 ... in a slot for ranges that are on no stack */
	uint32_t foreign; /* the ids belong to another pid namespace than timem's */
	_Atomic uint32_t node, paused;
	char name[16];
	struct shm_reading last; /* everything up to here has been added to nodes */
	struct shm_reading final;
};

struct shm_component {
	char path[SHM_PATH_SIZE];
	char name[SHM_LABEL_SIZE], unit[SHM_LABEL_SIZE];
	_Atomic uint32_t loaded;
	uint32_t unused;
};

struct shm_note {
	_Atomic uint32_t hash;  /* of the text; setting it claims the entry */
	_Atomic uint32_t topic; /* 1 + a module, or 1 + MODULE_COUNT for none; set last */
	char text[SHM_NOTE_SIZE];
};

/* timem-planner; abi/function_plan.h describes it. */
struct shm_planner {
	char address[16]; /* abstract; empty if it does not run */
	uint32_t has_patterns;
	_Atomic uint32_t is_stuck;
	_Atomic uint64_t waited_ns; /* by all threads together, for its answers */
};

struct preload_shm {
	/* Set by timem. */
	uint32_t version;
	uint32_t modules; /* a bit for each */
	uint64_t token;
	uint64_t pid_namespace;
	uint32_t counter_count, component_count;
	uint32_t calls_read_all; /* and not the wall clock alone */
	uint32_t starts_paused;  /* each program does */
	uint32_t keeps_occupancy;
	struct event_code counters[SHM_COUNTERS];
	struct shm_component components[SHM_COMPONENTS];
	struct shm_planner planner;

	_Atomic uint64_t loads; /* of the helper, one for each program */
	_Atomic uint64_t error_counts[SHM_ERRORS];
	_Atomic uint32_t active_modules;
	_Atomic uint64_t switches[2]; /* how often a profiler's call has resumed, and paused */
	/* These can exceed the sizes of their tables. */
	_Atomic uint32_t node_count, name_bytes, thread_count, frame_count, tally_count, span_count;
	struct shm_note notes[SHM_NOTES];

	_Atomic uint64_t heap_peak[HEAP_KINDS]; /* of the largest process */
	struct shm_stripe {
		_Alignas(64) _Atomic uint64_t allocations[HEAP_KINDS];
		_Atomic uint64_t bytes[HEAP_KINDS];
	} stripes[SHM_STRIPES];

	/* For each load, the bits of its pid and of its stack's address, which an exec changes. */
	_Atomic uint8_t marks[(1 << SHM_MARK_BITS) / 8];

	/* 1 + the slot of each main thread, by a hash of its pid, to find it after an exec. */
	_Atomic uint32_t main_threads[SHM_THREADS];
	/* Nodes by a hash of parent, kind and name. */
	_Atomic uint32_t node_table[2 * SHM_NODES];
	struct shm_node nodes[SHM_NODES];
	struct shm_thread threads[SHM_THREADS];
	/* Frames by a hash of all their members. */
	_Atomic uint32_t frame_table[2 * SHM_FRAMES];
	struct shm_frame frames[SHM_FRAMES];
	_Alignas(64) struct shm_tally tallies[SHM_TALLIES];
	char names[SHM_NAME_BYTES + SHM_NAME_SIZE];
	/* SHM_SPANS of them if the segment has SHM_SIZE_WITH_SPANS; otherwise none. */
	_Alignas(64) struct shm_span spans[];
};

#define SHM_SIZE_WITH_SPANS (sizeof(struct preload_shm) + SHM_SPANS * sizeof(struct shm_span))

_Static_assert(sizeof(struct preload_shm) <= 32 << 20,
	       "before Linux 3.16, that is the largest segment");

/* The name is at most SHM_NAME_SIZE - 1 bytes, whether or not a NUL follows. */
static inline const char *shm_name(const struct preload_shm *shm, const struct shm_node *node)
{
	return shm->names + node->name % SHM_NAME_BYTES;
}

/*
 * The low bits of a node's `occupancy` count the threads in it. The rest is the time for which
 * there has been one at least, less the time at which the present occupation began.
 */
#define SHM_OCCUPANT_BITS 16
#define SHM_OCCUPANTS ((UINT64_C(1) << SHM_OCCUPANT_BITS) - 1)
#define SHM_OCCUPIED_MOST (UINT64_MAX >> SHM_OCCUPANT_BITS)

/* It wraps round after SHM_OCCUPIED_MOST, which is three days. */
static inline uint64_t shm_occupied_ns(uint64_t occupancy, int64_t now)
{
	return ((occupancy >> SHM_OCCUPANT_BITS) +
		(occupancy & SHM_OCCUPANTS ? (uint64_t)now : 0)) &
	       SHM_OCCUPIED_MOST;
}

static inline uint32_t shm_mark_of(uint64_t key)
{
	return hash_word(key, SHM_MARK_BITS);
}

static inline bool shm_is_marked(const struct preload_shm *shm, uint64_t key)
{
	uint32_t bit = shm_mark_of(key);

	return shm->marks[bit / 8] >> bit % 8 & 1;
}

static inline uint32_t shm_at_most(uint32_t count, uint32_t most)
{
	return count < most ? count : most;
}

#endif
