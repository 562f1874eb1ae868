/* --pid: following a process that is not timem's child. It is never signalled. */
#ifndef TIMEM_RUN_ATTACH_H
#define TIMEM_RUN_ATTACH_H

#include "base/error.h"
#include "job/proc_reader.h"

struct attachment {
	pid_t pid;
	uint64_t start_ticks;
	int pidfd; /* readable once the process has ended; -1 on old kernels */
	struct proc_reader reader;
};

int attach_open(struct attachment *attachment, pid_t pid, struct error *err);
bool attach_has_ended(struct attachment *attachment);
void attach_close(struct attachment *attachment);

/* The process's command line, or its name, as a list to be freed by one call of free; or NULL. */
char **attach_command_line(pid_t pid);

#endif
