#include "config.h"

#include "sources/process/memory.h"

#include "base/file.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Doubt below both of these is not worth a recount. */
#define NEGLIGIBLE_BYTES MIB
#define NEGLIGIBLE_PARTS 100

#define KCMP_ADDRESS_SPACE 1
#define NEAR_ENTRIES 8

static bool has_same_sizes(const struct process *child, const struct process *parent)
{
	return child->status.virtual_size == parent->status.virtual_size &&
	       excess(child->status.resident, child->status.anonymous) ==
		       excess(parent->status.resident, parent->status.anonymous);
}

/* Containers often forbid kcmp. Then only a vfork shows: a blocked parent of the very same size. */
static bool looks_like_vfork(const struct process *child, const struct process *parent)
{
	return child->stat.parent == parent->pid &&
	       (parent->stat.state == 'D' || parent->stat.threads > 1) &&
	       has_same_sizes(child, parent);
}

/*
 * A recount would count a vfork child's memory twice. The sizes need not match: the parent may have
 * been read before the vfork, or before the child touched another page, or not be blocked yet.
 */
static bool may_be_vfork(const struct tree *tree, const struct process *process)
{
	const struct process *parent = tree_find(tree, process->stat.parent);

	return process->space_is_guessed && process->stat.forked_only && parent &&
	       (process->presence == PROCESS_NEW || parent->stat.state == 'D' ||
		(parent->stat.state == 'R' && has_same_sizes(process, parent)));
}

/* A vfork child, or any clone with CLONE_VM, shows its parent's memory as its own. */
static bool same_space(struct process *process, const struct process *other)
{
	if (!process_is_running(other) || !other->status.has_memory)
		return false;
	long order = syscall(SYS_kcmp, process->live_thread, other->live_thread, KCMP_ADDRESS_SPACE,
			     0, 0);
	process->space_is_guessed |= order < 0;
	return order < 0 ? looks_like_vfork(process, other) : order == 0;
}

static bool lends_to(struct process *lender, struct process *process)
{
	if (!lender || lender >= process || !same_space(process, lender))
		return false;
	lender->memory.shares_space = true;
	return true;
}

static bool is_borrowed(struct tree *tree, struct process *process)
{
	if (!process->stat.forked_only)
		return false;
	if (lends_to(tree_find(tree, process->stat.parent), process))
		return true;
	/* Clones whose parent ended before they were seen sit close together in the table. */
	if (!process->memory.shares_space) {
		size_t index = process - tree->processes;
		for (struct process *other = process - MIN(index, NEAR_ENTRIES); other < process;
		     other++)
			if (other->stat.forked_only && !other->memory.borrowed &&
			    lends_to(other, process))
				return true;
		return false;
	}
	/* The process that counted its address space has exited or called exec; try the others. */
	for (struct process *other = tree->processes; other < process; other++)
		if (other->memory.shares_space && !other->memory.borrowed &&
		    lends_to(other, process))
			return true;
	return false;
}

static struct process_memory read_memory(const struct process *process)
{
	const struct proc_status *status = &process->status;

	return (struct process_memory){
		.anonymous = status->anonymous,
		.mapped = excess(status->resident, status->anonymous) + status->huge,
		.resident_peak = status->resident_peak,
		.faults = process->stat.own.minor_faults + process->stat.own.major_faults,
		.forked_only = process->stat.forked_only,
		.largest = process->memory.largest,
		.shares_space = process->memory.shares_space,
	};
}

/* What a process is taken to have started from, when first seen in its address space. */
static struct process_memory starting_point(struct tree *tree, const struct process *process,
					    const struct process_memory *now)
{
	const struct process *parent = tree_find(tree, process->stat.parent);
	uint64_t inherited = now->anonymous;

	if (!now->forked_only)
		return (struct process_memory){ 0 };
	/* A fork owns no more than it has faulted in, and no more than it has above its parent. */
	if (parent && parent->status.has_memory)
		inherited = MAX(MIN(parent->status.anonymous, now->anonymous),
				excess(now->anonymous, now->faults * getpagesize()));
	/* Huge pages take few faults, but it inherited no more than its parent ever had. */
	if (parent && parent->status.has_memory && parent->memory.largest > 0)
		inherited =
			MIN(inherited, MAX(parent->memory.largest, parent->status.resident_peak));
	return (struct process_memory){ .anonymous = inherited,
					.resident_peak = now->resident_peak };
}

/* Updates the shares by the rules of memory.h. Returns the doubt that this adds. */
static uint64_t carry_forward(const struct process_memory *old, struct process_memory *now)
{
	uint64_t gained = excess(now->anonymous, old->anonymous);
	uint64_t lost = excess(old->anonymous, now->anonymous);
	uint64_t unmapped = excess(old->mapped, now->mapped);
	uint64_t faulted = excess(now->faults, old->faults) * getpagesize();

	now->anonymous_share = excess(old->anonymous_share + gained, lost);
	now->mapped_share = excess(old->mapped_share, unmapped);
	return excess(faulted, gained) + lost + unmapped + excess(now->mapped, old->mapped);
}

/* A process's memory before an update, and the peak that it has reached since. */
struct memory_change {
	struct process_memory old;
	uint64_t spike;
};

static struct memory_change update_process(struct memory *memory, struct tree *tree,
					   struct process *process)
{
	struct memory_change change = { .old = process->memory };
	struct process_memory *now = &process->memory, from = change.old;

