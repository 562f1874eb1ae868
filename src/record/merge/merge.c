#include "config.h"

#include "record/merge/merge.h"

#include "base/buf.h"

#include <stdlib.h>

static double time_in_mpi(const struct preload_data *preload)
{
	double seconds = UNMEASURED;

	for (size_t i = 0; i < preload->call_count; i++) {
		const struct call_sum *sum = &preload->calls[i];
		bool is_overhead = same(sum->name, "MPI_Init") ||
				   same(sum->name, "MPI_Init_thread") ||
				   same(sum->name, "MPI_Finalize");
		if (sum->kind == FRAME_MPI)
			seconds = fold(FOLD_SUM, seconds, is_overhead ? 0 : sum->wall_s);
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
		.mpi_s = time_in_mpi(&record->preload),
		.counts = calloc(record->counter_count + 1, sizeof(*rank->counts)),
		.cpus = cpus,
	};
	memcpy(rank->host, record->host, sizeof(rank->host));
	memcpy(rank->metrics, record->metrics, sizeof(rank->metrics));
	for (size_t i = 0; rank->counts && i < record->counter_count; i++)
		rank->counts[i] = record->counters[i].value;
	record->ranks = (struct ranks){ .size = size, .list = rank, .count = 1 };

	for (size_t i = 0; i < record->gpu_count; i++)
		memcpy(record->gpus[i].host, record->host, sizeof(record->gpus[i].host));
	for (size_t i = 0; i < record->costs.process_count; i++)
		record->costs.processes[i].rank = number;
	for (size_t i = 0; i < record->preload.thread_count; i++)
		record->preload.threads[i].rank = number;
	for (struct region *region = record->preload.regions;
	     region && region < record->preload.regions + record->preload.region_count; region++) {
		region->ranks = 1;
		region->longest_wall_s = region->wall_s;
	}
	return true;
}

static bool same_events(const struct record *job, const struct record *part)
{
	for (size_t i = 0; i < job->counter_count && i < part->counter_count; i++)
		if (!same(job->counters[i].name, part->counters[i].name))
			return false;
	return job->counter_count == part->counter_count;
}

static struct count *no_counts(struct count *old, size_t count)
{
	struct count *counts = calloc(count + 1, sizeof(*counts));

	free(old);
	for (size_t i = 0; counts && i < count; i++)
		counts[i].value = UNMEASURED;
	return counts;
}

/* Leaves the part with no counts, in arrays of the job's length. */
static void forget_counts(struct record *part, size_t count)
{
	struct preload_data *preload = &part->preload;

	for (size_t i = 0; i < part->ranks.count; i++) {
		free(part->ranks.list[i].counts);
		part->ranks.list[i].counts = NULL;
	}
	for (size_t i = 0; i < preload->thread_count; i++)
		preload->threads[i].counts = no_counts(preload->threads[i].counts, count);
	for (size_t i = 0; i < preload->region_count; i++)
		preload->regions[i].counts = no_counts(preload->regions[i].counts, count);
}

static void merge_counters(struct record *job, struct record *part)
{
	if (!same_events(job, part)) {
		forget_counts(part, job->counter_count);
		return;
	}
	for (size_t i = 0; i < job->counter_count; i++) {
		struct counter *sum = &job->counters[i];
		const struct counter *more = &part->counters[i];
		if (!measured(more->value))
			continue;
		sum->coverage =
			measured(sum->value) ? MIN(sum->coverage, more->coverage) : more->coverage;
		sum->value = fold(FOLD_SUM, sum->value, more->value);
		sum->user_only |= more->user_only;
	}
}

/* Among the first `count` of the job's. GPUs without an address are told apart by their places. */
static struct gpu *find_gpu(struct record *job, size_t count, const struct gpu *gpu, size_t place)
{
	for (size_t i = 0, on_host = 0; i < count; i++) {
		struct gpu *known = &job->gpus[i];
		if (same(known->host, gpu->host) &&
		    (gpu->pci[0] ? same(known->pci, gpu->pci) && same(known->name, gpu->name)
				 : on_host++ == place))
			return known;
	}
	return NULL;
}

