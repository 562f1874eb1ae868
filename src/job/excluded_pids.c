#include "config.h"

#include "job/excluded_pids.h"

#include "job/proc_reader.h"

#include <sys/wait.h>
#include <unistd.h>

bool excluded_pids_add(struct excluded_pids *excluded, pid_t pid, uint64_t start_ticks)
{
	return APPEND(excluded->list, excluded->count,
		      (struct excluded_pid){ .pid = pid, .start_ticks = start_ticks });
}

static bool add_one(void *excluded, pid_t pid, const struct proc_stat *stat)
{
	return excluded_pids_add(excluded, pid, stat->parent == getpid() ? 0 : stat->start_ticks);
}

void excluded_pids_add_inherited(struct excluded_pids *excluded)
{
	siginfo_t info;

	if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) < 0)
		return;
	if (proc_is_ours())
		proc_walk_descendants(getpid(), add_one, excluded);
	else
		excluded->unknown = true;
}

struct excluded_pid *excluded_pids_find(const struct excluded_pids *excluded, pid_t pid)
{
	for (size_t i = excluded->count; i-- > 0;)
		if (excluded->list[i].pid == pid)
			return &excluded->list[i];
	return NULL;
}

bool excluded_pids_has(const struct excluded_pids *excluded, pid_t pid)
{
	const struct excluded_pid *entry = excluded_pids_find(excluded, pid);

	if (!entry || entry->reaped)
		return false;
	if (entry->start_ticks == 0)
		return true;

	struct proc_stat stat;
	return proc_read_stat_once(pid, &stat) && stat.start_ticks == entry->start_ticks;
}