	if (!process_is_running(process) || !process->status.has_memory) {
		*now = (struct process_memory){ .largest = now->largest };
		memory->fresh_doubt += carry_forward(&from, now);
		return change;
	}
	bool is_new = process->presence == PROCESS_NEW;
	bool new_space = is_new || now->borrowed || now->forked_only != process->stat.forked_only;
	if ((new_space || process->space_is_guessed) && is_borrowed(tree, process)) {
		*now = (struct process_memory){ .borrowed = true,
						.shares_space = true,
						.forked_only = true };
		return change;
	}
	if (process->presence == PROCESS_IDLE && !new_space)
		return change;
	*now = read_memory(process);
	if (new_space) {
		memory->fresh_doubt += from.anonymous + from.mapped;
		from = starting_point(tree, process, now);
		if (process->predates_attach && is_new)
			from.resident_peak = now->resident_peak;
		memory->fresh_doubt += from.anonymous;
	}
	memory->fresh_doubt += carry_forward(&from, now);

	now->largest = MAX(now->largest, process->status.resident);
	if (now->resident_peak > from.resident_peak) {
		now->largest = MAX(now->largest, now->resident_peak);
		change.spike = from.anonymous_share + excess(now->resident_peak, from.anonymous);
	}
	return change;
}

/* Sums of shares, and two lower bounds that hold whatever is shared: the largest of each kind. */
struct total {
	uint64_t anonymous, mapped, most_anonymous, most_mapped;
};

static void total_add(struct total *total, const struct process_memory *a,
		      const struct process_memory *b)
{
	total->anonymous += MIN(a->anonymous_share, b->anonymous_share);
	total->mapped += MIN(a->mapped_share, b->mapped_share);
	total->most_anonymous = MAX(total->most_anonymous, MIN(a->anonymous, b->anonymous));
	total->most_mapped = MAX(total->most_mapped, MIN(a->mapped, b->mapped));
}

static uint64_t total_bytes(const struct total *total)
{
	return MAX(total->anonymous, total->most_anonymous) +
	       MAX(total->mapped, total->most_mapped);
}

void memory_update(struct memory *memory, struct tree *tree)
{
	struct total latest = { 0 }, steady = { 0 };
	struct process *process;
	uint64_t spike_above_steady = 0;

	memory->plain_sum = memory->virtual_size = memory->fresh_doubt = 0;
	tree_for_each(tree, process) {
		struct memory_change change = update_process(memory, tree, process);
		const struct process_memory *now = &process->memory;
		uint64_t steady_share = MIN(change.old.anonymous_share, now->anonymous_share);

		total_add(&latest, now, now);
		total_add(&steady, &change.old, now);
		spike_above_steady = MAX(spike_above_steady, excess(change.spike, steady_share));
		memory->plain_sum += now->anonymous + now->mapped;
		memory->largest = MAX(memory->largest, now->largest);
		if (now->anonymous + now->mapped > 0)
			memory->virtual_size += process->status.virtual_size;
	}
	memory->estimate = total_bytes(&latest);
	memory->steady = total_bytes(&steady);
	/*
	 * Only the largest spike counts, since two need not have coincided. Others' mapped pages
	 * are not added to it, since they may be the very pages of the spike.
	 */
	memory->spike = steady.anonymous + spike_above_steady;
	memory->doubt = MIN(memory->doubt + memory->fresh_doubt,
			    excess(memory->plain_sum, memory->estimate));
}

uint64_t memory_upper_bound(const struct memory *memory)
{
	bool negligible =
		memory->doubt < MAX(NEGLIGIBLE_BYTES, memory->estimate / NEGLIGIBLE_PARTS);
	return memory->estimate + (negligible ? 0 : memory->doubt);
}

static bool read_smaps(struct memory *memory, struct buf *text, struct process *process)
{
	int result = -1;

	if (!memory->lacks_rollup) {
		result = file_read_kernel(text, "/proc/%d/smaps_rollup", process->live_thread);
		memory->lacks_rollup = result < 0 && errno == ENOENT &&
				       access("/proc/self/smaps_rollup", F_OK) < 0;
	}
	if (memory->lacks_rollup)
		result = file_read(text, "/proc/%d/smaps", process->live_thread);
	return result == 0 && proc_parse_smaps(text->data, &process->memory.recount);
}

/* False if the maps could not be read only because the process has ended. */
static bool is_refusal(int cause)
{
	return cause == ENOENT ? access("/proc/self/smaps", F_OK) < 0
			       : cause != 0 && cause != ESRCH;
}

/* Returns the doubt that remains. */
static uint64_t take_recount(struct process_memory *own)
{
	const struct proc_smaps *smaps = &own->recount;
	uint64_t mapped = excess(smaps->resident, smaps->anonymous) + smaps->huge_private +
			  smaps->huge_shared;
	/* Pages that it mapped during the recount may be counted in full by one read earlier. */
	uint64_t joined = excess(mapped, own->mapped);

	own->anonymous = smaps->anonymous;
	own->mapped = mapped;
	own->anonymous_share = smaps->anonymous_share;
	own->mapped_share =
		excess(smaps->share + smaps->huge_private, smaps->anonymous_share + joined);
	return joined;
}

bool memory_recount(struct memory *memory, struct tree *tree, bool (*give_up)(void *context),
		    void *context)
{
	struct process *process;

	tree_for_each(tree, process) {
		struct process_memory *own = &process->memory;
		own->recounted = false;
		if (own->anonymous + own->mapped == 0)
			continue;
		if (give_up(context))
			return false;
		errno = 0;
		own->recounted = !may_be_vfork(tree, process) &&
				 read_smaps(memory, &tree->reader.text, process);
		if (!own->recounted && is_refusal(errno))
			memory->refused = true;
	}
	/* All at once: new shares beside old ones could count a page twice. */
	memory->doubt = 0;
	tree_for_each(tree, process) {
		if (process->memory.recounted)
			memory->doubt += take_recount(&process->memory);
		else if (may_be_vfork(tree, process))
			memory->doubt += process->memory.anonymous + process->memory.mapped;
	}
	return true;
}
