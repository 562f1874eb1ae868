/* Reading one process's files under /proc. */
#include "config.h"

#include "sources/process/tree.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/scan.h"

#include <stdlib.h>
#include <unistd.h>

/* A light scan reads all of a process that has used this much, since it may have written files. */
#define NOTABLE_CPU MILLISECOND

/* Anyone may read this clock. It needs no file, and counts nanoseconds where stat counts ticks. */
int64_t process_read_cpu(struct process *process)
{
	if (process->clock == 0 && clock_getcpuclockid(process->pid, &process->clock) != 0)
		return -1;
	return clock_read(process->clock);
}

/* Before Linux 4.5 only statm tells anonymous pages from the rest. */
static void read_statm(struct buf *text, struct process *process)
{
	uint64_t size, resident, mapped;

	if (file_read_kernel(text, "/proc/%d/statm", process->live_thread) < 0)
		return;
	const char *cursor = text->data;
	if (scan_number(&cursor, &size) && scan_number(&cursor, &resident) &&
	    scan_number(&cursor, &mapped))
		process->status.anonymous =
			MIN(excess(resident, mapped) * getpagesize(), process->status.resident);
}

static bool read_status_of(struct proc_reader *reader, struct process *process, pid_t thread)
{
	struct buf *text = &reader->text;

	if (proc_files_read(&process->files, text, PROC_FILE_STATUS, process->pid, thread) < 0) {
		process->status.has_memory = false;
		return false;
	}
	proc_parse_status(text->data, &process->status);
	process->live_thread = thread;
	if (process->status.has_memory && !process->status.tells_shared)
		read_statm(text, process);
	return process->status.has_memory;
}

static void read_status(struct tree *tree, struct process *process)
{
	if (read_status_of(&tree->reader, process, process->pid) || process->stat.threads <= 1)
		return;
	proc_list_threads(process->pid, process->stat.threads, &tree->threads);
	for (size_t i = 0; i < tree->threads.count; i++)
		if (read_status_of(&tree->reader, process, tree->threads.pids[i]))
			return;
}

static void read_io(struct tree *tree, struct process *process)
{
	struct buf *text = &tree->reader.text;
	struct proc_io io;

	process->io_unreadable = proc_files_read(&process->files, text, PROC_FILE_IO, process->pid,
						 process->live_thread) < 0 ||
				 !proc_parse_io(text->data, &io);
	if (!process->io_unreadable)
		process->io = io;
}

static void take_stat(struct process *process, const struct proc_stat *stat, int64_t cpu_ns,
		      int64_t now)
{
	if (!process->known)
		process->first_seen = now;
	if (process->known && !same(process->stat.name, stat->name)) {
		memcpy(process->former.name, process->stat.name, sizeof(process->former.name));
		process->former.cpu_ns = process->cpu_ns;
	}
	if (stat->ignores_children != process->stat.ignores_children)
		process->discards_children = stat->ignores_children;
	process->presence = process->known ? PROCESS_ACTIVE : PROCESS_NEW;
	process->known = true;
	process->stale = false;
	process->stat = *stat;
	process->last_seen = now;
	if (cpu_ns < 0)
		cpu_ns = (int64_t)(stat->own.user_ticks + stat->own.sys_ticks) *
			 (SECOND / sysconf(_SC_CLK_TCK));
	process->cpu_ns = cpu_ns;
	process->cpu_ns_ahead = 0;
}

static bool has_not_run(const struct process *process, int64_t cpu_ns)
{
	/* The clock of a process on another core moves only at that core's tick. */
	return process->known && !process->stale && cpu_ns == process->cpu_ns &&
	       process->stat.state != 'R' && proc_is_alive(&process->stat);
}

bool process_is_idle(struct process *process)
{
	return has_not_run(process, process_read_cpu(process));
}

static bool read_stat(struct tree *tree, struct process *process, struct proc_stat *stat)
{
	struct buf *text = &tree->reader.text;

	/* If it goes during the read, the kernel gives zeros for its threads and its parent. */
	if (proc_files_read(&process->files, text, PROC_FILE_STAT, process->pid, process->pid) == 0)
		return proc_parse_stat(text->data, stat) && stat->threads > 0;
	/* Open files stay with the process that has gone, even if another now has its pid. */
	proc_files_close(&process->files);
	return false;
}

