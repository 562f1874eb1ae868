/* The batch job that a process is in, and what that was given, from the scheduler's variables. */
#ifndef TIMEM_CLUSTER_SCHEDULER_H
#define TIMEM_CLUSTER_SCHEDULER_H

#include "cluster/environment.h"
#include "cluster/launcher.h"

enum scheduler {
	SCHEDULER_NONE,
	SCHEDULER_SLURM,
	SCHEDULER_FLUX,
	SCHEDULER_PBS,
	SCHEDULER_LSF,
	SCHEDULER_GRID_ENGINE,
	SCHEDULERS
};

#define SCHEDULER_NAMES NULL, "slurm", "flux", "pbs", "lsf", "sge"

/* What the scheduler does not give is NULL or unmeasured. */
struct batch_job {
	enum scheduler scheduler;
	char *id, *step, *name, *array_id;
	double array_index;
};

/* What the job asked for, as far as the scheduler tells. */
struct request {
	double memory_bytes, cpus; /* on this node */
	double cpus_per_task; /* as asked for; unmeasured where that cannot be changed by itself */
	double nodes;
	/* Among so many the request is shared. Unmeasured if the command has only a part of it. */
	double tasks;
	double array_tasks;
	bool torque; /* the kind of PBS, which decides on the options of qsub */
};

/* What this process may use of that. */
struct grant {
	double memory_bytes, cpus;
	double time_s; /* for the whole job */
	double end_s;  /* when that runs out, since 1970 */
};

struct allocation {
	struct request request;
	struct grant grant;
};

enum scheduler scheduler_find(const struct buf *environment);

void batch_job_find(struct batch_job *job, const struct buf *environment);
void batch_job_free(struct batch_job *job);

struct request request_unknown(void);

struct allocation scheduler_allocation(enum scheduler scheduler, const struct buf *environment,
				       const struct rank_place *place);

/* True if the scheduler has made this cgroup for the job, so that its limit is the request. */
bool batch_job_owns_cgroup(const struct batch_job *job, const char *path);

#endif
