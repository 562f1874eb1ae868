#include "config.h"

#include "cli/measure/repeat.h"

#include "base/clock.h"
#include "base/units.h"
#include "cli/measure/live.h"
#include "cli/measure/series_builder.h"
#include "cli/measure/series_inputs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A program's own reading, of /proc for one, differs by less than this from run to run. */
#define NOTABLE_INPUT 1024

struct progress {
	const struct repeat *repeat;
	struct series_builder builder;
	struct live live;
	int64_t began;
	struct series_inputs inputs;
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

/* It must not use up the command's input. */
static int prepare(const struct repeat *repeat, struct error *err)
{
	const char *const argv[] = { "/bin/sh", "-c", repeat->options->prepare, NULL };
	const int streams[] = { open("/dev/null", O_RDONLY | O_CLOEXEC), -1, -1 };
	int result =
		run_unmeasured("--prepare", (char *const *)argv, streams, repeat->signals, err);

	if (streams[STDIN_FILENO] >= 0)
		close(streams[STDIN_FILENO]);
	if (result == 0 && signals_stop_so_far(repeat->signals))
		return error_set(err, 0, "the command of --prepare was interrupted");
	return result;
}

static int run_once(const struct repeat *repeat, struct record *record, struct error *err)
{
	const struct timemory_config *config = &repeat->options->out.style.timemory;

	if (repeat->options->prepare && prepare(repeat, err) < 0)
		return -1;
	if (config->use_shell && !repeat->options->plan.attach)
		record->shell = strdup(config->shell);
	if (run(&repeat->options->plan, repeat->signals, repeat->observer, record, err) < 0)
		return -1;
	explain_unrequested(record, repeat->options);
	return 0;
}

static void show_progress(struct progress *progress, const struct record *last)
{
	const struct series *series = &progress->builder.series;
	int runs = progress->builder.done - series->warmups, left = series->planned - runs;
	double mean_s = to_seconds(clock_now() - progress->began) / progress->builder.done;
	struct buf line = { 0 };

	if (runs > 0)
		buf_printf(&line, "timem: run %d of %d", runs, series->planned);
	else
		buf_printf(&line, "timem: warm-up %d of %d", progress->builder.done,
			   series->warmups);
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
	const struct series *series = &progress->builder.series;
	bool may_go_on = !repeat->editor.edit || repeat->editor.edit(repeat->editor.context, run);

	return series_builder_add(&progress->builder, run, repeat->signals, may_go_on) &&
	       series->counted < (size_t)series->planned;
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
			if (!(progress->builder.series.stopped_by =
				      signals_stop_so_far(repeat->signals)))
				progress->builder.failure = *err;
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

int repeat_run(const struct repeat *repeat, struct record *record, struct error *err)
{
	const struct options *options = repeat->options;

	if (!options->out.is_series)
		return run_once(repeat, record, err);
	struct record_spool spool;
	struct progress progress = {
		.repeat = repeat,
		.builder = { { .planned = MAX(options->repeats, 1), .warmups = options->warmups },
			     &spool,
			     .ignores_failure = options->given[OPTION_IGNORE_FAILURE] },
		.began = clock_now(),
	};
	live_init(&progress.live);
	record_spool_open(&spool);
	int result = run_series(&progress, record, err);
	live_clear(&progress.live);
	record_spool_drain(&spool);
	if (result == 0) {
		series_builder_conclude(&progress.builder, record);
		series_inputs_warn(&progress.inputs, record);
	}
	free(progress.inputs.list);
	return result;
}