static bool has_done_little(const struct process *process, const struct proc_stat *stat,
			    int64_t cpu_ns)
{
	const struct proc_stat *old = &process->stat;

	return process->known && !process->stale && cpu_ns - process->cpu_ns < NOTABLE_CPU &&
	       stat->own.minor_faults + stat->own.major_faults == process_faults(process) &&
	       stat->resident_pages == old->resident_pages &&
	       stat->virtual_size == old->virtual_size && stat->layout == old->layout;
}

void process_read(struct tree *tree, struct process *process, int64_t now)
{
	int64_t cpu_ns = process->reaped ? -1 : process_read_cpu(process);
	struct proc_stat stat;

	process->presence = PROCESS_GONE;
	if (process->reaped)
		return;
	if (has_not_run(process, cpu_ns) && !(process->has_run && tree->depth == SCAN_FULL)) {
		process->presence = PROCESS_IDLE;
		process->last_seen = now;
		return;
	}
	if (!read_stat(tree, process, &stat)) {
		/* Still there: hidepid conceals it, or timem has run out of descriptors. */
		if (process_read_cpu(process) >= 0) {
			process->presence = PROCESS_IDLE;
			tree->has_unreadable |= process->stale;
			process->stale = true;
		}
		return;
	}
	/* The pid has been reused. If the new process is the job's, the next scan finds it. */
	if (process->known && stat.start_ticks != process->stat.start_ticks)
		return;
	process->has_run = tree->depth == SCAN_LIGHT && has_done_little(process, &stat, cpu_ns);
	take_stat(process, &stat, cpu_ns, now);
	if (process->has_run) {
		process->presence = PROCESS_IDLE;
		return;
	}
	read_status(tree, process);
	read_io(tree, process);
}

void process_read_zombie(struct tree *tree, struct process *process, int64_t now)
{
	struct proc_stat stat;

	if (read_stat(tree, process, &stat))
		take_stat(process, &stat, process_read_cpu(process), now);
}

void process_free(struct process *process)
{
	proc_files_close(&process->files);
	free(process->holds.items);
	free(process->threads);
	free(process->activity.words);
	history_free(&process->activity.history);
}

static int by_tid(const void *left, const void *right)
{
	const struct thread_times *a = left, *b = right;
	return (a->tid > b->tid) - (a->tid < b->tid);
}

static struct proc_schedstat last_times(const struct process *process,
					const struct thread_times *thread)
{
	const struct thread_times *old = NULL;

	if (process->threads)
		old = bsearch(thread, process->threads, process->thread_count, sizeof(*old),
			      by_tid);
	return old ? old->sched : (struct proc_schedstat){ 0 };
}

void process_read_threads(struct tree *tree, struct process *process)
{
	struct thread_times *threads =
		tree->reads_waits ? calloc(tree->threads.count + 1, sizeof(*threads)) : NULL;
	struct buf *text = &tree->reader.text;

	if (!threads)
		return;
	for (size_t i = 0; i < tree->threads.count; i++) {
		struct thread_times *thread = &threads[i];
		thread->tid = tree->threads.pids[i];
		struct proc_schedstat before = last_times(process, thread);
		if (proc_files_read(&process->files, text, PROC_FILE_SCHEDSTAT, process->pid,
				    thread->tid) < 0 ||
		    !proc_parse_schedstat(text->data, &thread->sched))
			thread->sched = before;
		tree->sched.run_ns += excess(thread->sched.run_ns, before.run_ns);
		process->core_wait_ns += (int64_t)excess(thread->sched.wait_ns, before.wait_ns);
		tree->sched.wait_ns += excess(thread->sched.wait_ns, before.wait_ns);
	}
	qsort(threads, tree->threads.count, sizeof(*threads), by_tid);
	free(process->threads);
	process->threads = threads;
	process->thread_count = tree->threads.count;
}