/* Each rank has read the whole device, but only its own memory on it. True if none was new. */
static bool merge_gpus(struct record *job, const struct record *part)
{
	size_t before = job->gpu_count;

	for (size_t i = 0; i < part->gpu_count; i++) {
		const struct gpu *gpu = &part->gpus[i];
		struct gpu *known = find_gpu(job, before, gpu, i);
		if (!known) {
			struct gpu *gpus = array_grow(job->gpus, job->gpu_count, sizeof(*gpus));
			if (gpus)
				(job->gpus = gpus)[job->gpu_count++] = *gpu;
			continue;
		}
		/* The means are those of the rank that saw most of the energy. */
		bool saw_more = !(gpu->figure[FIGURE_ENERGY] <= known->figure[FIGURE_ENERGY]);
		for (int figure = 0; figure < FIGURE_COUNT; figure++) {
			bool is_mean = figure == FIGURE_MEAN_POWER || figure == FIGURE_MEAN_BUSY;
			enum fold how = figure == FIGURE_JOB_PEAK_MEMORY ? FOLD_SUM
					: is_mean                        ? FOLD_LAST
									 : FOLD_MAX;
			if (!is_mean || saw_more)
				known->figure[figure] =
					fold(how, known->figure[figure], gpu->figure[figure]);
		}
	}
	return job->gpu_count == before;
}

/* A note that several ranks have is kept once, in the words of the first. */
static void merge_notes(struct record *job, const struct record *part)
{
	for (size_t i = 0; i < part->note_count; i++) {
		const struct note *note = &part->notes[i],
				  *known = record_find_note(job, note->name);
		if (!known || (note->warning && !known->warning))
			(note->warning ? record_warn : record_note)(job, note->name, note->reason,
								    "%s", note->text);
	}
}

static void move_ranks(struct record *job, struct ranks *part)
{
	struct ranks *ranks = &job->ranks;

	for (size_t i = 0; i < part->count; i++) {
		struct rank *list = array_grow(ranks->list, ranks->count, sizeof(*list));
		if (list)
			(ranks->list = list)[ranks->count++] = part->list[i];
		else
			rank_free(&part->list[i]);
	}
	part->count = 0;
	ranks->size = MAX(ranks->size, part->size);
}

#define SWAP(type, a, b)         \
	do {                     \
		type kept = (a); \
		(a) = (b);       \
		(b) = kept;      \
	} while (0)

void merge_records(struct record *job, struct record *part)
{
	merge_series(job, part);
	/* The job goes by the name of its lowest rank. */
	if (job->ranks.count == 0 ||
	    (part->ranks.count > 0 && part->ranks.list->rank < job->ranks.lowest)) {
		SWAP(char *const *, job->command, part->command);
		SWAP(char **, job->own_command, part->own_command);
		memcpy(job->host, part->host, sizeof(job->host));
		job->pid = part->pid;
		job->ranks.lowest = part->ranks.count > 0 ? part->ranks.list->rank : 0;
	}
	if (job->ranks.count == 0) {
		SWAP(struct counter *, job->counters, part->counters);
		SWAP(size_t, job->counter_count, part->counter_count);
		job->started_ns = part->started_ns;
		job->limits = part->limits;
		job->timeline.limit = part->timeline.limit;
	} else {
		merge_counters(job, part);
		job->started_ns = MIN(job->started_ns, part->started_ns);
	}
	bool same_gpus = merge_gpus(job, part);
	merge_preload(job, part, same_gpus);
	merge_timelines(&job->timeline, &part->timeline, same_gpus);
	costs_merge(&job->costs, &part->costs);
	merge_notes(job, part);
	move_ranks(job, &part->ranks);
}
