/* The record of a job, once all the parts that will come have been merged into it. */
#include "config.h"

#include "record/merge/merge.h"

#include "base/cpuset.h"

#define LONGEST_LIST_OF_RANKS 200

static void note_missing(struct record *job, const char *cause)
{
	struct buf list = { 0 };
	size_t cursor = 0;
	int missing = 0;

	for (int first = 0, count; (count = ranks_next_gap(&job->ranks, &cursor, &first)) > 0;
	     first += count) {
		missing += count;
		if (list.len < LONGEST_LIST_OF_RANKS)
			list_add_range(&list, first, first + count - 1);
		else if (!has_suffix(list.data, "..."))
			buf_puts(&list, ",...");
	}
	if (missing > 0)
		record_warn(job, "missing_ranks", REASON_RANKS_MISSING,
			    "%d of %d never reported (%s): %s", missing, job->ranks.size,
			    buf_text(&list), cause);
	buf_free(&list);
}

/* Cores are named once for the whole series. Both lists are in the order of the ranks. */
static void copy_cores(struct ranks *run, const struct ranks *job)
{
	size_t next = 0;

	for (size_t i = 0; i < run->count; i++) {
		struct rank *rank = &run->list[i];
		while (next + 1 < job->count && job->list[next].rank < rank->rank)
			next++;
		if (!rank->binding.cores && job->list[next].rank == rank->rank &&
		    job->list[next].binding.cores)
			rank->binding.cores = strdup(job->list[next].binding.cores);
	}
}

static void conclude_series(struct record *job)
{
	struct series *series = &job->series;
	/* Ranks do not wait for each other, so some may have gone on after another had stopped. */
	size_t kept = MAX(MIN(series->counted + 1, (size_t)series->planned), 1);

	while (series->count > kept)
		record_free(&series->runs[--series->count]);
	series->counted = MIN(series->counted, series->count);
	for (size_t i = 0; i < series->count; i++) {
		merge_conclude(&series->runs[i]);
		copy_cores(&series->runs[i].ranks, &job->ranks);
	}
	series_conclude(job);
}

void job_conclude(struct record *job, const char *cause)
{
	merge_conclude(job);
	if (job->series.count > 0)
		conclude_series(job);
	note_missing(job, cause);
	warn_of_oversubscription(job);
	record_round(job);
}
