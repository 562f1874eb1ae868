#include "config.h"

#include "output/view/profile_tables.h"

#include "base/quote.h"
#include "base/shorten.h"
#include "record/profile_sum.h"
#include "record/statistics.h"

#include <stdlib.h>

#define LONGEST_NAME 90
#define LEAST_SHARE 0.005
#define NOTABLE_WAIT 0.05
#define NOTABLE_WAIT_S 0.01
/* With fewer, a share can be off by more than 5 points. */
#define ENOUGH_SAMPLES 400

void describe_frame(struct buf *out, const struct frame *frame, size_t longest)
{
	struct buf text = { 0 };
	const char *module = frame->kind == FRAME_PYTHON_CODE ? NULL : frame->module;

	/* The name of a function without a symbol may have the module in it. */
	if (module && after_prefix(frame->name, module) && strstr(frame->name, "0x"))
		module = NULL;
	shorten(&text, frame->name, longest);
	if (module || frame->file) {
		buf_printf(&text, " (%s%s%s", module ? module : "",
			   module && frame->file ? ", " : "",
			   frame->file ? base_name(frame->file) : "");
		if (frame->file && frame->line > 0)
			buf_printf(&text, ":%d", frame->line);
		buf_putc(&text, ')');
	}
	quote_visible(out, buf_text(&text));
	out->failed |= text.failed;
	buf_free(&text);
}

void describe_sampling(struct buf *out, const struct record *record)
{
	const struct profile *profile = &record->profile;

	buf_puts(out, profile->samples == 1 ? "sample" : "samples");
	if (record->series.counted > 1)
		buf_printf(out, " in %zu runs", record->series.counted);
	if (measured(profile->rate_hz))
		buf_printf(out, " at %s Hz", units_plain(profile->rate_hz, 0).text);
	buf_puts(out, profile->method == PROFILE_PERF ? ", by perf events" : ", by timers");
	if (profile->samples >= 1 && measured(profile->whole_stacks_percent))
		buf_printf(out, "; %s%% have whole stacks",
			   units_plain(profile->whole_stacks_percent, 1).text);
	/* Two standard errors of a share of one half. */
	if (profile->samples >= 1 && profile->samples < ENOUGH_SAMPLES)
		buf_printf(out, "; a share may be off by %.0f points",
			   100 / square_root(profile->samples));
}

static void time_cells(struct table *table, const char *heading, double seconds, double whole_s)
{
	table_cell(table, heading, seconds, units_seconds);
	table_cell(table, "share", whole_s > 0 ? 100 * seconds / whole_s : UNMEASURED, table_share);
}

static struct quantity ratio(double value)
{
	return units_printf("%.2f", value);
}

void function_cells(struct table *table, const struct record *record,
		    const struct profile_function *function, double whole_s)
{
	const struct profile *profile = &record->profile;
	struct function_spread spread = profile_spread(profile, function->frame);
	bool has_spread = record->ranks.count > 1 && spread.max_self_s > 0 && function->self_s > 0;
	/* In a series the spread is of one run, and the mean is not. */
	double imbalance = record->series.counted > 1
				   ? UNMEASURED
				   : spread.max_self_s * profile->ranks / function->self_s;

	time_cells(table, "self", function->self_s, whole_s);
	table_cell(table, "total", function->total_s, units_seconds);
	table_cell(table, "rank min", has_spread ? spread.min_self_s : UNMEASURED, units_seconds);
	table_cell(table, "rank max", has_spread ? spread.max_self_s : UNMEASURED, units_seconds);
	table_cell(table, "on rank", has_spread ? spread.max_self_rank : UNMEASURED, table_whole);
	table_cell(table, "imbalance", has_spread ? imbalance : UNMEASURED, ratio);
}

void hot_functions_table(struct table *table, const struct record *record, size_t most)
{
	size_t count, shown = 0, others = 0;
	struct profile_function *functions = profile_functions(&record->profile.tree, &count);
	double whole_s = profile_whole(&record->profile.tree).cpu_s, rest_s = 0;
	struct buf *name;

	for (; shown < MIN(count, most) && functions[shown].self_s > LEAST_SHARE * whole_s &&
	       (name = table_row(table));
	     shown++) {
		describe_frame(name, functions[shown].frame, LONGEST_NAME);
		function_cells(table, record, &functions[shown], whole_s);
	}
	for (; shown < count && functions[shown].self_s > 0; shown++, others++)
		rest_s += functions[shown].self_s;
	if (others > 0 && (name = table_row(table))) {
		buf_printf(name, "(%zu more in the record of --json)", others);
		time_cells(table, "self", rest_s, whole_s);
	}
	free(functions);
}

