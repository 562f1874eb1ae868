/* The running processes: their memory and number, and the use that no wait will report. */
#include "config.h"

#include "base/clock.h"
#include "source/sources.h"
#include "tree/verdict.h"

#include <stdlib.h>
#include <unistd.h>

/* Survivors may keep forking, so the last scans need not settle. */
#define MOST_FINAL_SCANS 4
/* A process in mid-exit is no survivor, and its exact figures are moments away. */
#define PATIENCE_FOR_EXITS (200 * MILLISECOND)
#define NAP_US 500
#define BRIEFEST_RUN (5 * MILLISECOND)

struct tree_state {
	struct survey survey;
	struct task_clock task_clock;
	struct process *reaping;
	struct process stranger; /* one that is being reaped, and that no scan had found */
	uint64_t last_level;
};

static enum source_opening tree_open(void *opaque, struct job *job, struct error *err)
{
	struct tree_state *state = opaque;
	const struct plan *plan = job->plan;

	(void)err;
	job->tree_is_sampled = plan->needs & NEED_TREE && plan->sampling && job_has_proc(job);
	state->task_clock.fd = -1;
	survey_init(&state->survey, job);
	return SOURCE_READY;
}

static void tree_before_start(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;

	if (job->tree_is_sampled && !job->plan->attach)
		task_clock_open(&state->task_clock);
}

static void tree_started(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;

	if (!job->tree_is_sampled)
		return;
	survey_begin(&state->survey, job);
	const struct process *root = tree_find(&state->survey.tree, job->command);
	if (!root || !root->hides_io)
		return;
	for (enum metric io = METRIC_READ; io <= METRIC_DISK_WRITTEN; io++) {
		job->record->metrics[io] = UNMEASURED;
		record_note(job->record, metric_info[io].name,
			    "the process does not let its I/O be read");
	}
}

/* The record's metrics, with the ledger's totals in place of those of the reaped alone. */
static void current_totals(const struct survey *survey, const struct job *job, double *metrics)
{
	for (int id = 0; id < METRIC_COUNT; id++) {
		double reaped = job->record->metrics[id];
		metrics[id] = ledger_sums(id) && measured(reaped) ? survey->ledger.highest.of[id]
								  : reaped;
	}
}

static void note_peaks(const struct survey *survey, struct record *record, uint64_t level)
{
	record_observe(record, METRIC_PEAK_MEMORY, (double)level);
	record_observe(record, METRIC_PEAK_PROCESSES, (double)MAX(survey->processes, 1));
	record_observe(record, METRIC_PEAK_THREADS, (double)MAX(survey->threads, 1));
}

static void show_levels(const struct survey *survey, struct row *row, uint64_t level)
{
	row->value[COLUMN_MEMORY] = (double)level;
	row->value[COLUMN_VIRTUAL] = (double)survey->memory.virtual_size;
	row->value[COLUMN_PROCESSES] = (double)survey->processes;
	row->value[COLUMN_THREADS] = (double)survey->threads;
}

static void tree_sample(void *opaque, struct job *job, struct sample *sample)
{
	struct tree_state *state = opaque;
	struct survey *survey = &state->survey;
	int64_t spent_before = survey->spent_on_recounts;
	double metrics[METRIC_COUNT];

	if (!job->tree_is_sampled)
		return;
	if (clock_now() - job->start > BRIEFEST_RUN)
		task_clock_mark(&state->task_clock);
	uint64_t level = survey_sample(survey, job);
	note_peaks(survey, job->record, level);
	show_levels(survey, &sample->row, level);
	current_totals(survey, job, metrics);
	row_set_totals(&sample->row, metrics);
	sample->several |= survey->several;
	sample->stirred = survey->stirred;
	sample->own_budget_ns += survey->spent_on_recounts - spent_before;
}

static bool tree_has_news(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;
	return job->tree_is_sampled && tree_glance(&state->survey.tree);
}

static void tree_before_reap(void *opaque, struct job *job, pid_t pid)
{
	struct tree_state *state = opaque;
	struct process *process = tree_find(&state->survey.tree, pid);

	if (!process || process->presence == PROCESS_GONE || process->reaped) {
		state->stranger = (struct process){ .pid = pid };
		process = job->tree_is_sampled ? &state->stranger : NULL;
	}
	if (process)
		tree_read_zombie(&state->survey.tree, process, clock_now());
	state->reaping = process;
}

