#include "config.h"

#include "sources/limits/cgroup_members.h"

#include <unistd.h>

static bool is_listed(const struct pid_list *list, pid_t pid)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->pids[i] == pid)
			return true;
	return false;
}

/* As far as it stays among the members. */
static void add_ancestors(struct pid_list *ancestors, pid_t pid, const struct pid_list *members)
{
	struct proc_reader reader = { 0 };
	struct proc_stat stat;

	do {
		pid_list_add(ancestors, pid);
		pid = pid == getpid()                       ? getppid()
		      : proc_read_stat(&reader, pid, &stat) ? stat.parent
							    : 0;
	} while (pid > 0 && is_listed(members, pid) && !is_listed(ancestors, pid));
	proc_reader_free(&reader);
}

static bool is_alive(pid_t pid)
{
	struct proc_stat stat;

	return proc_read_stat_once(pid, &stat) && proc_is_alive(&stat);
}

/* The first of the line is the job's root. A climb that meets any other has missed it. */
static bool is_other_member(pid_t pid, const struct pid_list *ancestors)
{
	struct proc_stat stat;

	if (is_listed(ancestors, pid) || !proc_read_stat_once(pid, &stat) || !proc_is_alive(&stat))
		return false;
	if (is_listed(ancestors, stat.parent))
		return stat.parent != ancestors->pids[0];
	return !proc_child_leading_to(ancestors->pids[0], stat.parent);
}

bool cgroup_other_members(const struct cgroup *cgroup, struct job *job, size_t most,
			  struct pid_list *out)
{
	struct pid_list members = { 0 }, ancestors = { 0 };
	pid_t root = job->plan->attach ? job->plan->attach : getpid();
	bool known =
		job_has_proc(job) && !cgroup_is_root(cgroup) && cgroup_members(cgroup, &members);

	for (size_t i = 0; known && i < members.count && out->count < most; i++) {
		pid_t pid = members.pids[i];
		if (pid == getpid() || pid == job->command)
			continue;
		if (ancestors.count == 0)
			add_ancestors(&ancestors, root, &members);
		/* The pid 0 stands for a process of another pid namespace. */
		if (pid == 0 || ancestors.count == 0 || is_other_member(pid, &ancestors))
			pid_list_add(out, pid);
	}
	pid_list_free(&members);
	pid_list_free(&ancestors);
	return known;
}

size_t pids_count_ended(const struct pid_list *pids)
{
	size_t ended = 0;

	for (size_t i = 0; i < pids->count; i++)
		ended += pids->pids[i] != 0 && !is_alive(pids->pids[i]);
	return ended;
}
