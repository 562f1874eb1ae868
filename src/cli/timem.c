/* timem: run a command, and report what it and all its descendants used. */
#include "config.h"

#include "base/file.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/message.h"
#include "cli/outputs.h"
#include "run/spawn.h"

#include <errno.h>
#include <unistd.h>

static int refuse(const struct options *options, const struct error *err, bool with_hint)
{
	struct buf text = { 0 };

	message_add(&text, options, "%s", err->text);
	if (with_hint)
		buf_printf(&text, "Try '%s --help' for more information.\n", options->program);
	message_flush(&text);
	return STATUS_OWN_FAILURE;
}

static int print_about(const struct options *options)
{
	struct buf text = { 0 };
	struct error err;

	if (options->action == ACTION_HELP)
		help_usage(&text, options->program);
	else
		help_version(&text);
	int result = file_write(STDOUT_FILENO, text.data, text.len);
	error_set(&err, errno, "cannot write standard output");
	buf_free(&text);
	return result < 0 ? refuse(options, &err, false) : 0;
}

/*
 * bash goes on with a loop after a command that exits with 130, and stops after one that dies of
 * SIGINT. GNU time always exits; its layouts keep to that unless timem was interrupted too.
 */
static bool dies_of_interrupt(const struct request *request, const struct signals *signals,
			      const struct ending *ending)
{
	if (ending->timed_out || (ending->signal != SIGINT && !ending->still_running))
		return false;
	return signals->interrupted || (request->layout != LAYOUT_GNU && ending->signal == SIGINT);
}

static void explain_unasked(struct record *record, const struct options *options)
{
	if (!(options->plan.needs & NEED_NETWORK))
		record_explain(record, NEED_NETWORK, "measured only with --network-stats");
	if (options->given[OPTION_DISABLE_GPU])
		record_explain(record, NEED_GPU, "turned off by --disable-gpu");
	for (size_t i = 0; !options->counters && i < options->plan.event_count; i++)
		record_warn(record, options->plan.events[i],
			    "counters are turned off by --disable-papi");
	record_explain(record, ~0U, "not measured");
}

static int run_and_report(const struct options *options, const struct request *request,
			  struct outputs *outputs, bool *interrupted)
{
	struct run_observer observer = outputs_observer(outputs);
	struct signals signals;
	struct record record;
	struct error err;
	int status;

	record_init(&record);
	record.command = request->command;
	/* After the outputs are open: the open of a FIFO can block, and Ctrl-C must end that. */
	signals_take(&signals);
	if (run(&options->plan, &signals, &observer, &record, &err) < 0) {
		status = refuse(options, &err, false);
	} else {
		explain_unasked(&record, options);
		outputs_finish(outputs, &record);
		status = record.ending.status;
		*interrupted = dies_of_interrupt(request, &signals, &record.ending);
	}
	record_free(&record);
	return status;
}

static int carry_out(struct options *options, bool *interrupted)
{
	struct outputs outputs = { 0 };
	struct request request;
	struct error err;
	int status;

	if (request_make(&request, options, &err) < 0)
		status = refuse(options, &err, true);
	else if (outputs_open(&outputs, options, &request, &err) < 0)
		status = refuse(options, &err, false);
	else
		status = run_and_report(options, &request, &outputs, interrupted);
	outputs_close(&outputs);
	request_free(&request);
	return status;
}

int main(int argc, char **argv)
{
	struct options options;
	struct error err;
	bool interrupted = false;
	int status;

	spawn_guard_standard_descriptors();
	options_init(&options, argc > 0 ? argv[0] : PACKAGE);
	if (arguments_parse(&options, argv + (argc > 0), &err) < 0)
		status = refuse(&options, &err, true);
	else if (options.action != ACTION_RUN)
		status = print_about(&options);
	else if (!options.as_time && options_apply_variables(&options, &err) < 0)
		status = refuse(&options, &err, false);
	else
		status = carry_out(&options, &interrupted);
	options_free(&options);
	if (interrupted)
		signals_die_of(SIGINT);
	return status;
}
