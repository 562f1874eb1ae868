#include "config.h"

#include "cli/measure/measure.h"

#include "base/message.h"
#include "cli/blocking.h"
#include "cli/measure/outputs.h"
#include "cli/measure/placeholders.h"
#include "cli/program.h"

static void add_usage(struct buf *out, bool for_mpi)
{
	const char *program = message_program;

	if (for_mpi)
		buf_printf(out,
			   "Usage: mpirun|srun ... %s [OPTION...] [--] COMMAND [ARG...]\n"
			   "       %s [OPTION...] --merge DIR\n"
			   "Run COMMAND as each rank, then report once on stderr what all the "
			   "ranks used.\n",
			   program, program);
	else
		buf_printf(out,
			   "Usage: %s [OPTION...] [--] COMMAND [ARG...]\n"
			   "       %s [OPTION...] --pid PID\n"
			   "Run COMMAND, then report on stderr what it and all its descendants "
			   "used.\n",
			   program, program);
	options_help(out, &option_table, for_mpi ? OPTION_NOT_OF_MPI : OPTION_OF_MPI);
	buf_puts(out,
		 "\nThe exit status is the command's, or 128+N after signal N; 123 over a budget;\n"
		 "124 after a timeout; 125 if timem fails; 126 if the command cannot be run;\n"
		 "127 if it is not found.\n");
	buf_printf(out, "See 'man %s' for the rest.\n", for_mpi ? "timem-mpi" : "timem");
}

static int print_about(const struct options *options)
{
	struct buf text = { 0 };

	if (options->given[OPTION_HELP])
		add_usage(&text, options->for_mpi);
	else /* Scripts look for "GNU", "GNU time" or "GNU Time" before they use GNU's options. */
		buf_printf(&text,
			   "%s\nTakes the options and formats of GNU Time 1.10, but is no part of "
			   "GNU.\n",
			   /* GNU time's first line ends in its version. */
			   options->as_time ? PACKAGE " (compatible with GNU time) " PACKAGE_VERSION
					    : PACKAGE_STRING " (compatible with GNU time)");
	return program_print(&text);
}

int measure_prepare(struct options *options, char **argv, bool for_mpi)
{
	struct error err;

	program_begin(argv[0] ? argv[0] : for_mpi ? "timem-mpi" : PACKAGE);
	options_init(options, message_program, for_mpi);
	blocking_is_asked_to_stop = signals_want_end;
	message_is_raw = options->as_time;
	if (options_read_arguments(options, argv + (argv[0] != NULL), &err) < 0)
		return program_fail(&err, true);
	if (options_only_print(options))
		return print_about(options);
	if (!options->as_time && options_apply_variables(options, &err) < 0)
		return program_fail(&err, false);
	if (options_make_plans(options, &err) < 0)
		return program_fail(&err, true);
	for (int kind = 0; kind < OUTPUT_TEXT; kind++)
		if (options->out.files[kind])
			placeholders_warn_of_unknown(options->out.files[kind]);
	if (options->out.files[OUTPUT_TEXT] && options->output_file &&
	    options->out.style.layout == LAYOUT_OWN)
		placeholders_warn_of_unknown(options->output_file);
	return -1;
}

/*
 * bash goes on with a loop after a command that exits with 130, and stops after one that dies of
 * SIGINT. GNU time always exits; its layouts keep to that unless timem was interrupted too.
 */
static bool dies_of_interrupt(const struct options *options, const struct signals *signals,
			      const struct record *record)
{
	const struct exit_info *exit_info = &record->exit;

	if (record->series.stopped_by == SIGINT)
		return true;
	if (exit_info->timed_out || (exit_info->signal != SIGINT && !exit_info->still_running))
		return false;
	return signals->interrupted ||
	       (options->out.style.layout != LAYOUT_GNU && exit_info->signal == SIGINT);
}

static int run_and_report(const struct options *options, struct outputs *outputs,
			  struct run_editor editor, int *fatal_signal)
{
	struct run_observer observer = outputs_observer(outputs);
	struct signals signals;
	struct repeat repeat = { options, &signals, &observer, editor };
	struct record record;
	struct error err;
	int status;

	record_init(&record);
	record.command = options->out.command;
	/* After the outputs are open: the open of a FIFO can block, and Ctrl-C must end that. */
	signals_take(&signals);
	if (repeat_run(&repeat, &record, &err) < 0) {
		status = program_fail(&err, false);
		*fatal_signal = signals.interrupted ? SIGINT : 0;
	} else {
		record_round(&record);
		budgets_judge(&options->budgets, &record);
		outputs_finish(outputs, &record);
		status = record.exit.status;
		if (dies_of_interrupt(options, &signals, &record))
			*fatal_signal = SIGINT;
	}
	record_free(&record);
	return status;
}

int measure_and_report(const struct options *options, struct run_editor editor, int *fatal_signal)
{
	struct outputs outputs;
	struct error err;
	int status = outputs_open(&outputs, &options->out, &err) < 0
			     ? program_fail(&err, false)
			     : run_and_report(options, &outputs, editor, fatal_signal);

	outputs_close(&outputs);
	return status;
}
