/* The limits that Slurm, cgroups and the affinity mask set, and the job's use of its cgroup. */
#include "config.h"

#include "base/cpuset.h"
#include "base/file.h"
#include "sources/limits/cgroup_monitor.h"
#include "sources/limits/contention.h"
#include "sources/limits/slurm.h"
#include "sources/sources.h"

#include <stdlib.h>

struct limits_state {
	struct cgroup_monitor memory;
	struct contention contention;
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

/* `environment` is the text of /proc/PID/environ, or NULL for timem's own. */
static const char *look_up(void *environment, const char *name)
{
	const struct buf *text = environment;

	return text ? proc_parse_environ(text->data, text->len, name) : getenv(name);
}

static struct slurm_grant read_grant(pid_t attached)
{
	struct buf environment = { 0 };

	if (attached)
		file_read(&environment, "/proc/%d/environ", attached);
	struct slurm_grant grant = slurm_grant(look_up, attached ? &environment : NULL);
	buf_free(&environment);
	return grant;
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

static enum source_opening limits_open(void *opaque, struct job *job, struct error *err UNUSED)
{
	struct limits_state *state = opaque;
	struct limits *limits = &job->record->limits;
	pid_t attached = job->plan->attach;
	struct slurm_grant grant = read_grant(attached);
	struct cgroup memory, cpu;

	locate_cgroups(attached, &memory, &cpu);
	tighten(&limits->memory_bytes, &limits->memory_source, grant.memory_bytes, LIMIT_SLURM);
	tighten(&limits->memory_bytes, &limits->memory_source, cgroup_memory_limit(&memory),
		LIMIT_CGROUP);
	tighten(&limits->cpus, &limits->cpus_source, grant.cpus, LIMIT_SLURM);
	double quota = cgroup_cpu_limit(&cpu);
	tighten(&limits->cpus, &limits->cpus_source, quota, LIMIT_CGROUP);
	tighten(&limits->cpus, &limits->cpus_source, allowed_cpus(attached), LIMIT_AFFINITY);
	if (grant.sole_task && !attached) {
		/* An srun outside a batch job has its request for memory only in the cgroup. */
		bool in_slurms_group = strstr(buf_text(&memory.directory), "/job_") != NULL;
		limits->slurm_memory_bytes = !measured(grant.memory_bytes) && in_slurms_group
						     ? limits->memory_bytes
						     : grant.memory_bytes;
		limits->slurm_cpus = grant.asked_cpus;
	}
	contention_begin(&state->contention, &cpu, quota);
	cgroup_monitor_begin(&state->memory, &memory);
	return SOURCE_READY;
}

static void limits_sample(void *opaque, struct job *job, struct sample *sample UNUSED)
{
	struct limits_state *state = opaque;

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
