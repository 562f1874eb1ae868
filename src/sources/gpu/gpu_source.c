/* The job's GPUs. timem-probe reads them on its own clock, so only the timeline needs samples. */
#include "config.h"

#include "sources/gpu/figures.h"
#include "sources/gpu/gpu_monitor.h"
#include "sources/sources.h"

/* If the record has no GPU, the GPU metrics get the note that says why. */
static void explain_metrics(struct record *record)
{
	const struct note *note = record_find_note(record, GPUS_NOTE);

	record_explain(record, NEED_GPU, note ? note->reason : REASON_FAILED,
		       note ? note->text : "no GPU was read");
}

static enum source_opening gpu_open(void *state, struct job *job, struct error *err UNUSED)
{
	struct gpu_monitor *monitor = state;

	monitor->record = job->record;
	monitor->excluded = &job->excluded;
	monitor->attach = job->plan->attach;
	monitor->insistent = job->plan->wait_for_gpu;
	if (gpu_monitor_open(monitor))
		return SOURCE_READY;
	explain_metrics(job->record);
	return SOURCE_IDLE;
}

static void gpu_before_start(void *state, struct job *job UNUSED)
{
	gpu_monitor_begin(state);
}

static void take_levels(struct gpu_monitor *monitor, const struct job *job, struct sample *sample,
			int64_t now)
{
	gpu_monitor_levels(monitor, &sample->row);
	if (job->plan->needs & NEED_TIMELINE)
		gpu_monitor_follow_memory(monitor, to_seconds(now - job->start));
}

static void gpu_sample(void *state, struct job *job, struct sample *sample)
{
	take_levels(state, job, sample, clock_now());
}

static void gpu_last_sample(void *state, struct job *job, struct sample *sample)
{
	take_levels(state, job, sample, job->end);
	gpu_monitor_save_memory(state);
}

static void gpu_finish(void *state, struct job *job)
{
	gpu_monitor_finish(state, job->start, job->end);
	explain_metrics(job->record);
}

static void gpu_close(void *state, struct job *job UNUSED)
{
	gpu_monitor_close(state);
}

const struct source gpu_source = {
	.name = GPUS_NOTE,
	.serves = NEED_GPU,
	.state_size = sizeof(struct gpu_monitor),
	.open = gpu_open,
	.before_start = gpu_before_start,
	.sample = gpu_sample,
	.finish = gpu_finish,
	.last_sample = gpu_last_sample,
	.close = gpu_close,
};
