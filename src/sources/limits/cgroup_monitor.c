#include "config.h"

#include "sources/limits/cgroup_monitor.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/scan.h"

#include <inttypes.h>

#define LOOK_INTERVAL SECOND
/*
 * In a login's group the neighbours serve only to tell whom the OOM killer took, and they are many.
 * A kill before the first look may have been one of them, and is not blamed on a descendant.
 */
#define FIRST_LOOK_IN_A_LOGIN (100 * MILLISECOND)
#define MOST_NEIGHBOURS 64
/* A group without a limit that starts with more than this is a login's, full of earlier work. */
#define MOST_HELD_BY_NEW_GROUP (32 * MIB)

static bool read_kills(const struct cgroup_monitor *watch, uint64_t *count)
{
	struct buf text = { 0 };

	if (!watch->machine_wide)
		return cgroup_oom_kills(&watch->cgroup, count);
	bool found =
		file_read(&text, "/proc/vmstat") == 0 && scan_keyed(text.data, "oom_kill ", count);
	buf_free(&text);
	return found;
}

void cgroup_monitor_begin(struct cgroup_monitor *watch, const struct cgroup *cgroup)
{
	uint64_t bytes;

	*watch = (struct cgroup_monitor){ .cgroup = *cgroup, .highest = UNMEASURED };
	watch->machine_wide = !read_kills(watch, &watch->kills);
	watch->counts_kills = !watch->machine_wide || read_kills(watch, &watch->kills);
	watch->kills_before = watch->kills;
	watch->peak_before = cgroup_memory_peak(cgroup, &bytes) ? (double)bytes : UNMEASURED;
	watch->held_before = cgroup_memory_now(cgroup, &bytes) ? (double)bytes : UNMEASURED;
}

/* The kills since the last look. */
static uint64_t count_new_kills(struct cgroup_monitor *watch)
{
	uint64_t before = watch->kills;

	if (watch->counts_kills)
		read_kills(watch, &watch->kills);
	return excess(watch->kills, before);
}

static bool peak_may_be_the_jobs(const struct cgroup_monitor *watch, const struct record *record)
{
	return !(watch->held_before > MOST_HELD_BY_NEW_GROUP) ||
	       measured(record->limits.memory_bytes);
}

static void find_neighbours(struct cgroup_monitor *watch, struct job *job, size_t most)
{
	if (!watch->members_tried)
		watch->members_known =
			cgroup_other_members(&watch->cgroup, job, most, &watch->neighbours);
	watch->members_tried = true;
}

static bool is_alone_in_cgroup(const struct cgroup_monitor *watch)
{
	return watch->members_known && watch->neighbours.count == 0;
}

void cgroup_monitor_sample(struct cgroup_monitor *watch, struct job *job)
{
	int64_t now = clock_now();
	uint64_t bytes;

	if (!peak_may_be_the_jobs(watch, job->record) && now - job->start < FIRST_LOOK_IN_A_LOGIN)
		return;
	find_neighbours(watch, job, MOST_NEIGHBOURS);
	if (is_alone_in_cgroup(watch) && cgroup_memory_now(&watch->cgroup, &bytes))
		watch->highest = fold(FOLD_MAX, watch->highest, (double)bytes);
	if (now < watch->next_look)
		return;
	if (count_new_kills(watch) > 0) {
		watch->last_kill_seen = now;
		watch->members_known &=
			watch->next_look != 0 || peak_may_be_the_jobs(watch, job->record);
	}
	watch->next_look = now + LOOK_INTERVAL;
}

/*
 * The count does not name the victim, and the kernel's log is root's. So the command is taken for
 * it only if it died of KILL just as the count rose, and a descendant only if it cannot have been
 * a neighbour. One that has ended meanwhile is the likelier victim, unless the job was large.
 */
static void judge_kills(const struct cgroup_monitor *watch, struct job *job, bool alone)
{
	struct exit_info *exit_info = &job->record->exit;
	/* A large victim takes a while to give back its memory. */
	bool just_now =
		watch->last_kill_seen && job->end - watch->last_kill_seen < 2 * LOOK_INTERVAL;
	uint64_t kills = excess(watch->kills, watch->kills_before);
	bool killed = exit_info->signal == SIGKILL && !exit_info->timed_out;
	/* What a shell exits with when its last command was killed. */
	bool passed_on = exit_info->code == STATUS_SIGNAL_BASE + SIGKILL;

	if (kills == 0)
		return;
	bool was_large =
		job->record->metrics[METRIC_MAX_RSS] >= job->record->limits.memory_bytes / 2;
	bool neighbours_explain = kills <= pids_count_ended(&watch->neighbours);
	bool coincides = just_now && (was_large || !neighbours_explain);
	bool knows_all = !watch->machine_wide && watch->members_known &&
			 watch->neighbours.count < MOST_NEIGHBOURS;
	if (killed && coincides)
		exit_info->oom_victim = OOM_COMMAND;
	else if ((passed_on && coincides) ||
		 (knows_all && (alone || (was_large && !neighbours_explain))))
		exit_info->oom_victim = OOM_DESCENDANT;
	else
		record_warn(job->record, "oom_killed", REASON_NOT_JOB_ALONE,
			    "the OOM killer ended %" PRIu64
			    " %s %s; it may not have been the job's",
			    kills, kills == 1 ? "process" : "processes",
			    watch->machine_wide ? "on this machine"
						: "in the cgroup that the job shares");
}

static void judge_peak(const struct cgroup_monitor *watch, struct record *record, bool alone)
{
	const char *name = metric_info[METRIC_CGROUP_PEAK].name;
	uint64_t bytes;

	if (!alone || !peak_may_be_the_jobs(watch, record)) {
		record_note(record, name, REASON_NOT_SUPPORTED,
			    "the job has no memory cgroup to itself");
	} else if (cgroup_memory_peak(&watch->cgroup, &bytes) &&
		   (double)bytes > watch->peak_before) {
		/* The kernel's peak is of the group's whole life, and this run's if it rose. */
		record_observe(record, METRIC_CGROUP_PEAK, (double)bytes);
	} else if (cgroup_memory_now(&watch->cgroup, &bytes)) {
		record_observe(record, METRIC_CGROUP_PEAK,
			       fold(FOLD_MAX, watch->highest, (double)bytes));
		record_note(record, name, REASON_ESTIMATED,
			    "sampled: the kernel has no peak of this run alone");
	} else {
		record_note(record, name, REASON_NOT_SUPPORTED,
			    "the job's cgroup has no memory controller");
	}
}

void cgroup_monitor_finish(struct cgroup_monitor *watch, struct job *job)
{
	struct pid_list latecomers = { 0 };
	bool looked_early = watch->members_tried;

	if (count_new_kills(watch) > 0)
		watch->last_kill_seen = job->end;
	/* For the peak alone, one neighbour settles the question. */
	if (peak_may_be_the_jobs(watch, job->record))
		find_neighbours(watch, job, watch->last_kill_seen ? MOST_NEIGHBOURS : 1);
	bool alone = is_alone_in_cgroup(watch) &&
		     (!looked_early || (cgroup_other_members(&watch->cgroup, job, 1, &latecomers) &&
					latecomers.count == 0));
	pid_list_free(&latecomers);
	judge_kills(watch, job, alone);
	judge_peak(watch, job->record, alone);
}

void cgroup_monitor_free(struct cgroup_monitor *watch)
{
	cgroup_free(&watch->cgroup);
	pid_list_free(&watch->neighbours);
}
