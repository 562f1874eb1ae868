#include "config.h"

#include "limits/tenancy.h"

#include <unistd.h>

static bool is_listed(const struct pid_list *list, pid_t pid)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->pids[i] == pid)
			return true;
	return false;
}

static void add_line_of_descent(struct pid_list *line, pid_t pid)
{
	struct family family = { 0 };
	struct proc_stat stat;

	while (pid > 0 && !is_listed(line, pid)) {
		pid_list_add(line, pid);
		pid = family_stat(&family, pid, &stat) ? stat.parent : 0;
	}
	family_free(&family);
}

static bool is_alive(pid_t pid)
{
	struct proc_stat stat;

	return family_stat_once(pid, &stat) && proc_is_alive(&stat);
}

bool tenancy_neighbours(const struct cgroup *cgroup, struct job *job, size_t most,
			struct pid_list *out)
{
	struct pid_list members = { 0 }, line = { 0 };
	pid_t root = job->plan->attach ? job->plan->attach : getpid();
	bool known =
		job_has_proc(job) && !cgroup_is_root(cgroup) && cgroup_members(cgroup, &members);

	for (size_t i = 0; known && i < members.count && out->count < most; i++) {
		pid_t pid = members.pids[i];
		if (pid == getpid() || pid == job->command)
			continue;
		if (line.count == 0)
			add_line_of_descent(&line, root);
		/* The pid 0 stands for a process of another pid namespace. */
		if (pid == 0 ||
		    (!is_listed(&line, pid) && !family_branch(root, pid) && is_alive(pid)))
			pid_list_add(out, pid);
	}
	pid_list_free(&members);
	pid_list_free(&line);
	return known;
}

size_t tenancy_count_ended(const struct pid_list *pids)
{
	size_t ended = 0;

	for (size_t i = 0; i < pids->count; i++)
		ended += pids->pids[i] != 0 && !is_alive(pids->pids[i]);
	return ended;
}
