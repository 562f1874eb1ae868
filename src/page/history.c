#include "config.h"

#include "page/parts.h"

#include "page/html.h"
#include "page/spans.h"
#include "report/course.h"

#include <stdlib.h>

#define MOST_TICKS 10
#define NOTABLE_STORAGE MIB
/* A peak within this factor of the mean, and this much more, is the noise of ticks. */
#define BURST 1.25
#define BURST_CORES 0.25

/* Rows that were merged can have a peak well above their mean. */
static bool hides_bursts(const struct course *course)
{
	for (size_t i = 0; i < course->count; i++) {
		const struct stretch *stretch = &course->stretches[i];
		if (i + 1 < course->count && stretch->value[COLUMN_CPU_PERCENT] >
						     100 * (BURST * stretch->cores + BURST_CORES))
			return true;
	}
	return false;
}

static void add_cpu(const struct stack *stack, const struct course *course,
		    const struct record *record)
{
	double bursts[CHART_SLOTS], system[CHART_SLOTS];
	struct buf mean = { 0 };

	for (size_t i = 0; i < course->count; i++) {
		const struct stretch *stretch = &course->stretches[i];
		double in_kernel = stretch->value[COLUMN_SYS];
		bursts[i] = stretch->value[COLUMN_CPU_PERCENT] / 100;
		system[i] = in_kernel > stretch->cores ? stretch->cores : in_kernel;
	}
	if (measured(plausible(record->metrics[METRIC_CPU_PERCENT])))
		buf_printf(&mean, "mean %s",
			   units_plain(record->metrics[METRIC_CPU_PERCENT] / 100, 2).text);
	struct chart chart = {
		.title = "CPU, in cores",
		.fractions = true,
		.zero_matters = true,
		.limit = record->limits.cpus,
		.limit_label = "given",
		.curves = {
			{ hides_bursts(course) ? "in bursts" : NULL, COLOUR_BLUE, CURVE_FAINT, bursts, sizeof(double), NULL },
			{ "busy", COLOUR_BLUE, CURVE_AREA, &course->stretches->cores, sizeof(struct stretch), buf_text(&mean) },
			{ "of that, system", COLOUR_ORANGE, CURVE_PART, system, sizeof(double), "" },
		},
	};
	chart_draw(stack, &chart);
	buf_free(&mean);
}

static struct curve column_curve(const struct course *course, enum column column, const char *label,
				 enum colour colour)
{
	return (struct curve){
		.label = label,
		.colour = colour,
		.first = &course->stretches->value[column],
		.stride = sizeof(*course->stretches),
	};
}

static void add_level(const struct stack *stack, const struct course *course, enum column column,
		      const char *title, const char *label, enum colour colour, double limit)
{
	struct chart chart = {
		.title = title,
		.unit = column_info[column].unit,
		.zero_matters = column == COLUMN_GPU_BUSY,
		.limit = limit,
		.limit_label = column == COLUMN_MEMORY ? "limit" : "installed",
		.curves = { column_curve(course, column, label, colour) },
	};
	chart_draw(stack, &chart);
}

static void add_flows(const struct stack *stack, const struct course *course, const char *title,
		      enum column read, enum column written)
{
	struct chart chart = {
		.title = title,
		.unit = UNIT_BYTES,
		.suffix = "/s",
		.curves = { column_curve(course, read, "read", COLOUR_TEAL),
			    column_curve(course, written, "written", COLOUR_ORANGE) },
	};
	chart_draw(stack, &chart);
}

static void add_curves(const struct stack *stack, const struct course *course,
		       const struct record *record)
{
	double installed = 0;

	for (size_t i = 0; i < record->gpu_count; i++)
		installed += record->gpus[i].figure[FIGURE_TOTAL_MEMORY];
	add_cpu(stack, course, record);
	add_level(stack, course, COLUMN_MEMORY, "Memory", "held", COLOUR_PURPLE,
		  record->limits.memory_bytes);
	add_flows(stack, course, "I/O", COLUMN_READ, COLUMN_WRITTEN);
	if (!(record->metrics[METRIC_DISK_READ] + record->metrics[METRIC_DISK_WRITTEN] <
	      NOTABLE_STORAGE))
		add_flows(stack, course, "Storage", COLUMN_DISK_READ, COLUMN_DISK_WRITTEN);
	add_level(stack, course, COLUMN_GPU_BUSY, "GPU use",
		  record->gpu_count > 1 ? "the busiest" : "busy", COLOUR_GREEN, 0);
	add_level(stack, course, COLUMN_GPU_POWER, "GPU power", "drawn", COLOUR_GOLD, 0);
	add_level(stack, course, COLUMN_GPU_MEMORY, "GPU memory", "held", COLOUR_GREEN, installed);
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
		buf_puts(&bar->label, process->name);
		buf_printf(&bar->tip, "%s, pid %d", process->name, process->pid);
		if (record->ranks.size > 0)
			buf_printf(&bar->tip, " of rank %d", process->rank);
		buf_printf(&bar->tip, ": seen from %s to %s; CPU %s; memory %s",
			   units_seconds(process->start_s).text, units_seconds(process->end_s).text,
			   html_figure(process->cpu_s, UNIT_SECONDS).text,
			   html_figure(process->peak_memory_bytes, UNIT_BYTES).text);
	}
	chart_begin(stack, costs->process_count < COSTS_MOST_PROCESSES ? "Processes"
								       : "The costliest processes");
	for (size_t i = 0; i <= COLOUR_GREY; i++)
		if (colours >> i & 1)
			chart_key(stack, (enum colour)i,
				  i < COLOUR_GREY ? costs->programs[i].name : "others");
	spans_draw(&spans, stack, "When each process was seen");
}

static void add_slot(struct stack *stack, const struct stretch *stretch)
{
	stack_slot(stack, stretch->end_s, "%s to %s",
		   stretch->start_s > 0 ? units_seconds(stretch->start_s).text : "0",
		   units_seconds(stretch->end_s).text);
}

/* Of a run that ended before a sample, the timeline knows no more than the totals do. */
static bool was_sampled(const struct course *course)
{
	return course->count > 1 ||
	       (course->count == 1 && course->stretches->value[COLUMN_MEMORY] > 0);
}

void part_history(struct buf *out, const struct record *record)
{
	const struct series *series = &record->series;
	const struct record *run =
		series->typical < series->count ? &series->runs[series->typical] : record;
	struct course course = course_of(&record->timeline, CHART_SLOTS);
	double end_s = fold(FOLD_MAX, course.count ? course.stretches[course.count - 1].end_s : 0,
			    plausible_seconds(run->metrics[METRIC_WALL]));
	struct stack stack = { .out = out, .axis = axis_to(end_s, UNIT_SECONDS, MOST_TICKS, 1e-5) };
	bool has_curves = was_sampled(&course), has_spans = record->costs.process_count > 1;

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

	for (size_t i = 0; has_curves && i < course.count; i++)
		add_slot(&stack, &course.stretches[i]);
	if (has_curves || has_spans) {
		stack_begin(&stack, "Charts over time");
		if (has_curves)
			add_curves(&stack, &course, run);
		if (has_spans)
			add_processes(&stack, record);
		stack_end(&stack);
	}
	free(course.stretches);
}
