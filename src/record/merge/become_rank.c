/* Turning the record of one run into that of a job with one rank. */
#include "config.h"

#include "record/merge/merge.h"

#include "base/buf.h"
#include "record/profile_sum.h"

#include <stdlib.h>

#define MOST_SPANS_OF_RANKS 200000

static double time_in_mpi(const struct call_tree *calls)
{
	double seconds = UNMEASURED;

	for (uint32_t id = 1; id <= calls->count; id++) {
		const struct library_call *call = call_tree_node(calls, id);
		const struct frame *frame = call_tree_frame(calls, id);
		bool is_overhead = same(frame->name, "MPI_Init") ||
				   same(frame->name, "MPI_Init_thread") ||
				   same(frame->name, "MPI_Finalize");
		if (frame->kind == FRAME_MPI)
			seconds = fold(FOLD_SUM, seconds, is_overhead ? 0 : call->wall_s);
	}
	return seconds;
}

static int longest_first(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a < *b) - (*a > *b);
}

/* The length above which at most `most` visits are; negative if there are no more than that. */
static double length_to_exceed(const struct preload_data *preload, size_t most)
{
	double *lengths = NULL, length = -1;
	size_t count = 0;

	for (size_t i = 0; i < preload->span_count; i++) {
		const struct visit *visits = preload->spans[i].visits;
		for (size_t k = 0; k < preload->spans[i].visit_count; k++)
			APPEND(lengths, count, visits[k].end_s - visits[k].start_s);
	}
	if (lengths && count > most) {
		qsort(lengths, count, sizeof(*lengths), longest_first);
		length = lengths[most];
	}
	free(lengths);
	return length;
}

/* The ranks share the limit. Each keeps its longest spans, and so those around each one. */
static void share_spans(struct record *record, int number, int size)
{
	struct preload_data *preload = &record->preload;
	size_t most = MOST_SPANS_OF_RANKS / MAX(size, 1), groups = 0;
	double too_short = length_to_exceed(preload, most);

	for (size_t i = 0; i < preload->span_count; i++) {
		struct region_spans group = preload->spans[i];
		group.rank = number;
		group.visit_count = 0;
		for (size_t k = 0; k < preload->spans[i].visit_count; k++)
			if (group.visits[k].end_s - group.visits[k].start_s > too_short)
				group.visits[group.visit_count++] = group.visits[k];
		if (group.visit_count > 0) {
			preload->spans[groups++] = group;
		} else {
			free(group.name);
			free(group.visits);
		}
	}
	preload->span_count = groups;
	if (too_short >= 0)
		record_warn(record, "spans", REASON_OVER_LIMIT, "each rank keeps its %zu longest",
			    most);
}

bool merge_become_rank(struct record *record, int number, int size, char *cpus)
{
	struct rank *rank = array_grow(NULL, 0, sizeof(*rank));

	if (!rank) {
		free(cpus);
		return false;
	}
	*rank = (struct rank){
		.rank = number,
		.pid = record->pid,
		.exit = record->exit,
		.mpi_s = time_in_mpi(&record->preload.calls),
		.kernel_s = device_work_become_rank(&record->preload.device_work, number, size),
		.counters = calloc(record->counter_count + 1, sizeof(*rank->counters)),
		.binding.cpus = cpus,
		.node_memory = record->node_memory,
		.node_limit_bytes = record->request.memory_bytes,
		.node_cpus = record->request.cpus,
	};
	if (!measured(rank->mpi_s))
		rank->mpi_s = mpi_time_from_profile(record);
	memcpy(rank->host, record->host, sizeof(rank->host));
	memcpy(rank->metrics, record->metrics, sizeof(rank->metrics));
	for (size_t i = 0; rank->counters && i < record->counter_count; i++)
		rank->counters[i].value = record->counters[i].value;
	record->ranks = (struct ranks){ .size = size, .list = rank, .count = 1 };

	for (size_t i = 0; i < record->gpu_count; i++)
		memcpy(record->gpus[i].host, record->host, sizeof(record->gpus[i].host));
	for (size_t i = 0; i < record->costs.process_count; i++)
		record->costs.processes[i].rank = number;
	for (size_t i = 0; i < record->preload.thread_count; i++)
		record->preload.threads[i].rank = number;
	share_spans(record, number, size);
	for (uint32_t id = 1; id <= record->preload.regions.count; id++) {
		struct region *region = call_tree_node(&record->preload.regions, id);
		region->ranks = 1;
		region->longest_wall_s = region->wall_s;
	}
	return profile_become_rank(&record->profile, number);
}
