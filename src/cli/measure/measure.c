#include "config.h"

#include "cli/measure/measure.h"

#include "cli/measure/outputs.h"
#include "cli/measure/program.h"
#include "record/round.h"

/*
 * bash goes on with a loop after a command that exits with 130, and stops after one that dies of
 * SIGINT. GNU time always exits; its layouts keep to that unless timem was interrupted too.
 */
static bool dies_of_interrupt(const struct request *request, const struct signals *signals,
			      const struct record *record)
{
	const struct exit_info *exit_info = &record->exit;

	if (record->series.stopped_by == SIGINT)
		return true;
	if (exit_info->timed_out || (exit_info->signal != SIGINT && !exit_info->still_running))
		return false;
	return signals->interrupted ||
	       (request->layout != LAYOUT_GNU && exit_info->signal == SIGINT);
}

static int run_and_report(struct outputs *outputs, struct run_editor editor, int *fatal_signal)
{
	const struct options *options = outputs->options;
	struct run_observer observer = outputs_observer(outputs);
	struct signals signals;
	struct repeat repeat = { options, &signals, &observer, editor };
	struct record record;
	struct error err;
	int status;

	record_init(&record);
	record.command = outputs->request->command;
	/* After the outputs are open: the open of a FIFO can block, and Ctrl-C must end that. */
	signals_take(&signals);
	if (repeat_run(&repeat, &record, &err) < 0) {
		status = program_refuse(options, &err, false);
	} else {
		record_round(&record);
		budgets_judge(&options->budgets, &record);
		outputs_finish(outputs, &record);
		status = record.exit.status;
		if (dies_of_interrupt(outputs->request, &signals, &record))
			*fatal_signal = SIGINT;
	}
	record_free(&record);
	return status;
}

int measure_and_report(const struct options *options, const struct request *request,
		       struct run_editor editor, int *fatal_signal)
{
	struct outputs outputs;
	struct error err;
	int status = outputs_open(&outputs, options, request, &err) < 0
			     ? program_refuse(options, &err, false)
			     : run_and_report(&outputs, editor, fatal_signal);

	outputs_close(&outputs);
	return status;
}
