#include "config.h"

#include "sources/limits/cgroup_monitor.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/scan.h"
#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define KILL_CHECK_INTERVAL SECOND
/*
 * A login session's cgroup has many other members, which matter only as possible OOM victims, so
 * they are listed late. A kill before then may be one of them, and is not blamed on a descendant.
 */
#define FIRST_CHECK_IN_A_LOGIN (100 * MILLISECOND)
#define MOST_OTHERS 64
/* A cgroup with no limit that already holds more than this is taken for a login session's. */
#define MOST_HELD_BY_NEW_GROUP (32 * MIB)
/* What the cgroup held before the run stays in its peak, and must be within one of these. */
#define MOST_LEFT_OVER (16 * MIB)
#define MOST_LEFT_OVER_SHARE 0.03

static bool is_listed(const struct pid_list *list, pid_t pid)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->pids[i] == pid)
			return true;
	return false;
}

/* Adds `pid` and then its ancestors, as far up as they are members. */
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

/* For a process whose stat cannot be read, which under hidepid is any other user's. */
static bool may_exist(pid_t pid)
{
	return getpgid(pid) >= 0 || errno != ESRCH;
}

static bool is_alive(pid_t pid)
{
	struct proc_stat stat;

	return proc_read_stat_once(pid, &stat) ? proc_is_alive(&stat) : may_exist(pid);
}

/* `ancestors` begins with the job's root. A child of any later one is not below the root. */
static bool is_other_member(pid_t pid, const struct pid_list *ancestors)
{
	struct proc_stat stat;

	if (is_listed(ancestors, pid))
		return false;
	if (!proc_read_stat_once(pid, &stat))
		return may_exist(pid);
	if (!proc_is_alive(&stat))
		return false;
	if (is_listed(ancestors, stat.parent))
		return stat.parent != ancestors->pids[0];
	return !proc_child_leading_to(ancestors->pids[0], stat.parent);
}

/*
 * Lists the cgroup's members other than the job, timem, and the ancestors that wait for them, such
 * as a batch script's shell. Stops at `most`. False if the members cannot be told.
 */
