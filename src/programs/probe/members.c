#include "config.h"

#include "programs/probe/members.h"

#include "job/proc_reader.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE 4026531836U

void members_init(struct members *members, const struct gpu_scope *scope, bool pids_translated)
{
	struct stat namespace;
	struct proc_stat process;

	*members = (struct members){ .root = scope->root, .with_root = scope->attached };
	bool has_proc = proc_is_ours() && stat("/proc/self/ns/pid", &namespace) == 0;
	members->in_namespace = has_proc && namespace.st_ino != INITIAL_PID_NAMESPACE;
	if (!has_proc)
		error_set_reason(&members->unusable, REASON_PIDS_UNKNOWN, 0,
				 "there is no /proc to tell the job's processes from others");
	else if (members->in_namespace && !pids_translated)
		error_set_reason(&members->unusable, REASON_PID_NAMESPACE, 0,
				 "the driver's process ids are the host's, and this is another pid "
				 "namespace");
	for (size_t i = 0; i < MIN(scope->excluded_count, GPU_EXCLUDED_MOST); i++)
		if (proc_read_stat_once(scope->excluded[i], &process))
			excluded_pids_add(&members->excluded, scope->excluded[i],
					  process.start_ticks);
}

void members_free(struct members *members)
{
	free(members->excluded.list);
	free(members->cache);
}

static bool descends_from_root(const struct members *members, pid_t pid)
{
	if (pid == members->root)
		return members->with_root;
	pid_t branch = proc_child_leading_to(members->root, pid);
	return branch != 0 && !excluded_pids_has(&members->excluded, branch);
}

static bool look_up(struct members *members, pid_t pid)
{
	for (size_t i = 0; i < members->cache_count; i++) {
		struct cached_pid *entry = &members->cache[i];
		if (entry->pid != pid)
			continue;
		/* A driver can go on listing a process for a while after its end. */
		if (entry->is_member && !entry->asked && kill(pid, 0) < 0 && errno == ESRCH)
			entry->is_member = false;
		entry->asked = true;
		return entry->is_member;
	}

	bool is_member = descends_from_root(members, pid);
	APPEND(members->cache, members->cache_count, (struct cached_pid){ pid, is_member, true });
	return is_member;
}

bool members_include(struct members *members, pid_t pid)
{
	bool is_member = pid > 0 && look_up(members, pid);

	members->met_others |= !is_member;
	return is_member;
}

void members_prune(struct members *members, bool non_members_too)
{
	size_t count = 0;

	for (size_t i = 0; i < members->cache_count; i++) {
		struct cached_pid entry = members->cache[i];
		if (entry.asked && (entry.is_member || !non_members_too))
			members->cache[count++] =
				(struct cached_pid){ entry.pid, entry.is_member, false };
	}
	members->cache_count = count;
}
