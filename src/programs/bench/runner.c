#include "config.h"

#include "programs/bench/runner.h"

#include "cli/blocking.h"
#include "output/view/headline.h"
#include "run/run.h"

#include <unistd.h>

bool runner_fail(struct runner *runner, int status, const char *format, ...)
{
	struct buf text = { 0 };

	BUF_ADD_ARGUMENTS(&text, format);
	if (runner->status == 0)
		error_set(&runner->failure, 0, "%s", buf_text(&text));
	runner->status = runner->status ? runner->status : status;
	buf_free(&text);
	return false;
}

static bool is_stopped(struct runner *runner)
{
	if (!runner->stopped_by)
		runner->stopped_by = signals_stop_so_far(&runner->signals);
	return runner->stopped_by != 0;
}

bool runner_open(struct runner *runner, struct benchmarks *all)
{
	const struct bench_options *options = all->options;
	struct error err;

	*runner = (struct runner){ .all = all };
	blocking_is_asked_to_stop = signals_want_end;
	signals_take(&runner->signals);
	int result = streams_open(&runner->streams, options, &err);
	record_spool_open(&runner->spool);
	benchmarks_for_each(all, each)
		each->builder =
			(struct series_builder){ { .planned = options->least_runs,
						   .warmups = options->warmups },
						 &runner->spool,
						 .ignores_failure = options->ignores_failure };
	return result == 0 || runner_fail(runner, STATUS_OWN_FAILURE, "%s", err.text);
}

void runner_close(struct runner *runner)
{
	record_spool_drain(&runner->spool);
	streams_close(&runner->streams);
}

static const char *hint_on_output(const struct runner *runner)
{
	return runner->streams.of_hooks[STDERR_FILENO] < 0 ? ""
							   : "; --show-output shows its messages";
}

/* A signal that is still pending would be passed on to the next command, and end it. */
static void take_pending_stop(struct signals *signals)
{
	struct pollfd fds[1];
	siginfo_t info;

	while (signals->are_blocked && signals_pending_stop())
		signals_wait(signals, fds, 1, 0, &info);
}

bool runner_run_hook(struct runner *runner, const struct benchmark *benchmark, enum hook hook)
{
	struct error err;

	if (!benchmark->hooks[hook].argv)
		return true;
	if (hook == HOOK_CLEANUP && is_stopped(runner))
		take_pending_stop(&runner->signals);
	int result = run_unmeasured(hook_options[hook], benchmark->hooks[hook].argv,
				    runner->streams.of_hooks, &runner->signals, &err);
	if (is_stopped(runner) && hook != HOOK_CLEANUP)
		return false;
	return result == 0 ||
	       runner_fail(runner, STATUS_COMMAND_FAILED, "%s: %s%s", buf_text(&benchmark->label),
			   err.text, hint_on_output(runner));
}

static bool measure(struct runner *runner, const struct command_line *command, const int *streams,
		    unsigned needs, struct record *record)
{
	struct plan plan = runner->all->options->timem.plan;
	struct error err;

	plan.argv = command->argv;
	plan.program = command->program;
	plan.needs = needs;
	plan.streams = streams;
	record->command = command->shown;
	return run(&plan, &runner->signals, &(struct run_observer){ 0 }, record, &err) == 0 ||
	       runner_fail(runner, STATUS_OWN_FAILURE, "%s", err.text);
}

static bool fail_as_run_did(struct runner *runner, const char *label, const struct record *run,
			    bool is_measured)
{
	struct buf outcome = { 0 };

	run_outcome(&outcome, run);
	if (is_measured && exit_is_commands_failure(&run->exit))
		buf_printf(&outcome, "%s; --ignore-failure counts such runs",
			   hint_on_output(runner));
	runner_fail(runner, STATUS_COMMAND_FAILED, "%s: %s", label, buf_text(&outcome));
	buf_free(&outcome);
	return false;
}

static bool keep_run(struct runner *runner, struct benchmark *benchmark, const struct record *run)
{
	struct series_builder *builder = &benchmark->builder;
	size_t counted = builder->series.counted;
	double *walls = array_grow(benchmark->walls, counted, sizeof(*walls));

	if (!walls)
		return runner_fail(runner, STATUS_OWN_FAILURE, "there is no memory for more runs");
	(benchmark->walls = walls)[counted] = run->metrics[METRIC_WALL];
	if (series_builder_add(builder, run, &runner->signals, true))
		return true;
	if (is_stopped(runner))
		return false;
	if (builder->failure.text[0])
		return runner_fail(runner, STATUS_OWN_FAILURE, "%s", builder->failure.text);
	return fail_as_run_did(runner, buf_text(&benchmark->label), run, true);
}

bool runner_run(struct runner *runner, struct benchmark *benchmark, unsigned needs)
{
	struct record record;
	struct error err;

	if (!runner_run_hook(runner, benchmark, HOOK_PREPARE))
		return false;
	if (streams_begin_run(&runner->streams, &err) < 0)
		return runner_fail(runner, STATUS_OWN_FAILURE, "%s", err.text);
	/* The command of --prepare may have installed the program anew. */
	if (!benchmark->command.program || benchmark->hooks[HOOK_PREPARE].argv)
		command_line_locate(&benchmark->command);
	record_init(&record);
	bool goes_on =
		measure(runner, &benchmark->command, runner->streams.of_commands, needs, &record) &&
		keep_run(runner, benchmark, &record);
	record_free(&record);
	return goes_on && runner_run_hook(runner, benchmark, HOOK_CONCLUDE);
}

bool runner_run_empty_shell(struct runner *runner, struct record *record)
{
	const struct benchmarks *all = runner->all;
	int null = runner->streams.null;

	record_init(record);
	if (!measure(runner, &all->empty_shell, (int[]){ null, null, null }, NEED_USAGE, record) ||
	    is_stopped(runner))
		return false;
	return record->exit.status == 0 || fail_as_run_did(runner, "--shell", record, false);
}
