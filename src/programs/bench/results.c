#include "config.h"

#include "programs/bench/results.h"

#include "programs/bench/schedule.h"
#include "record/figure.h"
#include "record/welch.h"

#include <stdlib.h>

/* Where the libraries happen to lie changes the resident pages by less than this. */
#define LEAST_MEMORY_DIFFERENCE (512 * KIB)

static const enum metric metrics[COMPARED_COUNTERS] = { METRIC_WALL, METRIC_CPU, METRIC_PEAK_MEMORY,
							METRIC_GPU_ENERGY };

static const char *name_of(const struct results *results, size_t figure)
{
	return figure < COMPARED_COUNTERS
		       ? metric_info[metrics[figure]].name
		       : results->named_by->counters[figure - COMPARED_COUNTERS].name;
}

const char *results_label(const struct results *results, size_t figure)
{
	return figure < COMPARED_COUNTERS ? metric_info[metrics[figure]].label
					  : name_of(results, figure);
}

table_formatter *results_format(const struct results *results, size_t figure)
{
	return figure_format(name_of(results, figure));
}

static double value_of(const struct results *results, const struct record *run, size_t figure)
{
	if (figure >= COMPARED_COUNTERS)
		return figure_value(run, name_of(results, figure));
	/* A run that was too brief to sample has the kernel's figure for its largest process. */
	return measured_or(run->metrics[metrics[figure]],
			   figure == COMPARED_MEMORY ? run->metrics[METRIC_MAX_RSS] : UNMEASURED);
}

static bool add_figures(const struct results *results, struct result *result)
{
	const struct record *runs = result->benchmark->record.series.runs;

	if (!(result->figures = calloc(results->figure_count, sizeof(*result->figures))))
		return false;
	for (size_t id = 0; id < results->figure_count; id++) {
		struct result_figure *figure = &result->figures[id];
		/* The second half is for statistics_of to sort. */
		if (!(figure->values = calloc(2 * result->runs, sizeof(*figure->values))))
			return false;
		double *copy = figure->values + result->runs;
		for (size_t i = 0; i < result->runs; i++)
			copy[i] = figure->values[i] = value_of(results, &runs[i], id);
		figure->all = statistics_of(copy, result->runs);
		figure->factor = (struct factor){ 1, UNMEASURED };
	}
	return true;
}

static struct factor compare(const struct results *results, const struct result *a,
			     const struct result *b, size_t figure)
{
	return factor_of((struct factor_side){ a->figures[figure].values, a->runs },
			 (struct factor_side){ b->figures[figure].values, b->runs },
			 a->benchmark->batch == b->benchmark->batch,
			 chance_of_each_test(results->count));
}

static struct welch_sample sample_of(const struct result *result, size_t figure)
{
	struct welch_sample sample = { 0 };

	for (size_t i = 0; i < result->runs; i++)
		sample_add(&sample, result->figures[figure].values[i]);
	return sample;
}

static void compare_figure(const struct results *results, struct result *result, size_t id)
{
	struct result_figure *figure = &result->figures[id];
	double own = figure->all.median, other = results->reference->figures[id].all.median;

	if (id < COMPARED_COUNTERS || (own != 0 && other != 0)) {
		figure->factor = compare(results, result, results->reference, id);
		return;
	}
	/* A factor would be of just those runs that happened to count something. */
	struct welch_sample a = sample_of(result, id), b = sample_of(results->reference, id);
	figure->factor = (struct factor){ UNMEASURED, UNMEASURED };
	figure->differs_by_zero =
		own != other &&
		fabs(a.mean - b.mean) >
			welch_test_at(&a, &b, chance_of_each_test(results->count)).margin;
}

static void compare_all(struct results *results)
{
	struct result *list = results->list, *end = list + results->count;

	results->reference = list;
	results->is_reference_given =
		results->all->options->reference && list->benchmark == results->all->list;
	for (const struct result *each = list + 1; !results->is_reference_given && each < end;
	     each++)
		if (compare(results, each, results->reference, COMPARED_WALL).value < 1)
			results->reference = each;
	for (struct result *each = list; each < end; each++)
		for (size_t id = 0; each != results->reference && id < results->figure_count; id++)
			compare_figure(results, each, id);
}

/* By the first parameter that counts threads or ranks. */
static bool find_scaling(struct results *results)
{
	const struct parameters *parameters = &results->all->parameters;
	struct scaling *scaling = &results->scaling;

	for (size_t id = 0; id < parameters->count && scaling->curve_count == 0; id++) {
		scaling_free(scaling);
		*scaling = (struct scaling){ .by = parameters->list[id].name };
		for (size_t i = 0; i < results->count; i++) {
			const struct benchmark *benchmark = results->list[i].benchmark;
			const char *value = tags_find(&benchmark->parameters, scaling->by);
			if (value && !scaling_add(scaling, &benchmark->record, value))
				return false;
		}
		if (!scaling_conclude(scaling))
			return false;
	}
	return true;
}

bool results_make(struct results *results, const struct benchmarks *all)
{
	*results = (struct results){ .all = all };
	benchmarks_for_each(all, each) {
		size_t runs = each->record.series.counted;
		if (runs > 0 &&
		    !APPEND(results->list, results->count,
			    (struct result){ each, buf_text(&each->label), runs, NULL }))
			return false;
	}
	if (results->count == 0)
		return true;
	results->named_by = results->list->benchmark->record.series.runs;
	results->figure_count = COMPARED_COUNTERS + results->named_by->counter_count;
	for (size_t i = 0; i < results->count; i++)
		if (!add_figures(results, &results->list[i]))
			return false;
	compare_all(results);
	return find_scaling(results);
}

void results_free(struct results *results)
{
	for (struct result *each = results->list; each && each < results->list + results->count;
	     each++) {
		for (size_t id = 0; each->figures && id < results->figure_count; id++)
			free(each->figures[id].values);
		free(each->figures);
	}
	free(results->list);
	scaling_free(&results->scaling);
}

bool result_differs(const struct results *results, const struct result *result, size_t figure)
{
	double amount =
		result->figures[figure].all.median - results->reference->figures[figure].all.median;

	return factor_is_clear(result->figures[figure].factor, LEAST_DIFFERENCE) &&
	       (figure != COMPARED_MEMORY || fabs(amount) >= LEAST_MEMORY_DIFFERENCE);
}
