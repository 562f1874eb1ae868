/* timem: run a command, and report what it and all its descendants used. */
#include "config.h"

#include "cli/outputs.h"
#include "cli/program.h"
#include "run/spawn.h"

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
		status = program_refuse(options, &err, false);
	} else {
		program_explain_unasked(&record, options);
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
		status = program_refuse(options, &err, true);
	else if (outputs_open(&outputs, options, &request, &err) < 0)
		status = program_refuse(options, &err, false);
	else
		status = run_and_report(options, &request, &outputs, interrupted);
	outputs_close(&outputs);
	request_free(&request);
	return status;
}

int main(int argc, char **argv)
{
	struct options options;
	bool interrupted = false;

	spawn_guard_standard_descriptors();
	options_init(&options, argc > 0 ? argv[0] : PACKAGE);
	int status = program_read_options(&options, argv + (argc > 0));
	if (status < 0)
		status = carry_out(&options, &interrupted);
	options_free(&options);
	if (interrupted)
		signals_die_of(SIGINT);
	return status;
}
