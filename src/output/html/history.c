#include "config.h"

#include "output/html/parts.h"

#include "output/html/html.h"
#include "output/html/spans.h"
#include "output/html/stacked.h"
#include "output/view/headline.h"
#include "record/job_limits.h"

#include <stdlib.h>

#define MOST_TICKS 10
#define NOTABLE_IO MIB
#define MOST_GPU_CHARTS 8
/* A history keeps its times to the millisecond, and the timeline more exactly. */
#define ROUNDING_S 0.0005
#define LONGEST_LABEL 40
#define LONGEST_TIP 200
/* A peak within this factor of the mean, and this much more, is the noise of ticks. */
#define BURST 1.25
#define BURST_CORES 0.25

/* Rows that were merged can have a peak well above their mean. */
static bool hides_bursts(const struct resampled_timeline *resampled)
{
	for (size_t i = 0; i < resampled->count; i++) {
		const struct bucket *bucket = &resampled->buckets[i];
		if (i + 1 < resampled->count &&
		    bucket->value[COLUMN_CPU_PERCENT] > 100 * (BURST * bucket->cores + BURST_CORES))
			return true;
	}
	return false;
}

static void add_cpu(const struct stack *stack, const struct resampled_timeline *resampled,
		    const struct record *record)
{
	double bursts[CHART_SLOTS], system[CHART_SLOTS];
	struct buf mean = { 0 };

	for (size_t i = 0; i < resampled->count; i++) {
		const struct bucket *bucket = &resampled->buckets[i];
		double in_kernel = bucket->value[COLUMN_SYS];
		bursts[i] = bucket->value[COLUMN_CPU_PERCENT] / 100;
		system[i] = in_kernel > bucket->cores ? bucket->cores : in_kernel;
	}
	if (measured(plausible(record->metrics[METRIC_CPU_PERCENT])))
		buf_printf(&mean, "mean %s",
			   units_plain(record->metrics[METRIC_CPU_PERCENT] / 100, 2).text);
	struct chart chart = {
		.title = "CPU, in cores",
		.fractions = true,
		.zero_matters = true,
		.limit = cores_given(record),
		.limit_label = "given",
		.curves = {
			{ hides_bursts(resampled) ? "in bursts" : NULL, COLOUR_BLUE, CURVE_FAINT, bursts, sizeof(double), NULL },
			{ "busy", COLOUR_BLUE, CURVE_AREA, &resampled->buckets->cores, sizeof(struct bucket), buf_text(&mean) },
			{ "of that, system", COLOUR_ORANGE, CURVE_PART, system, sizeof(double), "" },
		},
	};
	chart_draw(stack, &chart);
	buf_free(&mean);
}

static struct curve column_curve(const struct resampled_timeline *resampled, enum column column,
				 const char *label, enum colour colour)
{
	return (struct curve){
		.label = label,
		.colour = colour,
		.first = &resampled->buckets->value[column],
		.stride = sizeof(*resampled->buckets),
	};
}

static void add_level(const struct stack *stack, const struct resampled_timeline *resampled,
		      enum column column, const char *title, const char *label, enum colour colour,
		      double limit)
{
	struct chart chart = {
		.title = title,
		.unit = column_info[column].unit,
		.zero_matters = column == COLUMN_GPU_BUSY,
		.limit = limit,
		.limit_label = column == COLUMN_MEMORY ? "limit" : "installed",
		.curves = { column_curve(resampled, column, label, colour) },
	};
	chart_draw(stack, &chart);
}

static void add_flows(const struct stack *stack, const struct resampled_timeline *resampled,
		      const char *title, enum column read, enum column written)
{
	struct chart chart = {
		.title = title,
		.unit = UNIT_BYTES,
		.suffix = "/s",
		.curves = { column_curve(resampled, read, "read", COLOUR_TEAL),
			    column_curve(resampled, written, "written", COLOUR_ORANGE) },
	};
	chart_draw(stack, &chart);
}

