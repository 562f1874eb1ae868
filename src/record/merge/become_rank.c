/* Turning the record of one run into that of a job with one rank. */
#include "config.h"

#include "record/merge/merge.h"

#include "base/buf.h"
#include "record/profile_sum.h"

#include <stdlib.h>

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
	for (uint32_t id = 1; id <= record->preload.regions.count; id++) {
		struct region *region = call_tree_node(&record->preload.regions, id);
		region->ranks = 1;
		region->longest_wall_s = region->wall_s;
	}
	return profile_become_rank(&record->profile, number);
}
