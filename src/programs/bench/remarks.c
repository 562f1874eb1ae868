/* How the runs were made, and what may make their figures wrong. */
#include "config.h"

#include "programs/bench/view.h"

#include "output/view/headline.h"
#include "record/findings.h"

#include <stdlib.h>

/* An outlier is this many median deviations from the median, and this share of it. */
#define OUTLIER_DEVIATIONS 15
#define OUTLIER_SHARE 0.2
#define FEWEST_RUNS_FOR_OUTLIERS 4
/* Of this many runs, one is expected to be disturbed. */
#define RUNS_PER_USUAL_OUTLIER 100

/* The machine was overloaded if the runs lost this share of their time, and so much each. */
#define OVERLOAD_SHARE 0.1
#define OVERLOAD_S 0.0005

#define MOST_OF_A_KIND 3

struct speaker {
	const struct results *results;
	sentence_callback *say;
	void *context;
	struct buf text;
};

static void flush(struct speaker *speaker, const char *label)
{
	if (speaker->text.len > 0)
		speaker->say(speaker->context, label, speaker->text.data);
	buf_free(&speaker->text);
}

static void describe_runs(struct buf *text, const struct results *results)
{
	const struct benchmarks *all = results->all;
	size_t least = SIZE_MAX, most = 0;

	for (size_t i = 0; i < results->count; i++) {
		least = MIN(least, results->list[i].runs);
		most = MAX(most, results->list[i].runs);
	}
	buf_printf(text, "%zu", least);
	if (most > least)
		buf_printf(text, " to %zu", most);
	if (results->count > 1)
		buf_printf(text, " of each%s",
			   all->batch_count == 1            ? ", interleaved"
			   : all->batch_count == all->count ? ", one command after the other"
							    : "");
	if (all->options->warmups > 0)
		buf_printf(text, ", after %d to warm up", all->options->warmups);
	if (all->shell_start_s > 0 && !all->has_shell_start)
		buf_printf(text, "; the times leave out %s for the start of the shell",
			   units_seconds(all->shell_start_s).text);
}

static void describe_early_end(struct buf *text, const struct results *results)
{
	const struct benchmarks *all = results->all;

	benchmarks_for_each(all, each)
		if (text->len == 0 &&
		    each->record.series.counted < (size_t)each->record.series.planned)
			buf_puts(text, "the runs were cut short");
	if (results->count < all->count)
		buf_printf(text, ", and %zu of the %zu commands ha%s no figures",
			   all->count - results->count, all->count,
			   all->count - results->count == 1 ? "s" : "ve");
}

static void describe_order(struct buf *text, const struct results *results)
{
	if (results->all->batch_count > 1 && results->all->options->order == ORDER_AUTO)
		buf_puts(text,
			 "commands whose set-up or clean-up differs ran one after the other, so "
			 "a change in the machine's load can pass for a difference; if they "
			 "can be set up together, give --order=interleaved");
}

static void describe_shell(struct buf *text, const struct results *results)
{
	if (results->all->has_shell_start)
		buf_printf(text,
			   "the times include %s for the start of the shell, since some runs were "
			   "too brief to subtract it; -N runs without a shell",
			   units_seconds(results->all->shell_start_s).text);
}

static void describe_overload(struct buf *text, const struct results *results)
{
	double worst = 0;

	for (const struct result *each = results->list; each < results->list + results->count;
	     each++) {
		double denied_s = 0, wall_s = 0, count = 0;
		for (size_t i = 0; i < each->runs; i++) {
			const struct record *run = &each->benchmark->record.series.runs[i];
			/* Without the number of cores, threads may have waited for each other. */
			if (!measured(run->limits.cpus))
				continue;
			denied_s += MAX(cpu_time_denied(run), 0);
			wall_s += MAX(run->metrics[METRIC_WALL],
				      run->metrics[METRIC_CPU] + cpu_time_denied(run));
			count++;
		}
		if (denied_s > OVERLOAD_S * count)
			worst = MAX(worst, denied_s / wall_s);
	}
	if (worst >= OVERLOAD_SHARE)
		buf_printf(
			text,
			"the machine was overloaded: the runs waited for a core for up to %.0f%% "
			"of their time; go by CPU time, or repeat this when it is quiet",
			100 * worst);
}

