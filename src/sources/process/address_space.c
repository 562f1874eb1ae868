#include "config.h"

#include "sources/process/address_space.h"

#include <sys/syscall.h>
#include <unistd.h>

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
 * The sizes need not match: the parent may have been read before the vfork, or before the child
 * touched another page, or not be blocked yet.
 */
bool address_space_may_be_vfork(const struct tree *tree, const struct process *process)
{
	const struct process *parent = tree_find(tree, process->stat.parent);

	return process->space_is_guessed && process->stat.forked_only && parent &&
	       (process->presence == PROCESS_NEW || parent->stat.state == 'D' ||
		(parent->stat.state == 'R' && has_same_sizes(process, parent)));
}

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

bool address_space_is_borrowed(struct tree *tree, struct process *process)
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
