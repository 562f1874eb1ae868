/* timem-bench: run commands in turn, many times, and say which is faster. */
#include "config.h"

#include "base/stack.h"
#include "cli/program.h"
#include "cli/sink.h"
#include "programs/bench/outputs.h"
#include "programs/bench/rounds.h"

#include <errno.h>
#include <unistd.h>

static bench_writer *const writers[BENCH_OUTPUTS] = {
	[BENCH_JSON] = bench_records,        [BENCH_HTML] = bench_page,
	[EXPORT_JSON] = export_json,         [EXPORT_CSV] = export_csv,
	[EXPORT_MARKDOWN] = export_markdown, [EXPORT_ASCIIDOC] = export_asciidoc,
	[EXPORT_ORGMODE] = export_orgmode,   [BENCH_TEXT] = bench_text,
};

/* Before the runs, so that a bad name does not cost them. */
static int open_outputs(struct sink *sinks, const char *const *files, struct error *err)
{
	for (int kind = 0; kind < BENCH_OUTPUTS; kind++) {
		struct sink *sink = &sinks[kind];
		if (!files[kind])
			continue;
		sink->mode = SINK_REPLACE;
		buf_puts(&sink->path, files[kind]);
		if (same(files[kind], "-"))
			sink_borrow(sink, STDOUT_FILENO, "standard output");
		else if (sink_open(sink, err) < 0)
			return -1;
	}
	return 0;
}

/* A report on a single run would only bury the message of the failure that followed it. */
static bool has_content(const struct results *results, enum bench_output kind, bool has_failed)
{
	if (kind == BENCH_JSON)
		return true;
	return results->count > 0 && !(kind == BENCH_TEXT && has_failed && results->list->runs < 2);
}

/* Returns the status. Where there is nothing to write, an older file stays. */
static int write_outputs(struct sink *sinks, const struct results *results, bool has_failed)
{
	struct error err;
	int status = 0;

	for (int kind = 0; kind < BENCH_OUTPUTS; kind++) {
		struct buf text = { 0 };
		if (results->all->options->files[kind] && has_content(results, kind, has_failed))
			writers[kind](&text, results);
		if ((text.len > 0 || text.failed) &&
		    (sink_start(&sinks[kind], &err) < 0 ||
		     sink_write(&sinks[kind], &text, true, &err) < 0)) {
			program_say("cannot write %s", err.text);
			status = STATUS_OWN_FAILURE;
		}
		buf_free(&text);
	}
	return status;
}

static int run_and_report(struct benchmarks *all, struct sink *sinks, int *stopped_by)
{
	struct runner runner;
	struct results results;
	int status = STATUS_OWN_FAILURE;

	rounds_run(&runner, all);
	if (results_make(&results, all))
		status = write_outputs(sinks, &results, runner.status != 0);
	else
		program_say("cannot compare the runs: %s", strerror(ENOMEM));
	results_free(&results);
	if (runner.status)
		program_say("%s", runner.failure.text);
	*stopped_by = runner.stopped_by;
	return runner.stopped_by ? STATUS_SIGNAL_BASE + runner.stopped_by
				 : MAX(status, runner.status);
}

static int run_as_asked(const struct bench_options *options, int *stopped_by)
{
	struct sink sinks[BENCH_OUTPUTS] = { 0 };
	struct benchmarks all = { 0 };
	struct buf text = { 0 };
	struct error err;
	int status;

	if (options->help)
		bench_options_help(&text);
	else if (options->version)
		buf_puts(&text, BENCH_PROGRAM " " PACKAGE_VERSION "\n");
	if (options->help || options->version)
		return program_print(&text);
	if (benchmarks_make(&all, options, &err) < 0)
		status = program_fail(&err, true);
	else if (open_outputs(sinks, options->files, &err) < 0)
		status = program_fail(&err, false);
	else
		status = run_and_report(&all, sinks, stopped_by);
	for (int kind = 0; kind < BENCH_OUTPUTS; kind++)
		sink_close(&sinks[kind]);
	benchmarks_free(&all);
	return status;
}

static int run_program(int argc, char **argv)
{
	struct bench_options options;
	struct error err;
	int stopped_by = 0;

	program_begin(BENCH_PROGRAM);
	int status = bench_options_read(&options, argv + (argc > 0), &err) < 0
			     ? program_fail(&err, true)
			     : run_as_asked(&options, &stopped_by);
	bench_options_free(&options);
	/* So that Ctrl-C ends a shell's loop too. */
	if (stopped_by == SIGINT)
		signals_die_of(SIGINT);
	return status;
}

int main(int argc, char **argv)
{
	return stack_call(run_program, argc, argv);
}
