#include "config.h"

#include "sources/process/shared_memory.h"

#include "base/clock.h"

#include <stdlib.h>
#include <unistd.h>

#define NOTABLE MIB
/* How far the machine's count may move by itself and still be trusted. */
#define QUIET (4 * MIB)

/* What it may have put into opaque objects since it was listed. */
static uint64_t unlisted_bytes(const struct process *process)
{
	const struct process_holds *holds = &process->holds;
	uint64_t faulted = excess(process_faults(process) * getpagesize(), holds->faulted);

	faulted = excess(faulted, excess(process->status.anonymous, holds->anonymous));
	/* The last scan's figure, since an ended process shows none. */
	uint64_t gained = excess(process->memory.shared + holds->private_resident, holds->resident);
	return MAX(gained, holds->are_whole ? MIN(faulted, holds->opaque_length) : faulted);
}

/* What processes have resident now, against when they were listed. */
struct drift {
	uint64_t gained, lost;
	bool holder_ended;
};

static struct drift find_drift(struct shared_memory *shared, struct tree *tree)
{
	struct drift drift = { 0 };
	struct process *process;

	tree_for_each(tree, process) {
		struct process_holds *holds = &process->holds;
		holds->are_current &= process->presence == PROCESS_IDLE;
		if (process_has_memory(process)) {
			drift.gained += excess(process->status.shared, holds->resident);
			drift.lost += excess(holds->resident, process->status.shared);
		} else {
			uint64_t unlisted = unlisted_bytes(process);
			drift.holder_ended |= holds->count > 0 || process->memory.shared > 0 ||
					      (unlisted > NOTABLE && shared->known.room > 0);
			shared->hidden += unlisted;
			free(holds->items);
			*holds = (struct process_holds){ .faulted = process_faults(process) *
								    getpagesize() };
		}
	}
	return drift;
}

/* Returns true if it dropped pages but kept their mapping, which may have freed them. */
static bool list_process(struct shared_memory *shared, struct tree *tree, struct process *process)
{
	const struct process_holds *holds = &process->holds, old = *holds;
	uint64_t unlisted = unlisted_bytes(process);

	shared_objects_list(&shared->objects, &tree->reader.text, process);
	if (holds->opaque_length < old.opaque_length || !holds->are_whole)
		shared->hidden += MAX(unlisted, excess(holds->resident, old.resident));
	return old.opaque_length > 0 && holds->opaque_length == old.opaque_length &&
	       holds->count == old.count && old.resident > holds->resident + NOTABLE;
}

/* Returns true if any dropped pages, as for list_process. */
static bool list_processes(struct shared_memory *shared, struct tree *tree, int64_t deadline)
{
	struct process *process;
	bool has_dropped_pages = false;

	shared->is_behind = false;
	shared->pending = 0;
	tree_for_each(tree, process) {
		if (process->holds.are_current || !process_has_memory(process))
			continue;
		if (clock_now() < deadline) {
			has_dropped_pages |= list_process(shared, tree, process);
		} else {
			shared->is_behind = true;
			shared->pending += excess(process->status.shared, process->holds.resident);
		}
	}
	return has_dropped_pages;
}

static void update_objects(struct shared_memory *shared, struct tree *tree,
			   struct machine_reader *machine, int64_t deadline)
{
	bool has_dropped_pages = list_processes(shared, tree, deadline);
	struct process *process;

	if (has_dropped_pages) {
		shared->hidden += shared_objects_forget_pages(&shared->objects);
		tree_for_each(tree, process)
			process->holds.are_current &= process->holds.opaque_length == 0;
		list_processes(shared, tree, deadline);
	}
	uint64_t since_scan =
		excess(machine_memory_read(machine).vm.shared, shared->machine_at_scan);
	shared->objects.most_created =
		MAX(shared->objects.most_created, shared->machine_risen + since_scan);
	shared->known = shared_objects_total(&shared->objects, tree);
}

/* Sets what is known of the job's shared memory against the machine's count. */
static void compare(struct shared_memory *shared, const struct shared_activity *activity,
		    const struct machine_memory *after, uint64_t tolerance)
{
	uint64_t low = MIN(activity->before.vm.shared, after->vm.shared);
	uint64_t high = MAX(activity->before.vm.shared, after->vm.shared);
	uint64_t explained = shared->machine_at_start + shared->known.created;
	uint64_t all_unknown =
		after->is_known ? excess(high + tolerance - QUIET, shared->known.size) : UINT64_MAX;

	/* An object of a process that was not listed may have ceased to exist. */
	shared->is_machine_noisy |=
		!after->is_known ||
		high + tolerance < (shared->is_behind ? shared->machine_at_start : explained);
	shared->stray = shared->is_machine_noisy ? 0 : excess(low, explained);
	shared->pending = MIN(shared->pending, all_unknown);
	shared->most_hidden = MIN(shared->known.room, all_unknown);
	shared->hidden = MIN(shared->hidden, shared->most_hidden);
	/* An object may have grown since its size was read. */
	shared->machine_at_update = activity->before.vm.shared;
}

/* For every scan: the faults of an ended process show only once it has been waited for. */
static void infer(struct shared_memory *shared)
{
	uint64_t hidden = MIN(shared->hidden, shared->most_hidden);

	shared->has_hidden_pages |= MIN(shared->stray, hidden) > QUIET;
	shared->inferred = MIN(shared->stray, hidden + shared->pending);
	shared->doubt = shared->is_machine_noisy || shared->has_hidden_pages
				? hidden + shared->pending - shared->inferred
				: 0;
	shared->unplaced = MIN(shared->unplaced, shared->stray - shared->inferred);

	uint64_t most = shared->known.size + MIN(shared->inferred + shared->doubt, hidden);
	shared->released = excess(shared->most, most);
	shared->most = most;
}

bool shared_memory_update(struct shared_memory *shared, struct tree *tree,
			  struct machine_reader *machine, const struct shared_activity *activity,
			  int64_t allowed)
{
	uint64_t count = activity->before.vm.shared, tolerance = QUIET + machine->slack;
	uint64_t created = shared->known.created, active = activity->faulted + activity->written;

	if (!shared->has_begun)
		shared->machine_at_start = shared->machine_at_update = shared->machine_at_scan =
			count;
	shared->has_begun = true;
	uint64_t risen = excess(count, shared->machine_at_scan);
	shared->machine_at_scan = count;
	shared->machine_risen += risen;
	shared->written += activity->written;
	shared->objects.most_created = MAX(shared->machine_risen, shared->written);
	/* The job's counts are read after the machine's, so they may be a scan ahead. */
	shared->hidden =
		MIN(shared->hidden, shared->known.room + shared->last_activity) + activity->unseen;

	struct drift drift = find_drift(shared, tree);
	uint64_t moved = activity->before.is_known
				 ? excess(count, shared->machine_at_update) +
					   excess(shared->machine_at_update, count)
				 : active;
	bool is_due = shared->is_behind || drift.holder_ended ||
		      MAX(moved, drift.gained + drift.lost) > NOTABLE;
	if (is_due) {
		update_objects(shared, tree, machine, clock_now() + allowed);
		struct machine_memory after = machine_memory_read(machine);
		uint64_t unexplained = excess(risen, excess(shared->known.created, created));
		shared->is_machine_noisy |=
			!shared->is_behind &&
			unexplained > active + shared->last_activity + tolerance;
		shared->unplaced += MIN(unexplained, activity->written);
		compare(shared, activity, &after, tolerance);
	}
	infer(shared);
	shared->last_activity = active;
	return is_due && allowed > 0;
}
