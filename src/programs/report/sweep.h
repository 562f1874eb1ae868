/* What the runs of an array or a sweep come to: their spread, their groups, and one request. */
#ifndef TIMEM_PROGRAMS_REPORT_SWEEP_H
#define TIMEM_PROGRAMS_REPORT_SWEEP_H

#include "output/view/scaling.h"
#include "programs/report/record_index.h"
#include "record/advice.h"

/* Starts zeroed, but for `by`, which `scaling` has too. */
struct sweep {
	const char *by; /* the name of a tag or an attribute, to group by; or NULL */
	struct sweep_run {
		char *failure; /* how it ended, if that was not well */
		char *group;   /* its value of `by`; or NULL */
		struct advice *advice;
		bool is_in_job;
	} * runs; /* indexed by index_entry.number */
	size_t count;
	bool has_group; /* some record has that value */
	struct scaling scaling;
	/* While all records are of one array: */
	char *array_id;
	double array_tasks, *indices;
	size_t index_count;
};

/* False if memory runs out. */
bool sweep_add(struct sweep *sweep, const struct record *record);
void sweep_free(struct sweep *sweep);

/* Calls `say` for each sentence on all the runs. */
typedef void sweep_callback(void *context, const char *label, const char *text);
void sweep_summarize(const struct sweep *sweep, const struct record_index *index,
		     enum metric memory, sweep_callback *say, void *context);

/* A row for each value of `by`, in their order. False if memory runs out. */
bool sweep_groups_table(struct table *table, const struct sweep *sweep,
			const struct record_index *index, enum metric memory);

#endif
