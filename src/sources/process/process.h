/* One process of the job, as it was last seen. */
#ifndef TIMEM_SOURCES_PROCESS_PROCESS_H
#define TIMEM_SOURCES_PROCESS_PROCESS_H

#include "base/proc.h"
#include "job/proc_files.h"
#include "record/history.h"
#include "sources/process/blocked.h"
#include "sources/process/page_pool.h"
#include "sources/process/process_log.h"

/* What the latest scan found. A process stays in the table for one scan after it has gone. */
enum presence {
	PROCESS_NEW,
	PROCESS_ACTIVE, /* its files were read again */
	PROCESS_IDLE,   /* it has not run, or has done too little for a light scan to read them */
	PROCESS_GONE,
};

/* memory.c's view of a process. Sizes in bytes. */
struct process_memory {
	struct pages of[PAGE_KINDS];
	uint64_t shared;                  /* what it has resident of shared_memory.c's objects */
	uint64_t resident, resident_peak; /* the kernel's, at the last scan */
	uint64_t largest;                 /* its own peak since timem first saw it */
	uint64_t faults, child_faults;
	uint64_t layout; /* the last that its stat showed */
	uint64_t family; /* the same for all that may share anonymous pages */
	bool forked_only;
	bool has_forked;   /* since the last scan */
	bool borrowed;     /* another process counts this address space */
	bool shares_space; /* it has shared an address space */
};

/* The objects of shared memory that a process had mapped or open when it was last listed. */
struct process_holds {
	struct hold *items;
	size_t count;
	bool are_current;
	bool are_whole; /* it has been listed, and did not end meanwhile */
	/* Its figures at that time, in bytes. */
	uint64_t opaque_length;    /* of its mappings of objects whose size cannot be asked for */
	uint64_t resident;         /* status.shared */
	uint64_t private_resident; /* of that, what the items cannot hold: private mappings */
	uint64_t faulted, anonymous;
};

/* What root_cause.c and activity.c know of a process. */
struct process_activity {
	/* At the last observation. */
	int64_t read_at_cpu_ns, runnable_ns;
	size_t runnable; /* threads */
	struct blocked blocked, last_wait;
	struct blocked root; /* the same, but with its other threads' cause if it awaits a child */
	uint64_t voluntary_switches;
	bool is_observed, is_awaited, was_runnable;
	double last_active_s, last_piped_s; /* in the interval that it ended */

	struct waits waits;
	double unexplained_s, holdup_s;
	struct history history;
	char *words;
	uint64_t words_layout; /* one more than that of the program whose words they are */
	uint64_t pipeline;     /* the same for all its stages; 0 if it is none */
	uint64_t output;       /* the inode of the pipe that it writes to */
	bool has_own_io;
	struct proc_io own_io;
};

struct thread_times {
	pid_t tid;
	struct proc_schedstat sched;
};

struct process {
	pid_t pid;
	pid_t live_thread; /* whose /proc files show the memory: the main one, if alive */
	enum presence presence;
	bool known;   /* its files have been read at least once */
	bool stale;   /* they must be read again even if it has not run */
	bool has_run; /* since a full scan last read them */
	bool reaped;  /* by timem, which therefore has its final figures */
	bool has_had_children;
	bool io_unreadable;
	bool predates_attach; /* --pid found it running, with a past that is not the job's */

	clockid_t clock;
	int64_t cpu_ns;
	int64_t core_wait_ns;
	int64_t cpu_ns_ahead;  /* what it has used since, as far as tree_cpu_ahead knows */
	int64_t cpu_ns_listed; /* already charged to an earlier program, or to before --pid */
	struct {
		char name[PROC_NAME_SIZE]; /* empty unless the name has just changed */
		int64_t cpu_ns;
	} former;
	bool has_changed_program;
	int64_t first_seen, last_seen;
	int64_t next_thread_scan; /* used only if it has many threads */
	struct proc_files files;
	struct proc_stat stat;
	struct proc_status status;
	struct proc_io io;

	/* The parent's cminflt at the last scan. If the parent waits for this process, it rises. */
	uint64_t parents_child_faults;
	bool discards_children;
	bool unwaited;

	struct process_memory memory;
	struct process_holds holds;
	struct process_activity activity;
	struct logged_process logged_end; /* if the log has given it up before the table */
	bool space_is_guessed;            /* kcmp was refused, so every scan checks for a vfork */
	struct thread_times *threads;     /* sorted by id */
	size_t thread_count;
};

static inline bool process_is_running(const struct process *process)
{
	return process->known && process->presence != PROCESS_GONE && !process->reaped &&
	       proc_is_alive(&process->stat);
}

static inline bool process_has_memory(const struct process *process)
{
	return process_is_running(process) && process->status.has_memory;
}

static inline uint64_t process_faults(const struct process *process)
{
	return process->stat.own.minor_faults + process->stat.own.major_faults;
}

#endif
