#include "config.h"

#include "programs/bench/rounds.h"

#include "base/clock.h"
#include "programs/bench/progress.h"
#include "programs/bench/schedule.h"
#include "programs/bench/shell_start.h"

#include <stdlib.h>

/*
 * To open every source takes a part of a millisecond. Where runs are so brief that this would
 * show, only the first rounds and one in so many measure everything.
 */
#define BRIEF_RUN_S 0.05
#define FIRST_FULL_ROUNDS 10
#define ROUNDS_PER_FULL_ROUND 64

/* The commands whose runs are interleaved. */
struct batch {
	struct runner *runner;
	struct progress_bar *bar;
	struct benchmark **members; /* in the order of the next round */
	size_t count, number;
	struct schedule schedule;
	unsigned short random[3];
};

/* The same for all commands of a round, so that none bears more of timem's own cost. */
static unsigned choose_needs(const struct batch *batch, int round)
{
	const struct bench_options *options = batch->runner->all->options;
	const struct plan *plan = &options->timem.plan;
	unsigned asked = NEED_USAGE | (plan->event_count > 0 ? NEED_COUNTERS : 0) |
			 (plan->wait_for_gpu ? NEED_GPU : 0);
	double longest_s = 0;

	if (options->files[BENCH_JSON])
		return asked | (NEED_RECORD & ~NEED_GPU);
	for (size_t i = 0; round > 0 && i < batch->count; i++)
		longest_s = MAX(longest_s, batch->members[i]->walls[round - 1]);
	if (round < FIRST_FULL_ROUNDS || round % ROUNDS_PER_FULL_ROUND == 0 ||
	    longest_s >= BRIEF_RUN_S)
		return asked | NEED_TREE | NEED_LIMITS | NEED_COUNTERS;
	/* Before the first sample, the tree has nothing to add to the kernel's figures. */
	return asked | (longest_s >= to_seconds(plan->sample_delay) ? NEED_TREE : 0);
}

/* In a fixed order, a load that has the period of a round would always hit the same command. */
static void shuffle(struct batch *batch)
{
	for (size_t i = batch->count; i > 1; i--) {
		size_t other = (size_t)nrand48(batch->random) % i;
		struct benchmark *last = batch->members[i - 1];
		batch->members[i - 1] = batch->members[other];
		batch->members[other] = last;
	}
}

static void show_progress(const struct batch *batch, const char *noun, int round, size_t member,
			  int rounds, int64_t began)
{
	size_t batches = batch->runner->all->batch_count;
	struct buf what = { 0 };

	if (batches > 1)
		buf_printf(&what, "part %zu of %zu, ", batch->number + 1, batches);
	buf_printf(&what, "%s %d of %d", noun, round + 1, rounds);
	progress_show(batch->bar, buf_text(&what), round + (double)member / (double)batch->count,
		      rounds, to_seconds(clock_now() - began));
	buf_free(&what);
}

static bool run_round(struct batch *batch, const char *noun, int round, int rounds, unsigned needs,
		      int64_t began)
{
	for (size_t i = 0; i < batch->count; i++) {
		if (progress_is_due(batch->bar))
			show_progress(batch, noun, round, i, rounds, began);
		if (!runner_run(batch->runner, batch->members[i], needs))
			return false;
	}
	shuffle(batch);
	return true;
}

static struct factor compare_walls(const struct batch *batch, const struct benchmark *a,
				   const struct benchmark *b)
{
	return factor_of((struct factor_side){ a->walls, a->builder.series.counted },
			 (struct factor_side){ b->walls, b->builder.series.counted }, true,
			 chance_of_each_test(batch->runner->all->count));
}

static bool is_settled(void *context)
{
	const struct batch *batch = context;
	const struct benchmark *fastest = batch->members[0];

	for (size_t i = 1; i < batch->count; i++)
		if (compare_walls(batch, batch->members[i], fastest).value < 1)
			fastest = batch->members[i];
	for (size_t i = 0; i < batch->count; i++)
		if (batch->members[i] != fastest &&
		    !difference_is_settled(compare_walls(batch, batch->members[i], fastest)))
			return false;
	return true;
}