/* A point stands for the time since the point before. */
static double highest_between(const struct history *history, double from_s, double to_s)
{
	double highest = UNMEASURED;

	for (size_t i = 0; i < history->count; i++)
		if (history->points[i].time_s > from_s &&
		    (i == 0 || history->points[i - 1].time_s < to_s))
			highest = fold(FOLD_MAX, highest, history->points[i].memory_bytes);
	return highest;
}

static void add_one_gpus_memory(const struct stack *stack,
				const struct resampled_timeline *resampled, const struct gpu *gpu,
				size_t number)
{
	struct quantity title = units_printf("GPU %zu memory", number);
	double held[CHART_SLOTS];

	for (size_t i = 0; i < resampled->count; i++)
		held[i] = highest_between(&gpu->history, resampled->buckets[i].start_s + ROUNDING_S,
					  resampled->buckets[i].end_s - ROUNDING_S);
	chart_draw(stack, &(struct chart){
				  .title = title.text,
				  .unit = UNIT_BYTES,
				  .limit = gpu->figure[FIGURE_TOTAL_MEMORY],
				  .limit_label = "installed",
				  .curves = { { "held", COLOUR_GREEN, CURVE_AREA, held,
						sizeof(*held), NULL } },
			  });
}

/* A GPU runs out of memory by itself, so each is drawn against its own size. */
static void add_gpu_memory(const struct stack *stack, const struct resampled_timeline *resampled,
			   const struct record *record)
{
	const struct gpu *gpus = record->gpus;
	size_t count = record->gpu_count, drawn = 0;
	bool *chosen = count > 1 ? calloc(count, sizeof(*chosen)) : NULL;

	if (chosen)
		choose_greatest(chosen, &gpus->figure[FIGURE_PEAK_MEMORY], sizeof(*gpus), count,
				MOST_GPU_CHARTS);
	for (size_t i = 0; chosen && i < count; i++) {
		if (chosen[i] && gpus[i].history.count > 0) {
			add_one_gpus_memory(stack, resampled, &gpus[i], i);
			drawn++;
		}
	}
	free(chosen);
	if (drawn == 0)
		add_level(stack, resampled, COLUMN_GPU_MEMORY, "GPU memory",
			  count > 1 ? "held on all together" : "held", COLOUR_GREEN,
			  count == 1 ? gpus->figure[FIGURE_TOTAL_MEMORY] : 0);
}

static void add_curves(const struct stack *stack, const struct resampled_timeline *resampled,
		       const struct record *record)
{
	if (idle_is_notable(record) || cpu_wait_is_notable(record) || throttling_is_notable(record))
		stacked_time(stack, resampled, record);
	add_cpu(stack, resampled, record);
	stacked_programs(stack, resampled, &record->costs, COLUMN_CPU_PERCENT);
	add_level(stack, resampled, COLUMN_MEMORY, "Memory", "held", COLOUR_PURPLE,
		  record_find_launcher(record) ? UNMEASURED : record->limits.memory_bytes);
	stacked_programs(stack, resampled, &record->costs, COLUMN_MEMORY);
	if (!(record->metrics[METRIC_READ] + record->metrics[METRIC_WRITTEN] < NOTABLE_IO))
		add_flows(stack, resampled, "I/O", COLUMN_READ, COLUMN_WRITTEN);
	if (!(record->metrics[METRIC_DISK_READ] + record->metrics[METRIC_DISK_WRITTEN] <
	      NOTABLE_IO))
		add_flows(stack, resampled, "Storage", COLUMN_DISK_READ, COLUMN_DISK_WRITTEN);
	add_level(stack, resampled, COLUMN_GPU_BUSY, "GPU use",
		  record->gpu_count > 1 ? "the busiest" : "busy", COLOUR_GREEN, 0);
	add_level(stack, resampled, COLUMN_GPU_POWER, "GPU power", "drawn", COLOUR_GOLD, 0);
	add_gpu_memory(stack, resampled, record);
}

/* The costliest programs have a colour each. */
static enum colour colour_of(const struct costs *costs, const char *name)
{
	for (size_t i = 0; i < MIN(costs->program_count, COLOUR_GREY); i++)
		if (same(costs->programs[i].name, name))
			return (enum colour)i;
	return COLOUR_GREY;
}