/* How far from the median a run may lie. Unmeasured if that cannot be said. */
static double usual_distance(const struct result *result)
{
	const struct result_figure *wall = result_wall(result);
	double *distances = calloc(result->runs, sizeof(*distances));

	for (size_t i = 0; distances && i < result->runs; i++)
		distances[i] = fabs(wall->values[i] - wall->all.median);
	double deviation = statistics_of(distances, distances ? result->runs : 0).median;
	free(distances);
	return result->runs < FEWEST_RUNS_FOR_OUTLIERS
		       ? UNMEASURED
		       : MAX(OUTLIER_SHARE * wall->all.median, OUTLIER_DEVIATIONS * deviation);
}

static void describe_outliers(struct buf *text, const struct results *results,
			      const struct result *result)
{
	const struct result_figure *wall = result_wall(result);
	double distance = usual_distance(result), median = wall->all.median, farthest = median;
	table_formatter *format = view_time_format(results);
	size_t count = 0;

	for (size_t i = 0; i < result->runs; i++) {
		count += fabs(wall->values[i] - median) > distance;
		if (fabs(wall->values[i] - median) > fabs(farthest - median))
			farthest = wall->values[i];
	}
	/* A few among very many are worth a line only if they move the mean. */
	if (count == 0 || (count * RUNS_PER_USUAL_OUTLIER < result->runs &&
			   fabs(wall->all.mean - median) < OUTLIER_SHARE * median))
		return;
	buf_printf(text, "%s: %zu of %zu runs, as far out as %s against a median of %s",
		   result->label, count, result->runs, format(farthest).text, format(median).text);
	if (farthest == wall->values[0] && farthest > median && results->all->options->warmups == 0)
		buf_puts(text, "; that was the first, which may have filled a cache: try --warmup");
}

static void describe_failures(struct buf *text, const struct results *results UNUSED,
			      const struct result *result)
{
	size_t count = series_ignored_failures(&result->benchmark->record.series);

	if (count > 0)
		buf_printf(text, "%s: %zu of %zu runs failed, which is ignored", result->label,
			   count, result->runs);
}

/* Such as that a counter could not be had, or that the peak of memory may be far off. */
static void describe_warnings(struct buf *text, const struct results *results UNUSED,
			      const struct result *result)
{
	struct buf warning = { 0 };

	for (size_t cursor = 0; next_warning(&warning, &result->benchmark->record, &cursor);) {
		buf_printf(text, "%s%s%s", text->len ? "" : result->label, text->len ? "; " : ": ",
			   buf_text(&warning));
		buf_truncate(&warning, 0);
	}
	buf_free(&warning);
}

static void say_of_each(struct speaker *speaker, const char *label,
			__typeof__(describe_failures) *describe)
{
	const struct results *results = speaker->results;
	size_t count = 0;

	for (size_t i = 0; i < results->count; i++) {
		describe(&speaker->text, results, &results->list[i]);
		count += speaker->text.len > 0;
		if (count > MOST_OF_A_KIND)
			buf_free(&speaker->text);
		flush(speaker, label);
	}
	if (count > MOST_OF_A_KIND)
		buf_printf(&speaker->text, "likewise for %zu more of the commands",
			   count - MOST_OF_A_KIND);
	flush(speaker, label);
}

void view_remarks(const struct results *results, sentence_callback *say, void *context)
{
	static const struct {
		const char *label;
		void (*describe)(struct buf *text, const struct results *results);
	} remarks[] = { { RUNS_LABEL, describe_runs },
			{ "stopped", describe_early_end },
			{ "load", describe_overload },
			{ "order", describe_order },
			{ "shell", describe_shell } };
	struct speaker speaker = { results, say, .context = context };

	for (size_t i = 0; i < COUNT_OF(remarks); i++) {
		remarks[i].describe(&speaker.text, results);
		flush(&speaker, remarks[i].label);
	}
	say_of_each(&speaker, "failed", describe_failures);
	say_of_each(&speaker, "outliers", describe_outliers);
	say_of_each(&speaker, "warning", describe_warnings);
}