/* Frames of a higher rank say more to the reader about a stack. */
static int rank_as_caller(const struct frame *frame)
{
	if (frame->kind == FRAME_PYTHON_CODE)
		return 2;
	return frame->kind != FRAME_PROGRAM && frame->kind != FRAME_OTHER &&
	       !frame_is_of_runtime(frame);
}

/*
 * Charges each stack's CPU time, or else its waiting, to its innermost frame of the highest rank.
 * In `callers`, that frame is at the top, with the stack's last frame below it. Both get the time
 * as their self time.
 */
static void charge_callers(struct call_tree *callers, const struct call_tree *tree, bool of_waits)
{
	uint32_t *caller_of = calloc(tree->count + 1, sizeof(*caller_of));

	for (uint32_t id = 1; caller_of && id <= tree->count; id++) {
		const struct profile_node *node = profile_node(tree, id);
		const struct frame *frame = call_tree_frame(tree, id);
		uint32_t above = caller_of[node->node.parent];
		bool is_caller = !above || (rank_as_caller(frame) > 0 &&
					    rank_as_caller(frame) >=
						    rank_as_caller(call_tree_frame(tree, above)));
		const struct frame *caller =
			call_tree_frame(tree, caller_of[id] = is_caller ? id : above);
		double seconds = of_waits ? node->self_wait_s : node->self_s;
		if (seconds == 0 || (!of_waits && caller->kind != FRAME_PYTHON_CODE))
			continue;
		uint32_t top = profile_add(callers, 0, caller, seconds, 0);
		if (top)
			profile_add(callers, top, frame, seconds, 0);
	}
	free(caller_of);
}

/* Takes the child with the most time out of the running, and returns it; 0 if none is left. */
static uint32_t take_longest(struct call_tree *callers, uint32_t parent, double *seconds)
{
	const struct call_node *above = call_tree_node(callers, parent);
	uint32_t longest = 0;

	*seconds = 0;
	for (uint32_t id = above->first_child; id;
	     id = profile_node(callers, id)->node.next_sibling) {
		double own = profile_round(profile_node(callers, id)->self_s);
		if (own > *seconds || (own == *seconds && longest &&
				       frames_compare(call_tree_frame(callers, id),
						      call_tree_frame(callers, longest)) < 0)) {
			*seconds = own;
			longest = id;
		}
	}
	if (longest)
		profile_node(callers, longest)->self_s = 0;
	return longest;
}

static void callers_table(struct table *table, const struct call_tree *tree, bool of_waits,
			  size_t most)
{
	struct call_tree callers = { .schema = tree->schema };
	struct profile_total whole = profile_whole(tree);
	double whole_s = of_waits ? whole.wait_s : whole.cpu_s, seconds, in_callee;
	struct buf *name;

	charge_callers(&callers, tree, of_waits);
	for (uint32_t id; table->row_count < most && (id = take_longest(&callers, 0, &seconds)) &&
			  seconds > LEAST_SHARE * whole_s && (name = table_row(table));) {
		const struct frame *caller = call_tree_frame(&callers, id);
		uint32_t callee = take_longest(&callers, id, &in_callee);
		describe_frame(name, caller, LONGEST_NAME);
		if (callee && in_callee > seconds / 2 &&
		    call_tree_frame(&callers, callee) != caller) {
			buf_puts(name, in_callee > 0.95 * seconds ? ", in " : ", mostly in ");
			describe_frame(
				name,
				&(struct frame){ .name = call_tree_frame(&callers, callee)->name },
				LONGEST_NAME / 2);
		}
		time_cells(table, of_waits ? "waited" : "cpu", seconds, whole_s);
	}
	call_tree_free(&callers);
}

void python_functions_table(struct table *table, const struct record *record, size_t most)
{
	callers_table(table, &record->profile.tree, false, most);
}

void waiting_functions_table(struct table *table, const struct record *record, size_t most)
{
	const struct call_tree *tree = &record->profile.tree;
	double least = MAX(NOTABLE_WAIT * record->metrics[METRIC_WALL], NOTABLE_WAIT_S);

	if (profile_whole(tree).wait_s >= least)
		callers_table(table, tree, true, most);
}
