#include "config.h"

#include "cluster/scheduler.h"

#include "base/file.h"
#include "base/scan.h"
#include "base/units.h"
#include "cluster/slurm.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define ALTERNATIVES 3

/* Names of variables. Of several, the first that is set counts. */
typedef const char *const variables[ALTERNATIVES];

static const char *first_set(const struct buf *environment, const variables names)
{
	const char *value = NULL;

	for (size_t i = 0; !value && i < ALTERNATIVES; i++)
		value = environment_text(environment, names[i]);
	return value;
}

/* The node file has a line for each MPI process, a node's together. */
static void read_node_file(const char *path, double *nodes, double *on_first_node)
{
	struct buf text = { 0 };
	const char *previous = "";

	if (path && file_read(&text, "%s", path) == 0 && text.len > 0)
		*nodes = *on_first_node = 0;
	for (const char *line = text.len > 0 ? text.data : NULL; line && *line;
	     line = scan_next_line(line)) {
		*nodes += strncmp(line, previous, strcspn(line, "\n") + 1) != 0;
		*on_first_node += *nodes == 1;
		previous = line;
	}
	buf_free(&text);
}

static void read_pbs(struct allocation *to, const struct buf *environment,
		     const struct rank_place *place UNUSED)
{
	static const variables signs_of_gpus = { "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
						 "PBS_GPUFILE" };
	struct request *request = &to->request;
	double per_node = environment_amount(environment, "PBS_NUM_PPN"), processes = UNMEASURED;
	/* This is the number of OpenMP threads, which is that of the cores unless it was given. */
	double threads = environment_amount(environment, "NCPUS");

	read_node_file(environment_text(environment, "PBS_NODEFILE"), &request->nodes, &processes);
	request->nodes =
		measured_or(environment_amount(environment, "PBS_NUM_NODES"), request->nodes);
	request->torque = measured(per_node);
	request->cpus = measured_or(per_node, processes > threads ? processes : threads);
	to->grant.time_s = environment_amount(environment, "PBS_WALLTIME");
	/* Advice repeats the statement that asks for cores, so that must have had nothing more. */
	if ((request->torque || !(processes > 1)) && !first_set(environment, signs_of_gpus))
		request->cpus_per_task = request->cpus;
}

/* LSB_MCPU_HOSTS is "first 8 second 4". */
static void read_lsf(struct allocation *to, const struct buf *environment,
		     const struct rank_place *place UNUSED)
{
	const char *hosts = environment_text(environment, "LSB_MCPU_HOSTS");
	const char *memory = environment_text(environment, "LSB_CG_MEMLIMIT");
	char here[HOST_NAME_MAX + 1] = "";
	uint64_t slots, bytes = memory ? strtoull(memory, NULL, 16) : 0;

	gethostname(here, sizeof(here) - 1);
	size_t len = strcspn(here, ".");
	to->request.cpus = environment_amount(environment, "LSB_DJOB_NUMPROC");
	for (int nodes = 1; hosts; nodes++) {
		const char *host = hosts + strspn(hosts, " ");
		if (!scan_skip_word(&hosts) || !scan_number(&hosts, &slots) || slots == 0)
			break;
		if (nodes == 1 || (strncmp(host, here, len) == 0 && strchr(". ", host[len])))
			to->request.cpus = (double)slots;
		to->request.nodes = nodes;
	}
	to->request.cpus_per_task = to->request.cpus;
	to->request.memory_bytes = bytes > 0 ? (double)bytes : UNMEASURED;
}

static void read_grid_engine(struct allocation *to, const struct buf *environment,
			     const struct rank_place *place UNUSED)
{
	const char *memory = environment_text(environment, "SGE_HGR_m_mem_free");
	double bytes;

	to->request.nodes = measured_or(environment_amount(environment, "NHOSTS"), 1);
	if (to->request.nodes == 1)
		to->request.cpus = to->request.cpus_per_task =
			environment_amount(environment, "NSLOTS");
	if (memory && units_parse_size(memory, &bytes) && bytes > 0)
		to->request.memory_bytes = bytes;
}

static void read_flux(struct allocation *to, const struct buf *environment,
		      const struct rank_place *place UNUSED)
{
	to->request.nodes = measured_or(environment_amount(environment, "FLUX_JOB_NNODES"), 1);
}

/* The first row that fits counts: Slurm can set PBS's variables too, and Flux runs inside others.
 */