static void tree_after_reap(void *opaque, struct job *job, pid_t pid, const struct rusage *usage)
{
	struct tree_state *state = opaque;
	struct process *process = state->reaping;

	if (!process)
		return;
	state->survey.several |= pid != job->command;
	/* The kernel's figure covers its children, so it is its own only if it had none. */
	if (process->stat.children.minor_faults == 0 && !process->has_changed_program)
		process->holding.largest =
			MAX(process->holding.largest, (uint64_t)usage->ru_maxrss * KIB);
	if (process == &state->stranger) {
		ledger_add_ended(&state->survey.ledger, process);
		survey_retire(job, process);
		free(process->threads);
	}
}

/* Its descriptors may be closed already, which is often what let the command end. */
static bool has_exiting_process(const struct tree *tree)
{
	const struct process *process;

	tree_for_each(tree, process)
		if (process_is_running(process) && process->stat.exiting &&
		    process->stat.threads == 1)
			return true;
	return false;
}

/* Survivors are neither awaited nor killed, but what they have used so far counts. */
static bool scan_remains(struct survey *survey, struct job *job)
{
	int64_t deadline = clock_now() + PATIENCE_FOR_EXITS;

	for (int round = 0;; round++) {
		bool may_survive = job->plan->attach || job_reap(job);
		if (!may_survive && survey->tree.count == 0)
			return round > 0;
		if (!job_has_proc(job)) {
			record_note(job->record, "survivors",
				    "any that there are cannot be counted without /proc");
			return false;
		}
		survey->tree.is_extinct = !may_survive;
		survey_scan(survey, job);
		if (may_survive && has_exiting_process(&survey->tree) && clock_now() < deadline)
			usleep(NAP_US);
		else if (!may_survive || !survey->tree.changed || round >= MOST_FINAL_SCANS)
			return true;
	}
}

static void finish_peaks(struct tree_state *state, struct record *record)
{
	const struct survey *survey = &state->survey;
	uint64_t largest = record_whole(record, METRIC_MAX_RSS, 1);

	state->last_level = MAX(survey->memory.steady, survey->memory.spike);
	/* A lone process's peak that no sample saw can only have come after the last one. */
	if (!survey->several && largest > survey->peak && survey_differs(survey->peak, largest))
		state->last_level = largest;
	note_peaks(survey, record, MAX(state->last_level, largest));
	if (survey->saw_running)
		record_observe(record, METRIC_PEAK_VIRTUAL, (double)survey->virtual_peak);
}

static void tree_finish(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;
	struct survey *survey = &state->survey;
	struct record *record = job->record;
	const struct process *process;

	if (scan_remains(survey, job)) {
		current_totals(survey, job, record->metrics);
		record_observe(record, METRIC_MAX_RSS, (double)survey->memory.largest);
	}
	tree_for_each(&survey->tree, process)
		if (process->presence != PROCESS_GONE)
			survey_retire(job, process);
	costs_sort(&record->costs);
	if (job->tree_is_sampled)
		finish_peaks(state, record);
	verdict_record(survey, job, &state->task_clock);
	record_derive(record);
	if (!job->tree_is_sampled && job->plan->needs & NEED_TREE)
		record_explain(record, NEED_TREE,
			       job->plan->sampling ? "needs the /proc of this pid namespace"
						   : "sampling is turned off");
}

static void tree_last_sample(void *opaque, struct job *job, struct sample *sample)
{
	const struct tree_state *state = opaque;

	if (job->tree_is_sampled)
		show_levels(&state->survey, &sample->row, state->last_level);
}

static void tree_close(void *opaque, struct job *job)
{
	struct tree_state *state = opaque;

	(void)job;
	if (state->task_clock.fd >= 0)
		close(state->task_clock.fd);
	tree_free(&state->survey.tree);
}

const struct source tree_source = {
	.name = "tree",
	.serves = NEED_USAGE | NEED_TREE,
	.state_size = sizeof(struct tree_state),
	.open = tree_open,
	.before_start = tree_before_start,
	.started = tree_started,
	.sample = tree_sample,
	.glance = tree_has_news,
	.before_reap = tree_before_reap,
	.after_reap = tree_after_reap,
	.finish = tree_finish,
	.last_sample = tree_last_sample,
	.close = tree_close,
};
