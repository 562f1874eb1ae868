#include "config.h"

#include "record/profile_sum.h"

#include "record/record.h"

#include <stdlib.h>

/* Leaves room, so that not every further rank needs a pruning. */
#define NODES_AFTER_PRUNING (PROFILE_NODES_MOST / 4 * 3)

bool profile_become_rank(struct profile *profile, int rank)
{
	if (!profile->method)
		return true;
	size_t count, done = 0;
	struct profile_function *functions = profile_functions(&profile->tree, &count);

	profile->ranks = 1;
	for (uint32_t id; done < count; done++) {
		const struct profile_function *function = &functions[done];
		if (!(id = call_tree_child(&profile->spreads, 0, function->frame)))
			break;
		struct function_spread *spread = call_tree_node(&profile->spreads, id);
		spread->ranks = 1;
		spread->min_self_s = spread->max_self_s = function->self_s;
		spread->min_total_s = spread->max_total_s = function->total_s;
		spread->max_self_rank = spread->max_total_rank = rank;
	}
	bool is_whole = functions && done == count;
	free(functions);
	return is_whole;
}

struct function_spread profile_spread(const struct profile *profile, const struct frame *frame)
{
	uint32_t id = call_tree_find(&profile->spreads, 0, frame);
	struct function_spread spread = { 0 };

	if (id)
		spread = *(struct function_spread *)call_tree_node(&profile->spreads, id);
	else
		schema_for_each(&function_spread_schema, field)
			*(double *)field_at(field, &spread) = UNMEASURED;
	if (spread.ranks < profile->ranks)
		spread.min_self_s = spread.min_total_s = 0;
	return spread;
}

/* The lower rank wins a tie, so that the order of merging does not matter. */
static double rank_with_most(double a, double a_rank, double b, double b_rank)
{
	return a > b ? a_rank : b > a ? b_rank : MIN(a_rank, b_rank);
}

static bool add_spread(struct call_tree *spreads, const struct frame *frame,
		       struct function_spread more)
{
	size_t known = spreads->count;
	uint32_t id = call_tree_child(spreads, 0, frame);
	struct function_spread *sum = call_tree_node(spreads, id);

	if (id > known) {
		more.node = sum->node;
		*sum = more;
	} else if (id) {
		more.max_self_rank = rank_with_most(sum->max_self_s, sum->max_self_rank,
						    more.max_self_s, more.max_self_rank);
		more.max_total_rank = rank_with_most(sum->max_total_s, sum->max_total_rank,
						     more.max_total_s, more.max_total_rank);
		fields_merge(spreads->schema, sum, &more, (struct merge_scope){ 0 });
	}
	return id != 0;
}

/* Adds the spreads that `from` has for the frames of its tree. */
static bool add_spreads(struct call_tree *spreads, const struct profile *from)
{
	for (size_t i = 0; i < from->tree.frame_count; i++) {
		struct function_spread spread = profile_spread(from, &from->tree.frames[i]);
		if (measured(spread.ranks) && !add_spread(spreads, &from->tree.frames[i], spread))
			return false;
	}
	return true;
}

static bool keep_within_limit(struct profile *profile)
{
	struct call_tree spreads = { .schema = profile->spreads.schema };

	if (profile->tree.count <= PROFILE_NODES_MOST)
		return true;
	bool is_done = profile_prune(&profile->tree, NODES_AFTER_PRUNING) &&
		       add_spreads(&spreads, profile);
	call_tree_free(&profile->spreads);
	profile->spreads = spreads;
	return is_done;
}

static bool add_stacks(struct profile *sum, const struct profile *more)
{
	const struct call_tree *tree = &more->tree;
	uint32_t *ids_in_sum = calloc(tree->count + 1, sizeof(*ids_in_sum));
	bool is_whole = ids_in_sum != NULL;
	double samples = sum->samples + more->samples;

	for (uint32_t id = 1; is_whole && id <= tree->count; id++) {
		const struct profile_node *node = profile_node(tree, id);
		ids_in_sum[id] =
			profile_add(&sum->tree, ids_in_sum[node->node.parent],
				    call_tree_frame(tree, id), node->self_s, node->self_wait_s);
		is_whole = ids_in_sum[id] != 0;
	}
	free(ids_in_sum);
	sum->method = MAX(sum->method, more->method);
	sum->rate_hz = fold(FOLD_MIN, sum->rate_hz, more->rate_hz);
	if (samples > 0)
		sum->whole_stacks_percent = fold(FOLD_SUM, sum->whole_stacks_percent * sum->samples,
						 more->whole_stacks_percent * more->samples) /
					    samples;
	sum->samples = samples;
	return is_whole;
}

bool profile_add_ranks(struct profile *sum, const struct profile *more)
{
	if (!more->method)
		return true;
	bool is_whole = add_stacks(sum, more) && add_spreads(&sum->spreads, more);
	sum->ranks += more->ranks;
	return keep_within_limit(sum) && is_whole;
}

/* The record has the typical run's profile already. */
void profile_conclude_series(struct record *record)
{
	const struct series *series = &record->series;
	struct profile *sum = &record->profile;
	double runs = 0, cpu_s = 0;
	bool is_whole = true;

	for (size_t i = 0; i < series->counted; i++) {
		const struct record *run = &series->runs[i];
		if (!run->profile.method)
			continue;
		if (i != series->typical)
			is_whole &= add_stacks(sum, &run->profile) && keep_within_limit(sum);
		cpu_s += run->metrics[METRIC_CPU];
		runs++;
	}
	double factor = record->metrics[METRIC_CPU] / cpu_s;
	for (uint32_t id = 1; runs > 1 && id <= sum->tree.count; id++) {
		struct profile_node *node = profile_node(&sum->tree, id);
		node->self_s = profile_round(node->self_s * (isfinite(factor) ? factor : 1 / runs));
		node->self_wait_s = profile_round(node->self_wait_s / runs);
	}
	if (!is_whole)
		record_warn(record, "profile", REASON_OUT_OF_MEMORY, "some runs' stacks were lost");
}