static const struct scheduler_row {
	variables id;
	variables proof; /* if the id's name is too common */
	variables name, array_id, array_index;
	double least_index; /* a lower one stands for no array */
	void (*read)(struct allocation *to, const struct buf *environment,
		     const struct rank_place *place);
} schedulers[SCHEDULERS] = {
	[SCHEDULER_SLURM] = { .id = { "SLURM_JOB_ID", "SLURM_JOBID" },
			      .name = { "SLURM_JOB_NAME" },
			      .array_id = { "SLURM_ARRAY_JOB_ID" },
			      .array_index = { "SLURM_ARRAY_TASK_ID" },
			      .read = slurm_read },
	/* What a batch job starts are Flux jobs of their own, which count as its steps. */
	[SCHEDULER_FLUX] = { .id = { "FLUX_ENCLOSING_ID", "FLUX_JOB_ID" },
			     .array_index = { "FLUX_JOB_CC" },
			     .read = read_flux },
	[SCHEDULER_PBS] = { .id = { "PBS_JOBID" },
			    .name = { "PBS_JOBNAME" },
			    .array_id = { "PBS_ARRAY_ID", "PBS_JOBID" },
			    .array_index = { "PBS_ARRAY_INDEX", "PBS_ARRAYID" },
			    .read = read_pbs },
	[SCHEDULER_LSF] = { .id = { "LSB_JOBID" },
			    .name = { "LSB_JOBNAME" },
			    .array_id = { "LSB_JOBID" },
			    .array_index = { "LSB_JOBINDEX" },
			    .least_index = 1,
			    .read = read_lsf },
	[SCHEDULER_GRID_ENGINE] = { .id = { "JOB_ID" },
				    .proof = { "SGE_TASK_ID", "SGE_ROOT", "NSLOTS" },
				    .name = { "JOB_NAME" },
				    .array_id = { "JOB_ID" },
				    .array_index = { "SGE_TASK_ID" },
				    .read = read_grid_engine },
};

static char *copy(const char *text)
{
	return text ? strdup(text) : NULL;
}

static const char *find_step(enum scheduler scheduler, const struct buf *environment)
{
	if (scheduler == SCHEDULER_SLURM && slurm_is_in_step(environment))
		return environment_text(environment, "SLURM_STEP_ID");
	if (scheduler == SCHEDULER_FLUX && environment_text(environment, "FLUX_ENCLOSING_ID"))
		return environment_text(environment, "FLUX_JOB_ID");
	return NULL;
}

/* PBS calls an array 12[].server, and its third job 12[3].server. */
static void drop_index(char *id)
{
	char *open = id ? strchr(id, '[') : NULL, *close = open ? strchr(open, ']') : NULL;

	if (close)
		memmove(open + 1, close, strlen(close) + 1);
}

enum scheduler scheduler_find(const struct buf *environment)
{
	for (int id = SCHEDULER_NONE + 1; id < SCHEDULERS; id++)
		if (first_set(environment, schedulers[id].id) &&
		    (!schedulers[id].proof[0] || first_set(environment, schedulers[id].proof)))
			return id;
	return SCHEDULER_NONE;
}

void batch_job_find(struct batch_job *job, const struct buf *environment)
{
	enum scheduler scheduler = scheduler_find(environment);
	const struct scheduler_row *row = &schedulers[scheduler];
	uint64_t index;

	*job = (struct batch_job){ scheduler, .id = copy(first_set(environment, row->id)),
				   .step = copy(find_step(scheduler, environment)),
				   .name = copy(first_set(environment, row->name)),
				   .array_index = UNMEASURED };
	if (!scan_whole_number(first_set(environment, row->array_index), &index) ||
	    (double)index < row->least_index || index > UINT32_MAX)
		return;
	job->array_index = (double)index;
	job->array_id = copy(first_set(environment, row->array_id));
	drop_index(job->array_id);
}

void batch_job_free(struct batch_job *job)
{
	free(job->id);
	free(job->step);
	free(job->name);
	free(job->array_id);
}

struct request request_unknown(void)
{
	return (struct request){ UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED,
				 UNMEASURED, UNMEASURED, false };
}

/* No node has an exbibyte, and reports turn sizes into integers. */
static double likely_size(double bytes)
{
	return bytes < (double)(GIB * GIB) ? bytes : UNMEASURED;
}

struct allocation scheduler_allocation(enum scheduler scheduler, const struct buf *environment,
				       const struct rank_place *place)
{
	struct allocation result = { request_unknown(),
				     { UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED } };
	struct request *request = &result.request;

	if (scheduler == SCHEDULER_NONE)
		return result;
	request->nodes = request->tasks = 1;
	schedulers[scheduler].read(&result, environment, place);
	/* Only Slurm divides a node's part among tasks. */
	if (scheduler != SCHEDULER_SLURM) {
		result.grant.memory_bytes = request->memory_bytes;
		result.grant.cpus = request->cpus;
	}
	/* Several ranks then share a task's cores, as under torchrun. */
	if (request->tasks < place->size) {
		request->tasks = place->size;
		request->cpus_per_task = UNMEASURED;
	}
	request->memory_bytes = likely_size(request->memory_bytes);
	result.grant.memory_bytes = likely_size(result.grant.memory_bytes);
	return result;
}

bool batch_job_owns_cgroup(const struct batch_job *job, const char *path)
{
	size_t len = job->id ? strspn(job->id, "0123456789") : 0;

	/* Since Slurm 26.05, the path has another kind of id. */
	if (job->scheduler == SCHEDULER_SLURM)
		return strstr(path, "/job_") || strstr(path, "slurmstepd.scope/");
	for (const char *at = path; len > 0 && *at; at++)
		if (strchr("/._-", at[0]) && strncmp(at + 1, job->id, len) == 0 &&
		    !isalnum((unsigned char)at[1 + len]))
			return true;
	return false;
}
