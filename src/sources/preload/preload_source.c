/* --preload: threads, regions and the heap, as the helper sees them from inside the job. */
#include "config.h"

#include "base/segment.h"
#include "sources/preload/collect.h"
#include "sources/preload/kernels.h"
#include "sources/preload/launch.h"
#include "sources/preload/planner.h"
#include "sources/preload/unloaded.h"
#include "sources/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

struct preload_state {
	struct preload_shm *shm;
	struct kernels_shm *kernels; /* or NULL */
	bool has_spans;
	struct launch launch;
	struct planner planner;
	const char *why_not_loadable;
	struct counts counts;
	struct thread_monitor monitor;
	struct unloaded unloaded;
	struct gpu_share gpu_share;
	const struct gpu_monitor *gpus; /* or NULL */
};

static int list_components(struct preload_shm *shm, const struct plan *plan, struct error *err)
{
	for (size_t i = 0; i < plan->component_count; i++) {
		const char *path = plan->components[i];
		/* Absolute, since descendants change their directories. */
		if (!realpath(path, shm->components[i].path) || access(path, R_OK) < 0)
			return error_set(err, errno, "--preload: %s", path);
	}
	shm->component_count = plan->component_count;
	return 0;
}

static void preload_close(void *opaque, struct job *job)
{
	struct preload_state *state = opaque;

	job->environment = NULL;
	if (state->shm)
		shmdt(state->shm);
	if (state->kernels)
		shmdt(state->kernels);
	planner_stop(&state->planner);
	launch_free(&state->launch);
	thread_monitor_free(&state->monitor);
	free(state->gpu_share.nodes);
}

static enum source_opening prepare(struct preload_state *state, struct job *job, struct error *err)
{
	uint64_t token = segment_new_token();
	struct stat namespace = { 0 };
	char address[48];
	bool loader_complains;
	int id;

	struct preload_shm *shm =
		job->plan->for_trace ? segment_create(SHM_SIZE_WITH_SPANS, &id) : NULL;
	state->has_spans = shm != NULL;
	state->shm = shm = shm ? shm : segment_create(sizeof(*shm), &id);
	if (!shm) {
		error_set(err, errno, "cannot make shared memory");
		return SOURCE_IDLE;
	}
	if (list_components(shm, job->plan, err) < 0)
		return SOURCE_REFUSES;
	if (job_has_proc(job))
		stat("/proc/self/ns/pid", &namespace);
	shm->version = SHM_VERSION;
	shm->token = token;
	shm->modules = job->plan->modules;
	shm->calls_read_all = plan_reads_all_in_calls(job->plan);
	shm->starts_paused = job->plan->starts_paused;
	shm->pid_namespace = namespace.st_ino;
	/* Node 0 is the root, and a name at 0 marks a node that is not whole. */
	shm->node_count = shm->frame_count = shm->name_bytes = 1;

	if (job->plan->modules >> MODULE_KERNELS & 1)
		state->kernels = kernels_create(job, token, &state->launch.settings);
	planner_start(&state->planner, job, &shm->planner);
	state->launch.with_patches = shm->planner.has_patterns;
	snprintf(address, sizeof(address), SEGMENT_ADDRESS_FORMAT, id, token);
	if (launch_prepare(&state->launch, job->plan->modules, address, err) < 0)
		return SOURCE_IDLE;
	/* Descendants of a static or privileged command may still take the helper. */
	state->why_not_loadable =
		launch_why_not_loadable(&state->launch, job->plan->argv[0], &loader_complains);
	if (!loader_complains)
		job->environment = state->launch.environment;
	return SOURCE_READY;
}

static enum source_opening preload_open(void *state, struct job *job, struct error *err)
{
	enum source_opening opening = prepare(state, job, err);

	job->record->preload.asked = true;
	job->record->preload.modules = job->plan->modules;
	if (opening == SOURCE_IDLE)
		record_warn(job->record, "helper", REASON_HELPER_NOT_LOADED, "never loaded: %s",
			    err->text);
	if (opening != SOURCE_READY)
		preload_close(state, job);
	return opening;
}

static void preload_before_start(void *opaque, struct job *job)
{
	struct preload_state *state = opaque;

	state->counts.source = job_source_state(job, &counters_source);
	state->gpus = job_source_state(job, &gpu_source);
	state->shm->keeps_occupancy = state->gpus != NULL;
	counts_plan(&state->counts, job, state->shm);
}

static void share_gpus(struct preload_state *state, int64_t now)
{
	if (!state->gpus)
		return;
	struct gpu_snapshot snapshot = gpu_monitor_snapshot(state->gpus);
	gpu_share_update(&state->gpu_share, state->shm, &state->monitor, &snapshot, now);
}

static void preload_started(void *state, struct job *job)
{
	share_gpus(state, job->start);
}

static void preload_sample(void *opaque, struct job *job, struct sample *sample)
{
	struct preload_state *state = opaque;

	sample->several |= thread_monitor_sample(&state->monitor, state->shm, 0);
	unloaded_update(&state->unloaded, state->shm, tree_source_tree(job), job->command);
	share_gpus(state, clock_now());
	sample->needs_dense_samples |= state->gpus != NULL;
}

static void preload_before_reap(void *opaque, struct job *job UNUSED, pid_t pid)
{
	struct preload_state *state = opaque;

	thread_monitor_sample(&state->monitor, state->shm, pid);
}

static void preload_finish(void *opaque, struct job *job)
{
	struct preload_state *state = opaque;
	struct collector collector = { job,
				       state->shm,
				       &state->counts,
				       &state->monitor,
				       &state->gpu_share,
				       state->has_spans };
	struct record *record = job->record;

	record->preload.loaded = state->shm->loads > 0;
	if (state->why_not_loadable)
		record_warn(record, "helper", REASON_HELPER_NOT_LOADED, "%s: the command %s",
			    record->preload.loaded ? "loaded only into descendants"
						   : "never loaded",
			    state->why_not_loadable);
	else if (!record->preload.loaded)
		record_warn(record, "helper", REASON_HELPER_NOT_LOADED,
			    "never loaded: no program of the job took it");
	if (state->why_not_loadable && job->plan->pattern_count > 0)
		record_warn(record, "functions", REASON_NOT_PATCHED,
			    "the command cannot be patched, since it %s; use --profile",
			    state->why_not_loadable);
	if (!record->preload.loaded)
		return;
	unloaded_update(&state->unloaded, state->shm, tree_source_tree(job), job->command);
	if (!state->why_not_loadable)
		unloaded_note(&state->unloaded, record);
	thread_monitor_sample(&state->monitor, state->shm, 0);
	share_gpus(state, MAX(job->end, state->gpu_share.last_update + 1));
	uint32_t *region_ids = collect_regions(&collector);
	if (state->kernels)
		kernels_collect(job, state->kernels, region_ids);
	free(region_ids);
	collect_job_data(&collector);
	planner_finish(&state->planner, job, &state->shm->planner);
	if (record->preload.regions.count == 0 && job->plan->modules == 0 &&
	    job->plan->pattern_count == 0 && !record_find_note(record, "regions"))
		record_warn(
			record, "regions", REASON_NOTHING_SEEN,
			"none were marked; see timem.h, or name a module, as in --preload=threads");
}

const struct source preload_source = {
	.name = "helper",
	.serves = NEED_HELPER,
	.state_size = sizeof(struct preload_state),
	.open = preload_open,
	.before_start = preload_before_start,
	.started = preload_started,
	.sample = preload_sample,
	.before_reap = preload_before_reap,
	.finish = preload_finish,
	.close = preload_close,
};
