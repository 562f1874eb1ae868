/* Many records as a table, the costliest first. */
#ifndef TIMEM_PROGRAMS_REPORT_RANKING_H
#define TIMEM_PROGRAMS_REPORT_RANKING_H

#include "output/text/lines.h"
#include "programs/report/row_names.h"
#include "programs/report/sweep.h"

/* The time and the ranks that a record covers. */
struct record_coverage {
	double length_s; /* of a series, from its first start to its last end */
	int missing_ranks;
};

struct parallelism {
	double *alone_s; /* of each entry: how long nothing else ran; NULL if that is not known */
	double all_alone_s, mean;
	size_t most;
	bool overlaps; /* notably */
};

struct ranking {
	struct record_index index;
	const char *event;                /* the event that it is sorted by, if any */
	struct record_coverage *coverage; /* indexed by index_entry.number */
	size_t series, incomplete_jobs;
	struct row_names names;
	struct sweep sweep;
	/* From ranking_conclude. */
	const char **commands; /* of the entries, in their order */
	struct parallelism parallelism;
	int64_t origin_ns; /* the first start that is known */
};

/* `by` is as in struct sweep. */
void ranking_init(struct ranking *ranking, const char *by);
/* False if memory runs out. */
bool ranking_add(struct ranking *ranking, const struct record *record, const char *place,
		 double key);
/* Sorts the entries, which the functions below need. False if memory runs out. */
bool ranking_conclude(struct ranking *ranking);
void ranking_free(struct ranking *ranking);

/* Of the entry at this place in the order: its command in short, and what tells it from the rest.
 */
void ranking_add_name(struct buf *out, const struct ranking *ranking, size_t place);
/* How it failed; or NULL. */
const char *ranking_failure(const struct ranking *ranking, size_t place);

/* Seconds since `origin_ns`; unmeasured if the entry's start is not known. */
double ranking_start_s(const struct ranking *ranking, const struct index_entry *entry);
double ranking_end_s(const struct ranking *ranking, const struct index_entry *entry);
/* From the first start to the last end; unmeasured if a start is not known. */
double ranking_elapsed_s(const struct ranking *ranking);

/* For ranking_conclude. False if memory runs out. */
bool parallelism_find(struct parallelism *result, const struct ranking *ranking);
/* The mean, and the runs that were alone longest. Nothing for runs of one command in turn. */
void parallelism_summarize(const struct ranking *ranking,
			   void (*add)(void *context, const char *label, const char *text),
			   void *context);

/* Unmeasured if no rank is missing, so that a table then has no such column. */
double ranking_missing_ranks(const struct ranking *ranking, const struct index_entry *entry);
/* The metric to show for memory: the job's peak, or if no record has that, max_rss. */
enum metric ranking_memory(const struct ranking *ranking);

/* A figure is a metric, or this for the event whose counts are the entries' keys. */
#define FIGURE_EVENT METRIC_COUNT

static inline double ranking_value(const struct index_entry *entry, size_t figure)
{
	return figure == FIGURE_EVENT ? entry->key : entry->metrics[figure];
}

/* These call `note` once for each thing that the totals leave out. */
typedef void ranking_note_callback(void *context, const char *text);
void ranking_note_coverage(const struct ranking *ranking, ranking_note_callback *note,
			   void *context);
void ranking_note_unmeasured(const struct ranking *ranking, size_t figure,
			     ranking_note_callback *note, void *context);

/* Shows the first `top` rows, or all if `top` is 0; or else the groups. */
void ranking_text(struct lines *lines, const struct ranking *ranking, size_t top);
/* A page with a sortable table. Of very many records, it has the highest of each column. */
void ranking_page(struct buf *out, const struct ranking *ranking);

#endif
