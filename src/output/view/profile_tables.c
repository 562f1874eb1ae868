#include "config.h"

#include "output/view/profile_tables.h"

#include "base/quote.h"
#include "base/shorten.h"
#include "record/frame_origin.h"
#include "record/profile_sum.h"
#include "record/statistics.h"

#include <stdlib.h>

#define LONGEST_NAME 90
#define LEAST_SHARE 0.004
#define LEAST_SHARE_OF_CALLER 0.01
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
	/* Timers follow the kernel's tick, which may be slower. */
	if (measured(profile->rate_hz))
		buf_printf(out, " at %s%s Hz", profile->method == PROFILE_TIMER ? "up to " : "",
			   units_plain(profile->rate_hz, 0).text);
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

/* The higher this is, the more a frame tells the reader about its stack. */
static int interest_of(const struct frame *frame, bool has_ranks)
{
	if (frame->kind == FRAME_PYTHON_CODE)
		return 2;
	return frame->kind != FRAME_PROGRAM && frame->kind != FRAME_OTHER &&
	       !frame_is_of_runtime(frame) && !(has_ranks && frame_serves_mpi(frame));
}

/*
 * Charges each stack's CPU time, or else its waiting, to the innermost of its most interesting
 * frames. In `callers`, that frame is at the top, with the stack's last frame below it. Both get
 * the time as their self time. Returns the sum.
 */
static double charge_callers(struct call_tree *callers, const struct record *record, bool of_waits)
{
	const struct call_tree *tree = &record->profile.tree;
	struct {
		const struct frame *frame;
		int interest;
	} *best = calloc(tree->count + 1, sizeof(*best));
	bool has_ranks = record->ranks.size > 0;
	double sum_s = 0;

	for (uint32_t id = 1; best && id <= tree->count; id++) {
		const struct profile_node *node = profile_node(tree, id);
		const struct frame *frame = call_tree_frame(tree, id);
		int interest = interest_of(frame, has_ranks);
		best[id] = best[node->node.parent];
		if (!best[id].frame || interest >= MAX(best[id].interest, 1)) {
			best[id].frame = frame;
			best[id].interest = interest;
		}
		double seconds = of_waits ? node->self_wait_s : node->self_s;
		/* MPI's own threads wait from start to end. */
		bool is_of_mpi = has_ranks && best[id].interest == 0 && frame->kind != FRAME_OTHER;
		if (seconds == 0 ||
		    (of_waits ? is_of_mpi : best[id].frame->kind != FRAME_PYTHON_CODE))
			continue;
		uint32_t top = profile_add(callers, 0, best[id].frame, seconds, 0);
		if (top)
			profile_add(callers, top, frame, seconds, 0);
		sum_s += seconds;
	}
	free(best);
	return profile_round(sum_s);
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

static void callers_table(struct table *table, const struct record *record, bool of_waits,
			  size_t most)
{
	struct call_tree callers = { .schema = &profile_node_schema };
	double whole_s = charge_callers(&callers, record, of_waits), seconds, in_callee;
	struct buf *name;

	if (!of_waits)
		whole_s = profile_whole(&record->profile.tree).cpu_s;
	else if (whole_s < MAX(NOTABLE_WAIT * record->metrics[METRIC_WALL], NOTABLE_WAIT_S))
		most = 0;
	for (uint32_t id; table->row_count < most && (id = take_longest(&callers, 0, &seconds)) &&
			  seconds > LEAST_SHARE_OF_CALLER * whole_s && (name = table_row(table));) {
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
	callers_table(table, record, false, most);
}

void waiting_functions_table(struct table *table, const struct record *record, size_t most)
{
	callers_table(table, record, true, most);
}
