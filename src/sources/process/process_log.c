#include "config.h"

#include "sources/process/process_log.h"

#include "base/clock.h"

#include <search.h>
#include <stdlib.h>

/* What follows the header depends on its type. */
struct perf_record {
	struct perf_event_header header;
	union {
		struct {
			uint32_t pid, parent, tid;
		} task;
		struct {
			uint32_t pid, tid;
			char name[PROC_NAME_SIZE];
		} comm;
		struct {
			uint32_t pid, tid;
			uint64_t cpu_ns;
		} read;
		struct {
			uint64_t id, count;
		} lost;
	};
};

int process_log_open(struct process_log *log, struct error *err)
{
	/* This clock includes system time, even for a user who may ask only for user mode. */
	return perf_rings_open(&log->rings,
			       (struct perf_event_attr){
				       .size = sizeof(struct perf_event_attr),
				       .type = PERF_TYPE_SOFTWARE,
				       .config = PERF_COUNT_SW_TASK_CLOCK,
				       .sample_type = PERF_SAMPLE_TIME,
				       .disabled = 1,
				       .inherit = 1,
				       .exclude_kernel = 1,
				       .exclude_hv = 1,
				       .comm = 1,
				       .inherit_stat = 1,
				       .enable_on_exec = 1,
				       .task = 1,
				       .sample_id_all = 1,
#ifdef PERF_ATTR_SIZE_VER5
				       .use_clockid = 1,
				       .clockid = CLOCK_MONOTONIC,
#endif
			       },
			       err);
}

static int by_pid(const void *left, const void *right)
{
	const struct logged_process *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

struct logged_process *process_log_find(const struct process_log *log, pid_t pid)
{
	struct logged_process **found =
		tfind(&(struct logged_process){ .pid = pid }, &log->by_pid, by_pid);

	return found ? *found : NULL;
}

static void end(struct process_log *log, struct logged_process *process, int64_t time)
{
	process->end = time;
	*(log->first_ended ? &log->last_ended->next : &log->first_ended) = process;
	log->last_ended = process;
}

static struct logged_process *begin(struct process_log *log, pid_t pid, pid_t parent_pid,
				    int64_t time)
{
	struct logged_process *old = process_log_find(log, pid),
			      *process = malloc(sizeof(*process));
	const struct logged_process *parent = process_log_find(log, parent_pid);

	log->started++;
	if (old && !old->end)
		end(log, old, time);
	if (old)
		tdelete(old, &log->by_pid, by_pid);
	if (process)
		*process = (struct logged_process){ pid, parent_pid, .start = time, .threads = 1 };
	if (process && parent)
		memcpy(process->name, parent->name, sizeof(process->name));
	if (process && tsearch(process, &log->by_pid, by_pid))
		return process;
	free(process);
	log->lost_records++;
	return NULL;
}

static void take_record(struct process_log *log, const struct perf_record *record, int64_t time)
{
	pid_t pid = (pid_t)record->task.pid;
	struct logged_process *process = process_log_find(log, pid);

	switch (record->header.type) {
	case PERF_RECORD_FORK:
		if (record->task.pid == record->task.tid)
			begin(log, pid, (pid_t)record->task.parent, time);
		else if (process)
			process->threads++;
		break;
	case PERF_RECORD_COMM:
		/* The command was forked before the events were enabled. */
		if (record->comm.pid == record->comm.tid &&
		    (process || (process = begin(log, pid, getpid(), time))))
			memcpy(process->name, record->comm.name,
			       strnlen(record->comm.name, PROC_NAME_SIZE - 1) + 1);
		break;
	case PERF_RECORD_EXIT:
		if (process && !process->end && --process->threads == 0)
			end(log, process, time);
		break;
	case PERF_RECORD_READ:
		if (process)
			process->cpu_ns += (int64_t)record->read.cpu_ns;
		break;
	case PERF_RECORD_LOST:
		log->lost_records += record->lost.count;
		break;
	default:
		break;
	}
}

void process_log_read(struct process_log *log)
{
	/* One from after this could be ahead of another that is still being written. */
	int64_t until = clock_now(), time;
	struct perf_record record;

	while ((time = perf_rings_next(&log->rings, until, &record, sizeof(record))))
		take_record(log, &record, time);
}

bool process_log_pop(struct process_log *log, int64_t until, struct logged_process *ended)
{
	struct logged_process *first = log->first_ended;

	if (!first || first->end >= until)
		return false;
	*ended = *first;
	log->first_ended = first->next;
	if (process_log_find(log, first->pid) == first)
		tdelete(first, &log->by_pid, by_pid);
	free(first);
	return true;
}

void process_log_close(struct process_log *log)
{
	while (process_log_pop(log, NEVER, &(struct logged_process){ 0 }))
		;
	tdestroy(log->by_pid, free);
	perf_rings_close(&log->rings);
}