static bool list_others(const struct cgroup *cgroup, struct job *job, size_t most,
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

static size_t count_ended(const struct pid_list *pids)
{
	size_t ended = 0;

	for (size_t i = 0; i < pids->count; i++)
		ended += pids->pids[i] != 0 && !is_alive(pids->pids[i]);
	return ended;
}

static bool read_kills(const struct cgroup_monitor *monitor, uint64_t *count)
{
	struct buf text = { 0 };

	if (!monitor->machine_wide)
		return cgroup_oom_kills(&monitor->cgroup, count);
	bool found =
		file_read(&text, "/proc/vmstat") == 0 && scan_keyed(text.data, "oom_kill ", count);
	buf_free(&text);
	return found;
}

void cgroup_monitor_begin(struct cgroup_monitor *monitor, const struct cgroup *cgroup)
{
	uint64_t bytes;

	*monitor = (struct cgroup_monitor){ .cgroup = *cgroup, .highest = UNMEASURED };
	monitor->machine_wide = !read_kills(monitor, &monitor->kills);
	monitor->counts_kills = !monitor->machine_wide || read_kills(monitor, &monitor->kills);
	monitor->kills_before = monitor->kills;
	monitor->peak_before = cgroup_memory_peak(cgroup, &bytes) ? (double)bytes : UNMEASURED;
	monitor->held_before = cgroup_memory_now(cgroup, &bytes) ? (double)bytes : UNMEASURED;
}

/* The kills since the last call. */
static uint64_t count_new_kills(struct cgroup_monitor *monitor)
{
	uint64_t before = monitor->kills;

	if (monitor->counts_kills)
		read_kills(monitor, &monitor->kills);
	return excess(monitor->kills, before);
}

static bool peak_may_be_the_jobs(const struct cgroup_monitor *monitor, const struct record *record)
{
	return !(monitor->held_before > MOST_HELD_BY_NEW_GROUP) ||
	       measured(record->limits.memory_bytes);
}

static void find_others(struct cgroup_monitor *monitor, struct job *job, size_t most)
{
	if (!monitor->members_tried)
		monitor->members_known = list_others(&monitor->cgroup, job, most, &monitor->others);
	monitor->members_tried = true;
}

static bool is_alone_in_cgroup(const struct cgroup_monitor *monitor)
{
	return monitor->members_known && monitor->others.count == 0;
}

void cgroup_monitor_sample(struct cgroup_monitor *monitor, struct job *job)
{
	int64_t now = clock_now();
	uint64_t bytes;

	if (!peak_may_be_the_jobs(monitor, job->record) &&
	    now - job->start < FIRST_CHECK_IN_A_LOGIN)
		return;
	find_others(monitor, job, MOST_OTHERS);
	if (is_alone_in_cgroup(monitor) && cgroup_memory_now(&monitor->cgroup, &bytes))
		monitor->highest = fold(FOLD_MAX, monitor->highest, (double)bytes);
	if (now < monitor->next_kill_check)
		return;
	if (count_new_kills(monitor) > 0) {
		monitor->last_kill_seen = now;
		monitor->members_known &=
			monitor->next_kill_check != 0 || peak_may_be_the_jobs(monitor, job->record);
	}
	monitor->next_kill_check = now + KILL_CHECK_INTERVAL;
}

/*
 * The count of kills does not name the victim, and only root may read the kernel's log. So the
 * command is blamed only if it died of SIGKILL just as the count rose, and a descendant only if no
 * other member can be the victim. One that has ended is the likelier victim, unless the job was
 * large.
 */
static void find_oom_victim(const struct cgroup_monitor *monitor, struct job *job, bool alone)
{
	struct exit_info *exit_info = &job->record->exit;
	/* A large victim takes a while to give back its memory. */
	bool just_now = monitor->last_kill_seen &&
			job->end - monitor->last_kill_seen < 2 * KILL_CHECK_INTERVAL;
	uint64_t kills = excess(monitor->kills, monitor->kills_before);
	bool killed = exit_info->signal == SIGKILL && !exit_info->timed_out;
	/* What a shell exits with when its last command was killed. */
	bool passed_on = exit_info->code == STATUS_SIGNAL_BASE + SIGKILL;

	if (kills == 0)
		return;
	bool was_large =
		job->record->metrics[METRIC_MAX_RSS] >= job->record->limits.memory_bytes / 2;
	bool others_explain = kills <= count_ended(&monitor->others);
	bool coincides = just_now && (was_large || !others_explain);
	bool knows_all = !monitor->machine_wide && monitor->members_known &&
			 monitor->others.count < MOST_OTHERS;
	if (killed && coincides)
		exit_info->oom_victim = OOM_COMMAND;
	else if ((passed_on && coincides) ||
		 (knows_all && (alone || (was_large && !others_explain))))
		exit_info->oom_victim = OOM_DESCENDANT;
	else
		record_warn(job->record, "oom_killed", REASON_NOT_JOB_ALONE,
			    "the OOM killer ended %" PRIu64
			    " %s %s; it may not have been the job's",
			    kills, kills == 1 ? "process" : "processes",
			    monitor->machine_wide ? "on this machine"
						  : "in the cgroup that the job shares");
}

static void record_peak(const struct cgroup_monitor *monitor, struct record *record, bool alone)
{
	const char *name = metric_info[METRIC_CGROUP_PEAK].name;
	uint64_t bytes;

	if (!alone || !peak_may_be_the_jobs(monitor, record)) {
		record_note(record, name, REASON_CGROUP_SHARED,
			    "the job has no memory cgroup to itself");
		return;
	}
	/* The kernel's peak is of the cgroup's whole life; if it rose, this run set it. */
	bool is_exact = cgroup_memory_peak(&monitor->cgroup, &bytes) &&
			(double)bytes > monitor->peak_before;
	if (!is_exact && !cgroup_memory_now(&monitor->cgroup, &bytes)) {
		record_note(record, name, REASON_NO_MEMORY_CONTROLLER,
			    "the job's cgroup has no memory controller");
		return;
	}
	double peak = is_exact ? (double)bytes : fold(FOLD_MAX, monitor->highest, (double)bytes);
	if (monitor->held_before > MAX(MOST_LEFT_OVER, MOST_LEFT_OVER_SHARE * peak)) {
		record_note(record, name, REASON_CGROUP_SHARED,
			    "the cgroup already held %s before the run, such as earlier jobs' page "
			    "cache",
			    units_bytes(monitor->held_before).text);
		return;
	}
	record_observe(record, METRIC_CGROUP_PEAK, peak);
	if (!is_exact)
		record_note(record, name, REASON_ESTIMATED,
			    "sampled: the kernel has no peak of this run alone");
}

void cgroup_monitor_finish(struct cgroup_monitor *monitor, struct job *job)
{
	struct pid_list late_others = { 0 };
	bool listed_early = monitor->members_tried;

	if (count_new_kills(monitor) > 0)
		monitor->last_kill_seen = job->end;
	/* Without a kill, it is enough to know whether there is any other member. */
	if (peak_may_be_the_jobs(monitor, job->record))
		find_others(monitor, job, monitor->last_kill_seen ? MOST_OTHERS : 1);
	bool alone = is_alone_in_cgroup(monitor) &&
		     (!listed_early || (list_others(&monitor->cgroup, job, 1, &late_others) &&
					late_others.count == 0));
	pid_list_free(&late_others);
	find_oom_victim(monitor, job, alone);
	record_peak(monitor, job->record, alone);
}

void cgroup_monitor_free(struct cgroup_monitor *monitor)
{
	cgroup_free(&monitor->cgroup);
	pid_list_free(&monitor->others);
}
