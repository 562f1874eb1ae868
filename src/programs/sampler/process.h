/* The job's living processes and threads, and the code that each process has mapped. */
#ifndef TIMEM_SAMPLER_PROCESS_H
#define TIMEM_SAMPLER_PROCESS_H

#include "abi/sample_event.h"
#include "programs/sampler/binary.h"

#include <limits.h>

struct mapping {
	uint64_t start, end, offset;
	struct binary *binary; /* NULL for code that was made at run time */
};

struct process {
	pid_t pid;
	char name[NAME_MAX + 1]; /* of its program */
	int64_t started;         /* or 0, if that was before the sampler knew of it */
	size_t threads;
	struct mapping *mappings; /* by address */
	size_t mapping_count;
	int64_t maps_due; /* from then on, they are read from /proc at the next chance; or NEVER */
	int64_t maps_read;
	bool has_stale_maps; /* it has unloaded a library since they were read */
	bool hides_maps;
	int memory; /* /proc/PID/mem; 0 before its first use, and -1 if it is not to be had */
	struct jit_map *jit;
	struct python_process *python;
};

struct thread {
	pid_t tid;
	struct process *process;
	struct thread *next, **link;
	struct python_thread *python;
	/* For waits.c. */
	int syscall_fd, schedstat_fd; /* 0 until they are opened */
	int64_t observed;
	uint64_t runs;      /* how often it had been given a CPU, when it was last observed */
	uint32_t wait_node; /* where it was blocked then; or 0 */
	bool is_wait_final, has_gone;
};

extern struct thread *all_threads;
extern uint64_t threads_seen;
/* Whether the feed has EVENT_MAP. */
extern bool maps_are_told;
/* Descriptors from this one up are closed after each use, to leave some for the job's files. */
extern int first_unkept_descriptor;

/* Makes the thread and its process if they are new. NULL if memory runs out. */
struct thread *thread_get(pid_t pid, pid_t tid, int64_t time);
void thread_remove(struct thread *thread);

/* Takes any event but a sample. */
void processes_update(const struct sample_event *event, const unsigned char *bytes);
/* Adds a running process, its descendants and all their threads. */
void processes_add_tree(pid_t root);

/* Call before unwinding from `pc`. Reads the maps from /proc if those in hand may be out of date.
 */
void thread_refresh_maps(const struct thread *thread, uint64_t pc);
const struct mapping *process_mapping(const struct process *process, uint64_t address);

/* Reads the live process. Returns how many bytes there were. */
size_t thread_read_memory(const struct thread *thread, uint64_t address, void *to, size_t size);

#endif
