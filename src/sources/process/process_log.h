/* Every process of the job, however brief, from the kernel's records of forks, execs and exits. */
#ifndef TIMEM_SOURCES_PROCESS_PROCESS_LOG_H
#define TIMEM_SOURCES_PROCESS_PROCESS_LOG_H

#include "base/proc.h"
#include "sources/process/perf_rings.h"

struct logged_process {
	pid_t pid, parent;
	char name[PROC_NAME_SIZE];
	int64_t start, end; /* `end` is 0 while it runs */
	int64_t cpu_ns;     /* of its threads that have ended */
	int threads;
	bool is_taken;
	struct logged_process *next; /* of those that have ended */
};

/* Starts zeroed, which is closed. */
struct process_log {
	struct perf_rings rings;
	void *by_pid;
	struct logged_process *first_ended, *last_ended;
	uint64_t started, lost_records;
};

/* Covers all that timem starts from now on. */
int process_log_open(struct process_log *log, struct error *err);

/* Takes in the records so far. */
void process_log_read(struct process_log *log);

struct logged_process *process_log_find(const struct process_log *log, pid_t pid);

/* Gives up the one that ended first, if that was before `until`. */
bool process_log_pop(struct process_log *log, int64_t until, struct logged_process *ended);

void process_log_close(struct process_log *log);

#endif
