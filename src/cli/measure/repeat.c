#include "config.h"

#include "cli/measure/repeat.h"

#include "base/clock.h"
#include "base/units.h"
#include "cli/measure/live.h"
#include "cli/measure/record_spool.h"
#include "cli/measure/series_inputs.h"

#include <stdlib.h>
#include <unistd.h>

/* A program's own reading, of /proc for one, differs by less than this from run to run. */
#define NOTABLE_INPUT 1024

struct progress {
	const struct repeat *repeat;
	struct series series; /* its runs are in the spool */
	struct record_spool spool;
	struct live live;
	int64_t began;
	int done; /* warm-ups included */
	struct series_inputs inputs;
	struct error failure; /* of timem's own, which has ended the series */
};

void explain_unrequested(struct record *record, const struct options *options)
{
	if (!(options->plan.needs & NEED_NETWORK))
		record_explain(record, NEED_NETWORK, REASON_NOT_REQUESTED,
			       "measured only with --network-stats");
	if (!options->plan.by_process)
		record_explain(record, NEED_EVERY_PROCESS, REASON_NOT_REQUESTED,
			       "counted only with --processes");
	if (options->given[OPTION_DISABLE_GPU])
		record_explain(record, NEED_GPU, REASON_TURNED_OFF, "turned off by --disable-gpu");
	for (size_t i = 0; !options->counters && i < options->plan.event_count; i++)
		record_warn(record, options->plan.events[i], REASON_TURNED_OFF,
			    "counters are turned off by --disable-papi");
	record_explain(record, ~0U, REASON_NOT_REQUESTED, "not measured");
}

static int run_once(const struct repeat *repeat, struct record *record, struct error *err)
{
	const struct timemory_config *config = &repeat->options->out.style.timemory;

	if (config->use_shell && !repeat->options->plan.attach)
		record->shell = strdup(config->shell);
	if (run(&repeat->options->plan, repeat->signals, repeat->observer, record, err) < 0)
		return -1;
	explain_unrequested(record, repeat->options);
	return 0;
}

static void show_progress(struct progress *progress, const struct record *last)
{
	const struct series *series = &progress->series;
	int runs = progress->done - series->warmups, left = series->planned - runs;
	double mean_s = to_seconds(clock_now() - progress->began) / progress->done;
	struct buf line = { 0 };

	if (runs > 0)
		buf_printf(&line, "timem: run %d of %d", runs, series->planned);
	else
		buf_printf(&line, "timem: warm-up %d of %d", progress->done, series->warmups);
	buf_printf(&line, " took %s; about %s to go",
		   units_seconds(last->metrics[METRIC_WALL]).text,
		   units_seconds(mean_s * left).text);
	/* The next run's output would be mixed up with a line that is left in place. */
	bool prints = !(last->metrics[METRIC_WRITTEN] == 0) && isatty(STDOUT_FILENO);
	live_say(&progress->live, &line, !prints);
	buf_free(&line);
}

/* Returns true if there is to be another. */
static bool keep_run(struct progress *progress, struct record *run)
{
	const struct repeat *repeat = progress->repeat;
	struct series *series = &progress->series;
	bool may_go_on = !repeat->editor.edit || repeat->editor.edit(repeat->editor.context, run);
	bool is_warmup = ++progress->done <= series->warmups;

	/* A command that catches Ctrl-C and exits with 0 has been cut short all the same. */
	series->stopped_by = repeat->signals->asked_to_stop ? repeat->signals->asked_to_stop
							    : signals_pending_stop();
	bool is_good = run->exit.status == 0 && !series->stopped_by;
	if (is_warmup && is_good && may_go_on)
		return true;
	if (is_warmup)
		series->warmups = progress->done - 1;
	if (!record_spool_add(&progress->spool, run))
		return error_set(&progress->failure, 0, "there is no memory for more runs") == 0;
	series->counted += is_good;
	if (!may_go_on)
		series->planned = (int)progress->spool.count;
	return is_good && series->counted < (size_t)series->planned;
}

/* Leaves the latest run in `record`. */
static int run_series(struct progress *progress, struct record *record, struct error *err)
{
	const struct repeat *repeat = progress->repeat;
	char *const *command = record->command;

	series_inputs_find(&progress->inputs);
	if (run_once(repeat, record, err) < 0)
		return -1;
	double first_read = record->metrics[METRIC_READ];
	while (keep_run(progress, record)) {
		struct record next;
		if (progress->live.on_terminal && !repeat->options->given[OPTION_QUIET])
			show_progress(progress, record);
		series_inputs_rewind(&progress->inputs);
		record_init(&next);
		next.command = command;
		if (run_once(repeat, &next, err) < 0) {
			progress->failure = *err;
			record_free(&next);
			break;
		}
		record_free(record);
		*record = next;
		series_inputs_judge(&progress->inputs,
				    next.metrics[METRIC_READ] < first_read - NOTABLE_INPUT);
	}
	return 0;
}

static void conclude(struct progress *progress, struct record *record)
{
	struct series *series = &progress->series;

	/* Once all the runs are made their status stands, whatever becomes of their figures. */
	bool is_cut_short = progress->failure.text[0] != '\0';

	if (series->count < progress->spool.count)
		error_set(&progress->failure, 0, "%zu of %zu runs could not be kept",
			  progress->spool.count - series->count, progress->spool.count);
	series->counted = MIN(series->counted, series->count);
	record->series = *series;
	series_conclude(record);
	series_inputs_warn(&progress->inputs, record);
	if (progress->failure.text[0])
		record_warn(record, SERIES_NOTE, REASON_FAILED, "%s", progress->failure.text);
	if (is_cut_short && record->exit.status == 0)
		record->exit.status = STATUS_OWN_FAILURE;
}

int repeat_run(const struct repeat *repeat, struct record *record, struct error *err)
{
	const struct options *options = repeat->options;

	if (!options->out.is_series)
		return run_once(repeat, record, err);
	struct progress progress = {
		.repeat = repeat,
		.series = { .planned = MAX(options->repeats, 1), .warmups = options->warmups },
		.began = clock_now(),
	};
	live_init(&progress.live);
	record_spool_open(&progress.spool);
	int result = run_series(&progress, record, err);
	live_clear(&progress.live);
	record_spool_drain(&progress.spool, &progress.series);
	if (result == 0)
		conclude(&progress, record);
	free(progress.inputs.list);
	return result;
}
