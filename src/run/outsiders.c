#include "config.h"

#include "run/outsiders.h"

#include "tree/family.h"

#include <sys/wait.h>
#include <unistd.h>

bool outsiders_add(struct outsiders *outsiders, pid_t pid, uint64_t start_ticks)
{
	struct outsider *list = array_grow(outsiders->list, outsiders->count, sizeof(*list));

	if (!list)
		return false;
	outsiders->list = list;
	list[outsiders->count++] = (struct outsider){ .pid = pid, .start_ticks = start_ticks };
	return true;
}

static bool note_one(void *outsiders, pid_t pid, const struct proc_stat *stat)
{
	return outsiders_add(outsiders, pid, stat->parent == getpid() ? 0 : stat->start_ticks);
}

void outsiders_note_inherited(struct outsiders *outsiders)
{
	siginfo_t info;

	if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) < 0)
		return;
	if (proc_is_ours())
		family_walk(getpid(), note_one, outsiders);
	else
		outsiders->unknown = true;
}

struct outsider *outsiders_find(const struct outsiders *outsiders, pid_t pid)
{
	for (size_t i = outsiders->count; i-- > 0;)
		if (outsiders->list[i].pid == pid)
			return &outsiders->list[i];
	return NULL;
}

bool outsiders_has(const struct outsiders *outsiders, pid_t pid)
{
	const struct outsider *entry = outsiders_find(outsiders, pid);

	if (!entry || entry->reaped)
		return false;
	if (entry->start_ticks == 0)
		return true;

	struct proc_stat stat;
	return family_stat_once(pid, &stat) && stat.start_ticks == entry->start_ticks;
}