static bool run_rounds(struct batch *batch)
{
	int warmups = batch->runner->all->options->warmups;
	int64_t began = clock_now();
	double elapsed_s = 0;

	for (int round = 0; round < warmups; round++)
		if (!run_round(batch, "warm-up", round, warmups, NEED_USAGE, began))
			return false;
	began = clock_now();
	for (int round = 0; schedule_goes_on(&batch->schedule, round, elapsed_s, is_settled, batch);
	     round++) {
		int rounds = schedule_estimate(&batch->schedule, round, elapsed_s);
		for (size_t i = 0; i < batch->count; i++)
			batch->members[i]->builder.series.planned = rounds;
		if (!run_round(batch, "run", round, rounds, choose_needs(batch, round), began))
			return false;
		elapsed_s = to_seconds(clock_now() - began);
	}
	for (size_t i = 0; i < batch->count; i++) {
		struct series *series = &batch->members[i]->builder.series;
		series->planned = (int)series->counted;
	}
	return true;
}

/* Empty if it has none, or is in another batch. */
static const char *hook_in_batch(const struct batch *batch, const struct benchmark *benchmark,
				 enum hook hook)
{
	const char *text = benchmark->hooks[hook].text;

	return benchmark->batch == batch->number && text ? text : "";
}

/* Commands with the same set-up or clean-up share one run of it. */
static bool run_shared_hook(const struct batch *batch, enum hook hook)
{
	const struct benchmarks *all = batch->runner->all;

	benchmarks_for_each(all, each) {
		const char *text = hook_in_batch(batch, each, hook);
		const struct benchmark *first = all->list;
		if (!*text)
			continue;
		while (!same(hook_in_batch(batch, first, hook), text))
			first++;
		if (first != each)
			continue;
		progress_show(batch->bar, hook_options[hook] + strlen("--"), 0, 1, 0);
		if (!runner_run_hook(batch->runner, each, hook))
			return false;
	}
	return true;
}

static bool run_batch(struct batch *batch)
{
	const struct benchmarks *all = batch->runner->all;

	batch->count = 0;
	benchmarks_for_each(all, each)
		if (each->batch == batch->number)
			batch->members[batch->count++] = each;
	batch->schedule = (struct schedule){ all->options->least_runs, all->options->most_runs,
					     .commands = batch->count };
	if (!run_shared_hook(batch, HOOK_SETUP))
		return false;
	bool is_complete = run_rounds(batch);
	return run_shared_hook(batch, HOOK_CLEANUP) && is_complete && !batch->runner->stopped_by;
}

static void run_batches(struct runner *runner, struct progress_bar *bar)
{
	int64_t seed = clock_now();
	struct batch batch = { runner, bar,
			       .members = calloc(runner->all->count, sizeof(struct benchmark *)) };

	memcpy(batch.random, &seed, sizeof(batch.random));
	if (!batch.members) {
		runner_fail(runner, STATUS_OWN_FAILURE, "cannot run the commands: out of memory");
		return;
	}
	while (batch.number < runner->all->batch_count && run_batch(&batch))
		batch.number++;
	free(batch.members);
}

/* What all runs share is added only now, and what only --json shows only for that. */
static void complete_run(struct record *run, const struct benchmarks *all,
			 const struct benchmark *benchmark)
{
	const struct bench_options *options = all->options;

	if (options->shell)
		run->shell = strdup(all->empty_shell.argv[0]);
	tags_copy(&run->tags, &benchmark->tags);
	if (!options->files[BENCH_JSON])
		return;
	if (!options->timem.plan.wait_for_gpu)
		record_explain(run, NEED_GPU, REASON_NOT_REQUESTED, "measured only with --gpu");
	record_explain(run, ~0U, REASON_NOT_REQUESTED, "timem-bench does not measure it");
}

static void conclude(struct runner *runner, struct benchmark *benchmark)
{
	struct series *series = &benchmark->builder.series;

	for (size_t i = 0; i < series->count; i++)
		complete_run(&series->runs[i], runner->all, benchmark);
	if (series->counted < (size_t)series->planned)
		series->stopped_by = runner->stopped_by;
	benchmark->record.command = benchmark->command.shown;
	series_builder_conclude(&benchmark->builder, &benchmark->record);
	if (benchmark->builder.failure.text[0])
		runner_fail(runner, STATUS_OWN_FAILURE, "%s", benchmark->builder.failure.text);
}

void rounds_run(struct runner *runner, struct benchmarks *all)
{
	struct shell_start shell_start = { 0 };
	struct progress_bar bar;

	progress_init(&bar, all->options);
	if (runner_open(runner, all) && shell_start_measure(&shell_start, runner))
		run_batches(runner, &bar);
	live_clear(&bar.live);
	runner_close(runner);
	shell_start_subtract(&shell_start, all);
	benchmarks_for_each(all, each)
		conclude(runner, each);
}
