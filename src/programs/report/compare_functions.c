#include "config.h"

#include "programs/report/compare_functions.h"

#include "record/welch.h"

#include <stdlib.h>

/* Of the counts of samples. Chance passes this once in a thousand, and many functions are tested.
 */
#define DEVIATIONS 3.3
/* Of the CPU time. */
#define NOTABLE_SHARE 0.01

struct function_time {
	struct call_node node;
	double sum_s, sum_of_squares;
	double latest_s; /* of the run that is being added */
};

/* It is never saved, and owns nothing to free. */
static const struct schema time_schema = { sizeof(struct function_time), &(const struct field){ 0 },
					   0 };

static bool is_in_command(const struct record *run, const char *file)
{
	for (char *const *word = run->command; *word; word++)
		if (same(base_name(*word), file))
			return true;
	return false;
}

/*
 * From A to B, lines move, libraries get new versions, and ./old becomes ./new. So a function goes
 * by its name and the stem of its library or script, unless that is the program itself.
 */
static uint32_t find_function(struct call_tree *functions, const struct record *run,
			      const struct frame *frame)
{
	const char *place = frame->kind == FRAME_PYTHON_CODE ? frame->file : frame->module;
	struct frame key = { .name = frame->name, .kind = frame->kind };
	struct buf stem = { 0 };

	if (place && !is_in_command(run, place = base_name(place))) {
		const char *version = strstr(place, ".so.");
		buf_add(&stem, place, version ? version - place + strlen(".so") : strlen(place));
		*(frame->kind == FRAME_PYTHON_CODE ? &key.file : &key.module) = stem.data;
	}
	uint32_t id = stem.failed ? 0 : call_tree_child(functions, 0, &key);
	buf_free(&stem);
	return id;
}

/* By the numbers of the frames. A Python function also has the native code that it called. */
static double *times_of_frames(const struct call_tree *tree)
{
	uint32_t *python_caller = calloc(tree->count + 1, sizeof(*python_caller));
	double *seconds = python_caller ? calloc(tree->frame_count + 1, sizeof(*seconds)) : NULL;

	for (uint32_t id = 1; seconds && id <= tree->count; id++) {
		const struct profile_node *node = profile_node(tree, id);
		bool is_python = call_tree_frame(tree, id)->kind == FRAME_PYTHON_CODE;
		python_caller[id] = is_python ? node->node.frame : python_caller[node->node.parent];
		seconds[python_caller[id]] += node->self_s;
		seconds[node->node.frame] += is_python ? 0 : node->self_s;
	}
	free(python_caller);
	return seconds;
}

bool function_times_add(struct function_times *times, const struct record *run)
{
	if (!run->profile.method || !(run->profile.rate_hz > 0))
		return true;
	const struct call_tree *tree = &run->profile.tree;
	struct call_tree *functions = &times->functions;
	double *seconds = times_of_frames(tree);
	bool is_whole = seconds != NULL;

	functions->schema = &time_schema;
	for (size_t i = 0; is_whole && i < tree->frame_count; i++) {
		if (seconds[i + 1] == 0)
			continue;
		uint32_t id = find_function(functions, run, &tree->frames[i]);
		if ((is_whole = id != 0))
			((struct function_time *)call_tree_node(functions, id))->latest_s +=
				seconds[i + 1];
	}
	free(seconds);
	times->cpu_s += profile_whole(tree).cpu_s;
	for (uint32_t id = 1; id <= functions->count; id++) {
		struct function_time *time = call_tree_node(functions, id);
		time->sum_s += time->latest_s;
		time->sum_of_squares += time->latest_s * time->latest_s;
		time->latest_s = 0;
	}
	times->runs++;
	times->period_s = MAX(times->period_s, 1 / run->profile.rate_hz);
	return is_whole;
}

void function_times_free(struct function_times *times)
{
	if (times->functions.schema)
		call_tree_free(&times->functions);
}

/* A run that never sampled the function counts as zero. A total is a sample of one. */
static struct welch_sample sample_of(const struct function_times *times, const struct frame *frame,
				     bool of_totals)
{
	uint32_t id = call_tree_find(&times->functions, 0, frame);
	struct welch_sample sample = { .count = of_totals ? 1 : times->runs };

	if (id) {
		const struct function_time *time = call_tree_node(&times->functions, id);
		sample.mean = time->sum_s / sample.count;
		sample.squares = MAX(time->sum_of_squares - time->sum_s * sample.mean, 0);
	}
	return sample;
}

/* The count of a function's samples is at worst Poisson's. With several runs, they vary too. */
static struct function_change change_of(const struct function_times *const *sides,
					const struct frame *frame, bool of_totals)
{
	struct welch_sample a = sample_of(sides[0], frame, of_totals);
	struct welch_sample b = sample_of(sides[1], frame, of_totals);
	double pooled_s = (a.mean * a.count + b.mean * b.count) / (a.count + b.count);
	double variance = pooled_s * (sides[0]->period_s / a.count + sides[1]->period_s / b.count);
	struct function_change change = { frame, { a.mean, b.mean }, DEVIATIONS * sqrt(variance) };

	if (fabs(b.mean - a.mean) > change.margin)
		change.margin = fold(FOLD_MAX, change.margin, welch_test(&a, &b).margin);
	return change;
}

static int by_increase(const void *left, const void *right)
{
	const struct function_change *a = left, *b = right;
	double first = a->of[1] - a->of[0], second = b->of[1] - b->of[0];

	return first != second ? (first < second) - (first > second)
			       : frames_compare(a->frame, b->frame);
}

struct function_change *function_changes(const struct function_times *a,
					 const struct function_times *b, bool of_totals,
					 size_t *count)
{
	const struct function_times *const sides[] = { a, b };
	struct function_change *changes =
		calloc(a->functions.count + b->functions.count + 1, sizeof(*changes));
	double whole_s =
		of_totals ? MAX(a->cpu_s, b->cpu_s) : MAX(a->cpu_s / a->runs, b->cpu_s / b->runs);

	*count = 0;
	for (int side = 0; changes && side < 2; side++) {
		for (uint32_t id = 1; id <= sides[side]->functions.count; id++) {
			const struct frame *frame = call_tree_frame(&sides[side]->functions, id);
			if (side == 1 && call_tree_find(&a->functions, 0, frame))
				continue;
			struct function_change change = change_of(sides, frame, of_totals);
			if (fabs(change.of[1] - change.of[0]) >
			    MAX(change.margin, NOTABLE_SHARE * whole_s))
				changes[(*count)++] = change;
		}
	}
	if (changes)
		qsort(changes, *count, sizeof(*changes), by_increase);
	return changes;
}
