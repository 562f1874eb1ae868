#include "config.h"

#include "cli/measure/series_builder.h"

#include "output/view/headline.h"
#include "run/run.h"

/* The time of a run that never began, or that timem ended, says nothing about the command. */
static bool counts(const struct series_builder *builder, const struct exit_info *exit_info)
{
	return exit_info->status == 0 ||
	       (builder->ignores_failure && exit_is_commands_failure(exit_info));
}

bool series_builder_add(struct series_builder *builder, const struct record *run,
			const struct signals *signals, bool may_go_on)
{
	struct series *series = &builder->series;
	bool is_warmup = ++builder->done <= series->warmups;

	/* A command that catches Ctrl-C and exits with 0 has been cut short all the same. */
	series->stopped_by = signals_stop_so_far(signals);
	bool is_good = counts(builder, &run->exit) && !series->stopped_by;
	if (is_warmup && is_good && may_go_on)
		return true;
	if (is_warmup)
		series->warmups = builder->done - 1;
	if (!record_spool_add(builder->spool, run, series))
		return error_set(&builder->failure, 0, "there is no memory for more runs") == 0;
	builder->spooled++;
	series->counted += is_good;
	if (!may_go_on)
		series->planned = (int)builder->spooled;
	return is_good && may_go_on;
}

void series_builder_conclude(struct series_builder *builder, struct record *record)
{
	struct series *series = &builder->series;

	/* Once all the runs are made their status stands, whatever becomes of their figures. */
	bool is_cut_short = builder->failure.text[0] != '\0';

	if (series->count < builder->spooled)
		error_set(&builder->failure, 0, "%zu of %zu runs could not be kept",
			  builder->spooled - series->count, builder->spooled);
	series->counted = MIN(series->counted, series->count);
	record->series = *series;
	*series = (struct series){ 0 };
	series_conclude(record);
	if (builder->failure.text[0])
		record_warn(record, SERIES_NOTE, REASON_FAILED, "%s", builder->failure.text);
	if (is_cut_short && record->exit.status == 0)
		record->exit.status = STATUS_OWN_FAILURE;
}

int run_unmeasured(const char *option, char *const *argv, const int *streams,
		   struct signals *signals, struct error *err)
{
	struct plan plan = { .argv = argv, .streams = streams };
	struct buf outcome = { 0 };
	struct record record;

	sigfillset(&plan.forward);
	record_init(&record);
	record.command = argv;
	int result = run(&plan, signals, &(struct run_observer){ 0 }, &record, err);
	if (result == 0 && record.exit.status != 0) {
		run_outcome(&outcome, &record);
		result = error_set(err, 0, "the command of %s failed: %s", option,
				   buf_text(&outcome));
	}
	buf_free(&outcome);
	record_free(&record);
	return result;
}
