/* The limits that the scheduler, cgroups and the affinity mask set, and the job's use of its
 * cgroup. */
#include "config.h"

#include "base/clock.h"
#include "base/cpuset.h"
#include "base/file.h"
#include "sources/limits/cgroup_monitor.h"
#include "sources/limits/contention.h"
#include "sources/limits/time_limit.h"
#include "sources/sources.h"

#include <stdlib.h>

struct limits_state {
	struct cgroup_monitor memory;
	struct contention contention;
	double end_s; /* of the job's time limit */
	int rank, size;
	bool was_sampled;
};

static void tighten(double *limit, enum limit_source *source, double value, enum limit_source from)
{
	if (measured(value) && !(value >= *limit)) {
		*limit = value;
		*source = from;
	}
}

static double allowed_cpus(pid_t pid)
{
	struct cpuset cpus;
	return cpuset_of(pid, &cpus) ? (double)cpuset_count(&cpus) : UNMEASURED;
}

static void locate_cgroup(struct cgroup *cgroup, const char *controller, const char *memberships,
			  struct buf *mounts)
{
	if (cgroup_locate_as_usual(cgroup, controller, memberships))
		return;
	if (!mounts->data)
		file_read(mounts, "/proc/self/mountinfo");
	cgroup_locate(cgroup, controller, memberships, buf_text(mounts));
}

static void locate_cgroups(pid_t attached, struct cgroup *memory, struct cgroup *cpu)
{
	struct buf memberships = { 0 }, mounts = { 0 };

	if (attached)
		file_read_kernel(&memberships, "/proc/%d/cgroup", attached);
	else
		file_read_kernel(&memberships, "/proc/self/cgroup");
	locate_cgroup(memory, "memory", buf_text(&memberships), &mounts);
	locate_cgroup(cpu, "cpu", buf_text(&memberships), &mounts);
	buf_free(&mounts);
	buf_free(&memberships);
}

/* Fills in the record's batch job and its request. */
static struct grant read_scheduler(struct limits_state *state, struct job *job)
{
	struct record *record = job->record;
	struct rank_place place = { .size = 1 };
	struct buf text = { 0 };
	const struct buf *environment = job_environment(job, &text);

	batch_job_find(&record->job, environment);
	if (record->job.scheduler && !environment)
		place = launcher_find_place();
	struct allocation given = scheduler_allocation(record->job.scheduler, environment, &place);
	buf_free(&text);
	record->request = given.request;
	/* What it used before timem came is not known. */
	if (job->plan->attach)
		record->request.tasks = UNMEASURED;
	record->limits.time_s = given.grant.time_s;
	state->end_s = given.grant.end_s;
	state->rank = place.rank;
	state->size = place.size;
	return given.grant;
}

static enum source_opening limits_open(void *opaque, struct job *job, struct error *err UNUSED)
{
	struct limits_state *state = opaque;
	struct record *record = job->record;
	struct limits *limits = &record->limits;
	struct request *request = &record->request;
	pid_t attached = job->plan->attach;
	struct grant grant = read_scheduler(state, job);
	enum limit_source scheduler = (enum limit_source)record->job.scheduler;
	struct cgroup memory, cpu;

	locate_cgroups(attached, &memory, &cpu);
	double of_cgroup = cgroup_memory_limit(&memory);
	tighten(&limits->memory_bytes, &limits->memory_source, grant.memory_bytes, scheduler);
	tighten(&limits->memory_bytes, &limits->memory_source, of_cgroup, LIMIT_CGROUP);
	tighten(&limits->cpus, &limits->cpus_source, grant.cpus, scheduler);
	double quota = cgroup_cpu_limit(&cpu);
	tighten(&limits->cpus, &limits->cpus_source, quota, LIMIT_CGROUP);
	tighten(&limits->cpus, &limits->cpus_source, allowed_cpus(attached), LIMIT_AFFINITY);
	/* PBS, and an srun outside a batch job, have the request for memory only in the cgroup. */
	if (!measured(request->memory_bytes) && measured(of_cgroup) &&
	    batch_job_owns_cgroup(&record->job, buf_text(&memory.directory) + memory.mount_len))
		request->memory_bytes = grant.memory_bytes = of_cgroup;
	if (record->job.scheduler == SCHEDULER_SLURM && !attached && state->size == 1 &&
	    !(request->tasks > 1) && request->nodes == 1) {
		limits->slurm_memory_bytes = grant.memory_bytes;
		limits->slurm_cpus = request->cpus_per_task;
	}
	contention_begin(&state->contention, &cpu, quota);
	cgroup_monitor_begin(&state->memory, &memory);
	return SOURCE_READY;
}

static void limits_sample(void *opaque, struct job *job, struct sample *sample UNUSED)
{
	struct limits_state *state = opaque;

	state->was_sampled = true;
	cgroup_monitor_sample(&state->memory, job);
}

static void limits_check(void *opaque, struct job *job, struct check *check UNUSED)
{
	struct limits_state *state = opaque;

	if (job->tree_is_sampled)
		contention_mark(&state->contention, job);
}

static void limits_finish(void *opaque, struct job *job)
{
	struct limits_state *state = opaque;

	cgroup_monitor_finish(&state->memory, job);
	contention_finish(&state->contention, job);
	time_limit_finish(job, state->end_s, state->rank);
	/* A command that was told to stop, or to save its state, can exit with 0 before its end. */
	bool was_cut_short = (job->signals->asked_to_stop || job->signals->was_warned) &&
			     job->record->exit.status == 0;
	/* Only the samples find a launcher among a script's commands. */
	if (was_cut_short || (!state->was_sampled && job->end - job->start >= SECOND))
		job->record->request.tasks = UNMEASURED;
}

static void limits_close(void *opaque, struct job *job UNUSED)
{
	struct limits_state *state = opaque;

	cgroup_monitor_free(&state->memory);
	cgroup_free(&state->contention.quota);
}

const struct source limits_source = {
	.name = "limits",
	.serves = NEED_LIMITS,
	.state_size = sizeof(struct limits_state),
	.open = limits_open,
	.sample = limits_sample,
	.check = limits_check,
	.finish = limits_finish,
	.close = limits_close,
};
