#include "config.h"

#include "record/merge/job.h"

#include "base/cpuset.h"
#include "record/merge/merge.h"
#include "record/round.h"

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

void job_conclude(struct record *job, const char *cause)
{
	merge_conclude(job);
	if (job->series.count > 0)
		merge_conclude_series(job);
	note_missing(job, cause);
	warn_of_oversubscription(job);
	record_round(job);
}
