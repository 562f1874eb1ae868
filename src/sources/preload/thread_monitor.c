#include "config.h"

#include "sources/preload/thread_monitor.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

static void sample_thread(struct thread_monitor *monitor, struct thread_sample *sample, pid_t pid,
			  pid_t tid, bool with_name)
{
	struct buf *text = &monitor->text;
	struct proc_schedstat sched;

	sample->gone = file_read_kernel(text, "/proc/%d/task/%d/schedstat", pid, tid) < 0 ||
		       !proc_parse_schedstat(text->data, &sched) ||
		       (int64_t)sched.run_ns < sample->cpu_ns;
	if (sample->gone)
		return;
	if (with_name && (int64_t)sched.run_ns != sample->cpu_ns &&
	    file_read_kernel(text, "/proc/%d/task/%d/comm", pid, tid) == 0) {
		memset(sample->name, 0, sizeof(sample->name));
		memcpy(sample->name, text->data,
		       MIN(excess(text->len, 1), sizeof(sample->name) - 1));
	}
	sample->cpu_ns = (int64_t)sched.run_ns;
}

static void add_samples(struct thread_monitor *monitor, size_t count)
{
	while (monitor->count < count) {
		if (!APPEND(monitor->samples, monitor->count, (struct thread_sample){ 0 }))
			return;
	}
}

bool thread_monitor_sample(struct thread_monitor *monitor, const struct preload_shm *shm,
			   pid_t ended)
{
	bool lists_all = shm->modules >> MODULE_THREADS & 1, any = false;
	int64_t now = clock_now();

	add_samples(monitor, shm_at_most(shm->thread_count, SHM_THREADS));
	for (size_t i = 0; i < monitor->count; i++) {
		const struct shm_thread *slot = &shm->threads[i];
		struct thread_sample *sample = &monitor->samples[i];
		if (sample->gone || slot->state != THREAD_RUNNING || slot->foreign ||
		    (ended && slot->pid != ended) || (slot->node == 0 && !lists_all))
			continue;
		if (slot->tid > 0)
			sample_thread(monitor, sample, slot->pid, slot->tid, lists_all);
		else /* A range lasts as long as its process may end it. */
			sample->gone = slot->pid <= 0 || (kill(slot->pid, 0) < 0 && errno == ESRCH);
		/* Of a zombie only the main thread is left, but the others ended with it. */
		if (!sample->gone || ended)
			sample->wall_ns = now;
		sample->exact = ended && !sample->gone;
		sample->gone |= ended != 0;
		any = true;
	}
	return any;
}

struct shm_reading thread_monitor_latest(const struct thread_monitor *monitor,
					 const struct shm_thread *slot, size_t index)
{
	struct shm_reading latest = slot->last, final = slot->final;

	if (slot->state != THREAD_RUNNING && final.wall_ns > latest.wall_ns)
		return final;
	if (slot->state == THREAD_RUNNING && index < monitor->count &&
	    monitor->samples[index].wall_ns > latest.wall_ns) {
		latest.wall_ns = monitor->samples[index].wall_ns;
		latest.cpu_ns = MAX(latest.cpu_ns, monitor->samples[index].cpu_ns);
		latest.has_counts = false;
	}
	return latest;
}

void thread_monitor_free(struct thread_monitor *monitor)
{
	free(monitor->samples);
	buf_free(&monitor->text);
}
