#include "config.h"

#include "sources/process/tree_memory.h"

#include "base/clock.h"

#include <unistd.h>

void tree_memory_prepare(struct tree_memory *memory, struct tree *tree,
			 const struct machine_memory *before)
{
	const struct machine_memory *last = &memory->others.last.before;
	struct process *process;

	/* The kernel swaps a process out without its running. */
	if (last->is_known && before->vm.swapped_out > last->vm.swapped_out)
		tree_for_each(tree, process)
			process->stale = true;
}

static struct memory_faults find_faults(const struct tree_memory *memory,
					const struct scan_readings *now, uint64_t unseen)
{
	const struct machine_memory *last = &memory->others.last.after;
	uint64_t foreign = other_programs_faulted(&memory->others, now) / getpagesize();
	uint64_t huge = excess(now->after.huge_faulted, last->huge_faulted);

	if (!last->is_known || !now->after.is_known)
		return (struct memory_faults){ unseen, 0, UINT64_MAX };
	return (struct memory_faults){ unseen,
				       excess(huge, foreign * memory->machine.huge_page_size),
				       huge };
}

static void update_shared(struct tree_memory *memory, struct tree *tree,
			  const struct unreaped_usage *usage, const struct scan_readings *now)
{
	uint64_t page = getpagesize(), written = (uint64_t)usage->highest.of[METRIC_WRITTEN];
	struct shared_activity activity = {
		.faulted = excess(now->job_faults, memory->others.last.job_faults) * page,
		.unseen = usage->fresh_unseen_faults * page,
		.written = excess(written, memory->written),
		.before = now->before,
	};
	int64_t cpu_before = clock_own_cpu();

	memory->written = written;
	if (shared_memory_update(&memory->shared, tree, &memory->machine, &activity,
				 memory->listing_allowed))
		memory->spent_on_listings += clock_own_cpu() - cpu_before;
}

void tree_memory_update(struct tree_memory *memory, struct tree *tree,
			const struct unreaped_usage *usage, const struct machine_memory *before,
			int64_t now)
{
	const double *totals = usage->highest.of;
	struct scan_readings readings = {
		.before = *before,
		/* One process is read at one moment. */
		.after = tree->count > 1 && !tree->no_children_left && before->is_known
				 ? machine_memory_read(&memory->machine)
				 : *before,
		.job_faults = (uint64_t)(totals[METRIC_MINOR_FAULTS] + totals[METRIC_MAJOR_FAULTS]),
		.time = now,
	};
	struct memory_faults faults = find_faults(memory, &readings, usage->fresh_unseen_faults);
	bool is_recounted = memory->resident.is_recounted;

	update_shared(memory, tree, usage, &readings);
	memory_update(&memory->resident, tree, &faults);
	memory->machine.reads_hugetlb |= memory->resident.pools.most[PAGES_HUGETLB] > 0;
	struct memory_level level =
		memory_level_find(&memory->others, &readings, memory->machine.slack,
				  &memory->resident, &memory->shared);
	memory->resident.flow.released += memory->shared.released;
	memory_peaks_add(&memory->peaks, now, &level, &memory->resident.flow, is_recounted);
}

void tree_memory_record(struct tree_memory *memory, struct memory_ending *ending,
			struct record *record)
{
	ending->memory = &memory->resident;
	ending->trusts_inferred = !memory->shared.is_machine_noisy;
	ending->was_refused = memory->recount.was_refused;
	memory_peaks_record(&memory->peaks, ending, record);
}

void tree_memory_free(struct tree_memory *memory)
{
	machine_reader_close(&memory->machine);
	page_pools_free(&memory->resident.pools);
	shared_objects_free(&memory->shared.objects);
}
