/* What one thread is blocked on, from its system call and its wait channel. */
#ifndef TIMEM_SOURCES_PROCESS_BLOCKED_H
#define TIMEM_SOURCES_PROCESS_BLOCKED_H

#include "base/buf.h"
#include "record/waits.h"

#include <sys/types.h>

struct tree;
struct process;

/* Whom a thread waits for. */
enum awaited {
	AWAITS_NOTHING, /* it can run */
	AWAITS_OUTSIDE, /* the job, so its cause is a root cause */
	AWAITS_UNSURE,  /* a root cause only if the job has no other */
	AWAITS_CHILD,
	AWAITS_JOB, /* some other thread or process of it */
};

struct blocked {
	enum awaited awaits;
	enum wait_cause cause;
	pid_t child;   /* if it awaits one in particular */
	uint64_t pipe; /* the inode of one of the job's own */
};

/* `state` is the letter of the thread's stat. */
struct blocked blocked_read(struct tree *tree, const struct process *process, pid_t thread,
			    char state);

/* The inode of the pipe on that descriptor, if the job has made it; else 0. */
uint64_t process_own_pipe(const struct process *process, int fd);

#endif
