/* A or B of `--compare A B`: all the records of a file or a directory, or those of one command. */
#ifndef TIMEM_PROGRAMS_REPORT_COMPARE_SET_H
#define TIMEM_PROGRAMS_REPORT_COMPARE_SET_H

#include "programs/report/compare_functions.h"
#include "programs/report/record_index.h"
#include "record/record.h"
#include "record/welch.h"

enum run_outcome {
	RUN_COMPLETE,
	RUN_FAILED, /* it failed, was interrupted, or lacks ranks */
	RUN_OUTCOMES
};

struct compare_figure {
	char name[COUNTER_NAME_SIZE];
	struct welch_sample runs[RUN_OUTCOMES];
	double total;   /* over the records, by record_index_fold */
	size_t records; /* that have the figure */
	/* Likewise the standard errors of their series; and the runs of the shortest. */
	double total_error, fewest_runs;
	bool user_only;
};

/* Of a complete run, to pair it with one of the other side. */
struct run_values {
	int64_t started_ns;
	double *of; /* the figures that its set had so far */
};

struct compare_set {
	const char *path;
	char *name; /* its command and tags, if all sides are from one path; else NULL */
	char letter;
	struct record_index index;
	struct compare_figure *figures; /* the metrics, then the events of any record */
	size_t figure_count;
	size_t runs[RUN_OUTCOMES];
	struct run_values *values; /* of the first complete runs */
	size_t value_count;
	struct function_times functions; /* of the complete runs */
	bool has_many_commands, has_many_hosts, has_many_sizes;
	char host[HOST_SIZE]; /* of the first record */
	int size;
};

void compare_set_init(struct compare_set *set, const char *path, char letter);
/* `key` goes into the record's entry in `index`. */
int compare_set_add(struct compare_set *set, const struct record *record, double key,
		    struct error *err);
void compare_set_free(struct compare_set *set);

/* NULL if it has none of this name. */
struct compare_figure *compare_set_find(const struct compare_set *set, const char *name);

/* What tells it from the other sides. */
static inline const char *compare_set_name(const struct compare_set *set)
{
	return set->name ? set->name : set->path;
}

/* Which runs are compared: the failed ones only if there are no others. */
static inline enum run_outcome compare_set_outcome(const struct compare_set *set)
{
	return set->runs[RUN_COMPLETE] > 0 ? RUN_COMPLETE : RUN_FAILED;
}

#endif
