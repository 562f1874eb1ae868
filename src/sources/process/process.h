/* One process of the job, as it was last seen. */
#ifndef TIMEM_SOURCES_PROCESS_PROCESS_H
#define TIMEM_SOURCES_PROCESS_PROCESS_H

#include "base/proc.h"

/* What the latest scan found. A process stays in the table for one scan after it has gone. */
enum presence {
	PROCESS_NEW,
	PROCESS_ACTIVE, /* its files were read again */
	PROCESS_IDLE,   /* it has not run, so they were not */
	PROCESS_GONE,
};

/* memory.c's view of a process, in bytes. "Mapped" is all that is resident but not anonymous. */
struct process_memory {
	uint64_t anonymous, mapped;
	uint64_t anonymous_share, mapped_share; /* never more than its true part of the total */
	uint64_t resident_peak;                 /* the kernel's, at the last scan */
	uint64_t largest;                       /* its own peak since timem first saw it */
	uint64_t faults;
	bool forked_only;
	bool borrowed;     /* another process counts this address space */
	bool shares_space; /* it has shared an address space */
	/* From a recount that is still under way. */
	struct proc_smaps recount;
	bool recounted;
};

struct thread_times {
	pid_t tid;
	struct proc_schedstat sched;
};

struct process {
	pid_t pid;
	pid_t live_thread; /* whose /proc files show the memory: the main one, if alive */
	enum presence presence;
	bool known;  /* its files have been read at least once */
	bool stale;  /* they must be read again even if it has not run */
	bool reaped; /* by timem, which therefore has its final figures */
	bool has_had_children;
	bool io_unreadable;
	bool predates_attach; /* --pid found it running, with a past that is not the job's */

	clockid_t clock;
	int64_t cpu_ns;
	int64_t cpu_ns_listed; /* already charged to an earlier program, or to before --pid */
	struct {
		char name[PROC_NAME_SIZE]; /* empty unless the name has just changed */
		int64_t cpu_ns;
	} former;
	bool has_changed_program;
	int64_t first_seen, last_seen;
	int64_t next_thread_scan; /* used only if it has many threads */
	struct proc_stat stat;
	struct proc_status status;
	struct proc_io io;

	/* The parent's cminflt at the last scan. If the parent waits for this process, it rises. */
	uint64_t parents_child_faults;
	bool discards_children;
	bool unwaited;

	struct process_memory memory;
	bool space_is_guessed;        /* kcmp was refused, so every scan checks for a vfork */
	struct thread_times *threads; /* sorted by id */
	size_t thread_count;
};

static inline bool process_is_running(const struct process *process)
{
	return process->known && process->presence != PROCESS_GONE && !process->reaped &&
	       proc_is_alive(&process->stat);
}

#endif