static void add_processes(const struct stack *stack, const struct record *record)
{
	const struct costs *costs = &record->costs;
	struct spans spans = { 0 };
	unsigned colours = 0;

	for (size_t i = 0; i < MIN(costs->process_count, COSTS_MOST_PROCESSES); i++) {
		const struct process_cost *process = &costs->processes[i];
		struct bar *bar = spans_add(&spans, process->start_s, process->end_s);
		if (!bar)
			continue;
		bar->colour = colour_of(costs, process->name);
		colours |= 1U << bar->colour;
		bar->history = process->history.count > 0 ? &process->history : NULL;
		process_cost_describe(&bar->label, process, LONGEST_LABEL);
		process_cost_describe(&bar->tip, process, LONGEST_TIP);
		buf_printf(&bar->tip, ", pid %d", process->pid);
		if (record->ranks.size > 0)
			buf_printf(&bar->tip, " of rank %d", process->rank);
		buf_printf(&bar->tip, ": seen from %s to %s; CPU %s; memory %s",
			   units_seconds(process->start_s).text, units_seconds(process->end_s).text,
			   html_figure(process->cpu_s, UNIT_SECONDS).text,
			   html_figure(process->peak_memory_bytes, UNIT_BYTES).text);
		struct buf waits = { 0 };
		describe_waits(&waits, &process->waits);
		if (waits.len > 0)
			buf_printf(&bar->tip, "; waited: %s", waits.data);
		buf_free(&waits);
	}
	chart_begin(stack, costs->process_count < COSTS_MOST_PROCESSES ? "Processes"
								       : "The costliest processes");
	for (size_t i = 0; i <= COLOUR_GREY; i++)
		if (colours >> i & 1)
			chart_key(stack, (enum colour)i,
				  i < COLOUR_GREY ? costs->programs[i].name : "others");
	spans_draw(&spans, stack, "When each process was seen");
}

static void add_slot(struct stack *stack, const struct bucket *bucket)
{
	stack_slot(stack, bucket->end_s, "%s to %s",
		   bucket->start_s > 0 ? units_seconds(bucket->start_s).text : "0",
		   units_seconds(bucket->end_s).text);
}

/* Of a run that ended before a sample, the timeline knows no more than the totals do. */
static bool was_sampled(const struct resampled_timeline *resampled)
{
	return resampled->count > 1 ||
	       (resampled->count == 1 && resampled->buckets->value[COLUMN_MEMORY] > 0);
}

void part_history(struct buf *out, const struct record *record)
{
	const struct series *series = &record->series;
	const struct record *run =
		series->typical < series->count ? &series->runs[series->typical] : record;
	struct resampled_timeline resampled = timeline_resample(&record->timeline, CHART_SLOTS);
	double end_s =
		fold(FOLD_MAX, resampled.count ? resampled.buckets[resampled.count - 1].end_s : 0,
		     plausible_seconds(run->metrics[METRIC_WALL]));
	struct stack stack = { .out = out, .axis = axis_to(end_s, UNIT_SECONDS, MOST_TICKS, 1e-5) };
	bool has_curves = was_sampled(&resampled), has_spans = record->costs.process_count > 1;

	if (has_curves || has_spans)
		html_heading(out, "Over time");
	if (!has_curves)
		html_remark(out, "%s",
			    record->timeline.count > 0
				    ? "The command ended before it could be sampled."
				    : "The record has no timeline. One that was saved with -a has "
				      "none, nor has a run that was not sampled.");
	else if (series->count > 1)
		html_remark(out, "Of run %zu, a typical one.", series->typical + 1);
	else if (record->ranks.count > 1)
		html_remark(out, "All ranks together, each from its own start.");

	for (size_t i = 0; has_curves && i < resampled.count; i++)
		add_slot(&stack, &resampled.buckets[i]);
	if (has_curves || has_spans) {
		stack_begin(&stack, "Charts over time");
		if (has_curves)
			add_curves(&stack, &resampled, run);
		if (has_spans)
			add_processes(&stack, record);
		stack_end(&stack);
	}
	free(resampled.buckets);
}
