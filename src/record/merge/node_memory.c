/* A node's memory, from what its ranks saw of each other. */
#include "config.h"

#include "record/merge/merge.h"

/* Sums that can be further than this above the truth get a warning. */
#define TOLERANCE 0.03
#define TOLERANCE_BYTES (16 * MIB)

static const struct {
	enum metric metric;
	size_t offset;
} peaks[] = {
	{ METRIC_PEAK_MEMORY, offsetof(struct node_memory, peak_memory_bytes) },
	{ METRIC_PEAK_MEMORY_UPPER, offsetof(struct node_memory, peak_memory_upper_bytes) },
	{ METRIC_PEAK_NEEDED, offsetof(struct node_memory, peak_needed_bytes) },
	{ METRIC_PEAK_SWAP, offsetof(struct node_memory, peak_swap_bytes) },
};

/* Adds ranks that have one roster. Returns the least that they are known to have held at once. */
static double add_group(double *sums, const struct rank *first, const struct rank *end)
{
	double watched_s = 0, byte_seconds = 0, mean = UNMEASURED, least = 0;

	for (const struct rank *rank = first; rank < end; rank++) {
		const struct node_memory *seen = &rank->node_memory;
		mean = fold(FOLD_SUM, mean, rank->metrics[METRIC_MEAN_MEMORY]);
		watched_s = fold(FOLD_SUM, watched_s, seen->watched_s);
		byte_seconds =
			fold(FOLD_SUM, byte_seconds, seen->watched_s * seen->mean_memory_bytes);
	}
	sums[METRIC_MEAN_MEMORY] = fold(FOLD_SUM, sums[METRIC_MEAN_MEMORY],
					watched_s > 0 ? byte_seconds / watched_s : mean);
	for (size_t i = 0; i < COUNT_OF(peaks); i++) {
		enum metric id = peaks[i].metric;
		double highest = UNMEASURED, sum = UNMEASURED;
		for (const struct rank *rank = first; rank < end; rank++) {
			const char *seen = (const char *)&rank->node_memory;
			highest = fold(FOLD_MAX, highest, rank->metrics[id]);
			highest =
				fold(FOLD_MAX, highest, *(const double *)(seen + peaks[i].offset));
			sum = fold(FOLD_SUM, sum, rank->metrics[id]);
		}
		if (id == METRIC_PEAK_MEMORY)
			least = highest;
		if (id == METRIC_PEAK_MEMORY_UPPER)
			highest = fold(FOLD_MAX, MIN(highest, sum), least);
		sums[id] = fold(FOLD_SUM, sums[id], watched_s > 0 ? highest : sum);
	}
	return least;
}

void merge_node_memory(struct node *node, const struct rank *ranks)
{
	const struct rank *last = ranks + node->rank_count;
	double least = 0;

	node->metrics[METRIC_MEAN_MEMORY] = UNMEASURED;
	for (size_t i = 0; i < COUNT_OF(peaks); i++)
		node->metrics[peaks[i].metric] = UNMEASURED;
	for (const struct rank *first = ranks, *end; first < last; first = end) {
		end = first + 1;
		while (end < last && end->node_memory.roster == first->node_memory.roster)
			end++;
		least = fold(FOLD_MAX, least, add_group(node->metrics, first, end));
	}
	node->memory_is_summed =
		node->metrics[METRIC_PEAK_MEMORY] > least * (1 + TOLERANCE) + TOLERANCE_BYTES;
}
