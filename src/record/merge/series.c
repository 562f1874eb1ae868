#include "config.h"

#include "record/merge/merge.h"

#include <stdlib.h>

void merge_series(struct record *job, struct record *part)
{
	struct series *all = &job->series, *more = &part->series;
	bool is_first = job->ranks.count == 0;

	all->counted = is_first ? more->counted : MIN(all->counted, more->counted);
	all->planned = is_first ? more->planned : MIN(all->planned, more->planned);
	all->warmups = is_first ? more->warmups : MIN(all->warmups, more->warmups);
	all->stopped_by = all->stopped_by ? all->stopped_by : more->stopped_by;
	for (size_t i = 0; i < more->count; i++) {
		struct record empty;
		record_init(&empty);
		if (i < all->count || series_add(all, &empty))
			merge_records(&all->runs[i], &more->runs[i]);
	}
	all->counted = MIN(all->counted, all->count);
}

/* Cores are named once for the whole series. Both lists are in the order of the ranks. */
static void copy_cores(struct ranks *run, const struct ranks *job)
{
	size_t next = 0;

	for (size_t i = 0; i < run->count; i++) {
		struct rank *rank = &run->list[i];
		while (next + 1 < job->count && job->list[next].rank < rank->rank)
			next++;
		if (!rank->cores && job->list[next].rank == rank->rank && job->list[next].cores)
			rank->cores = strdup(job->list[next].cores);
	}
}

void merge_conclude_series(struct record *job)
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
