#include "config.h"

#include "sources/process/tree_monitor.h"

#include "base/clock.h"
#include "sources/process/cost_lists.h"

#include <unistd.h>

#define FEWEST_FAULTS_OF_A_PROCESS 4

/*
 * Those that a scan finds new may have lived beside all that the last one found. Of one that no
 * scan saw, the faults show only once it has been waited for, so it may have lived at any time.
 */
static void bound_processes(struct tree_monitor *monitor, uint64_t before, uint64_t born)
{
	uint64_t unseen = 0;

	monitor->born += born;
	if (monitor->unreaped.fresh_unseen_faults > 0) {
		pid_t first = monitor->job->command, last = proc_last_pid(&monitor->tree.reader);
		unseen = monitor->unreaped.unseen_faults / FEWEST_FAULTS_OF_A_PROCESS;
		if (last >= first)
			unseen = MIN(unseen, excess(last - first, monitor->born));
	}
	monitor->most_processes =
		MAX(monitor->most_processes, MAX(before + born, monitor->peak_processes) + unseen);
}

static void count_processes(struct tree_monitor *monitor)
{
	const struct job *job = monitor->job;
	uint64_t before = MAX(monitor->processes, 1), born = 0;
	struct process *process;

	monitor->processes = monitor->threads = 0;
	tree_for_each(&monitor->tree, process) {
		monitor->several |=
			process->pid != job->command || process->stat.children.minor_faults > 0;
		born += process->presence == PROCESS_NEW && process->pid != job->command;
		if (process->presence == PROCESS_GONE)
			cost_lists_add(monitor, process);
		if (!process_is_running(process))
			continue;
		monitor->processes++;
		monitor->threads += process->stat.threads - (process->stat.state == 'Z');
		if (!process->predates_attach)
			monitor->virtual_peak =
				MAX(monitor->virtual_peak, process->status.virtual_peak);
	}
	monitor->peak_processes = MAX(monitor->peak_processes, monitor->processes);
	monitor->peak_threads = MAX(monitor->peak_threads, monitor->threads);
	if (monitor->several && job->tree_is_sampled)
		bound_processes(monitor, before, born);
}

static void update_totals(struct tree_monitor *monitor, const struct machine_memory *before,
			  int64_t now)
{
	const struct memory_peaks *peaks = &monitor->memory.peaks;
	uint64_t old = peaks->level.least;
	struct process *process;

	tree_for_each(&monitor->tree, process)
		cost_lists_add_former_program(monitor, process);
	unreaped_update(&monitor->unreaped, &monitor->tree, monitor->reaped);
	tree_memory_update(&monitor->memory, &monitor->tree, &monitor->unreaped, before, now);
	count_processes(monitor);

	uint64_t virtual_size = monitor->memory.resident.virtual_size;
	uint64_t moved = excess(old, peaks->level.least) + excess(peaks->level.least, old);
	monitor->virtual_peak = MAX(monitor->virtual_peak, virtual_size);
	monitor->saw_running |= virtual_size > 0;
	monitor->changed |=
		monitor->tree.changed || (monitor->several && moved > memory_peaks_notable(peaks));
}

void tree_monitor_scan(struct tree_monitor *monitor, enum scan_depth depth,
		       const struct machine_memory *before)
{
	int64_t now = clock_now();

	tree_memory_prepare(&monitor->memory, &monitor->tree, before);
	tree_scan(&monitor->tree, depth, now);
	update_totals(monitor, before, now);
}

void tree_monitor_init(struct tree_monitor *monitor, const struct job *job)
{
	monitor->job = job;
	monitor->reaped = job->record->metrics;
	monitor->lists_costs = job->tree_is_sampled;
	monitor->keeps_histories = job->tree_is_sampled && job->plan->needs & NEED_TIMELINE;
	monitor->tree = (struct tree){
		.subreaper = job->plan->attach ? 0 : getpid(),
		.excluded = &job->excluded,
		.reads_waits = job->tree_is_sampled,
	};
}

void tree_monitor_begin(struct tree_monitor *monitor, int64_t start, bool has_past)
{
	const struct job *job = monitor->job;
	struct process *process;

	monitor->memory.peaks.time = start;
	if (!has_past) {
		monitor->memory.shared.objects.job_start = job->record->started_ns;
		return;
	}
	struct machine_memory before = machine_memory_read(&monitor->memory.machine);
	tree_scan(&monitor->tree, SCAN_FULL, start);
	tree_for_each(&monitor->tree, process) {
		process->predates_attach = true;
		process->cpu_ns_listed = process->cpu_ns;
	}
	monitor->tree.sched = (struct proc_schedstat){ 0 };
	unreaped_set_baseline(&monitor->unreaped, &monitor->tree);
	update_totals(monitor, &before, start);
}

void tree_monitor_free(struct tree_monitor *monitor)
{
	process_log_close(&monitor->log);
	program_histories_finish(&monitor->programs, NULL);
	tree_memory_free(&monitor->memory);
	tree_free(&monitor->tree);
}
