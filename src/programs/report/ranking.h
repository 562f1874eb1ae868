/* Many records as a table, the costliest first. */
#ifndef TIMEM_PROGRAMS_REPORT_RANKING_H
#define TIMEM_PROGRAMS_REPORT_RANKING_H

#include "output/text/lines.h"
#include "programs/report/record_index.h"

/* What the figures of a record cover. */
struct extent {
	double length_s; /* of a series, from its first start to its last end */
	int missing_ranks;
};

struct ranking {
	struct record_index index;
	const char *event;      /* whose counts the keys are, if the roster goes by no metric */
	struct extent *extents; /* by the entries' numbers */
	size_t series, incomplete_jobs;
	/* From ranking_conclude. */
	const char **commands; /* of the entries, in their order */
	int64_t origin_ns;     /* the first start that is known */
};

void ranking_init(struct ranking *ranking);
/* False if memory runs out. */
bool ranking_add(struct ranking *ranking, const struct record *record, double key);
/* Sorts it, as all that follows needs. False if memory runs out. */
bool ranking_conclude(struct ranking *ranking);
void ranking_free(struct ranking *ranking);

/* From the origin; unmeasured if the entry's start is not known. */
double ranking_start_s(const struct ranking *ranking, const struct index_entry *entry);
double ranking_end_s(const struct ranking *ranking, const struct index_entry *entry);
/* From the first start to the last end; unmeasured if a start is not known. */
double ranking_elapsed_s(const struct ranking *ranking);

/* Unmeasured if it lacks none, so that a table has the column only when there is cause. */
double ranking_missing_ranks(const struct ranking *ranking, const struct index_entry *entry);
/* The peak of the tree; or if no record has that, of the largest process. */
enum metric ranking_memory(const struct ranking *ranking);

/* The figure that stands for the entries' keys, beside the metrics. */
#define FIGURE_EVENT METRIC_COUNT

static inline double ranking_value(const struct index_entry *entry, size_t figure)
{
	return figure == FIGURE_EVENT ? entry->key : entry->metrics[figure];
}

/* These say what the totals leave out, in a call of `note` for each thing. */
typedef void ranking_noter(void *context, const char *text);
void ranking_note_extents(const struct ranking *ranking, ranking_noter *note, void *context);
void ranking_note_gaps(const struct ranking *ranking, size_t figure, ranking_noter *note,
		       void *context);

/* Shows `top` rows, or with 0 all. */
void ranking_text(struct lines *lines, const struct ranking *ranking, size_t top);
/* A page whose table sorts. Of a great many records, it holds the highest of each column. */
void ranking_page(struct buf *out, const struct ranking *ranking);

#endif
