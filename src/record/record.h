/* Everything that is known about one run. Sources fill it in, and reports read it. */
#ifndef TIMEM_RECORD_RECORD_H
#define TIMEM_RECORD_RECORD_H

#include "base/buf.h"
#include "cluster/scheduler.h"
#include "record/budget.h"
#include "record/costs.h"
#include "record/counter.h"
#include "record/gpu.h"
#include "record/preload_data.h"
#include "record/profile.h"
#include "record/ranks.h"
#include "record/series.h"
#include "record/tags.h"
#include "record/timeline.h"

#define RECORD_FORMAT 1

/* The values of enum scheduler come first. */
enum limit_source {
	LIMIT_NONE,
	LIMIT_CGROUP = SCHEDULERS,
	LIMIT_AFFINITY,
	LIMIT_SOURCES
};

extern const char *const limit_source_names[LIMIT_SOURCES];

/* What the job was given. Each source names the tightest of the limits that apply. */
struct limits {
	double memory_bytes, cpus;
	enum limit_source memory_source, cpus_source;
	/* The request to Slurm of a job or step of one task. */
	double slurm_memory_bytes, slurm_cpus;
	double time_s, time_left_s; /* the job's, and what remained when the run ended */
};

struct context {
	char *directory, *cpu_model;
	double load; /* of the machine, over the minute before the start */
	char *omp_num_threads;
};

struct note {
	char *name; /* a metric, an event, or a member of the record */
	char *text;
	enum reason reason;
	bool warning; /* the text report shows it too */
};

/* Not saved: only the original timem's JSON has them. As in struct proc_traffic. */
struct packets {
	bool are_counted;
	uint64_t counts[2][3];
};

struct record {
	char *const *command;
	char **own_command; /* the same, if the record is to free it; or NULL */
	char *shell;        /* that ran the words as one line; or NULL */
	pid_t pid;
	char host[HOST_SIZE];
	int64_t started_ns; /* since 1970 */
	struct exit_info exit;
	double metrics[METRIC_COUNT];
	struct waits waits; /* the parts of idle_s */
	struct limits limits;
	struct batch_job job;
	struct request request;
	double advised_cpus; /* of the advice that a saved record had */
	struct tags tags;
	struct context context;
	struct counter *counters;
	size_t counter_count;
	struct gpu *gpus;
	size_t gpu_count;
	struct timeline timeline;
	struct costs costs;
	struct profile profile;
	struct preload_data preload;
	struct ranks ranks;
	struct node_memory node_memory; /* until the record becomes a rank's */
	struct packets packets;
	struct series series;
	struct budgets budgets;
	struct note *notes;
	size_t note_count;
};

extern const char *const reason_codes[REASONS];

/* The runs of a series, or else the record itself. */
static inline const struct record *record_runs(const struct record *record)
{
	return record->series.count > 0 ? record->series.runs : record;
}

static inline size_t record_run_count(const struct record *record)
{
	return MAX(record->series.count, 1);
}

/* In a series, the runs before one that could not be started still have their figures. */
static inline bool record_has_run(const struct record *record)
{
	return !record->exit.exec_error || record->series.counted > 0;
}

void record_init(struct record *record);
void record_free(struct record *record);

/* The bits of enum feature and WITH_MODULE that apply. */
unsigned record_features(const struct record *record);

/*
 * Makes each figure what it will be when it is read back. Otherwise a report from the saved record
 * would round twice, and now and then differ from the live one in a last digit.
 */
void record_round(struct record *record);
double round_as_saved(double value, int decimals);

/* Merges a reading into a metric, in the way that its row of metrics.def says. */
void record_observe(struct record *record, enum metric metric, double value);

/* Works out the metrics that follow from others. */
void record_derive(struct record *record);

/* A metric times `scale`, rounded, for the layouts that must print a number; 0 if unmeasured. */
uint64_t record_whole(const struct record *record, enum metric metric, double scale);

/* The timeline's totals as they stand in the metrics; its levels are left unmeasured. */
struct row record_totals(const struct record *record);

/*
 * Says why something is unmeasured, or how it is limited. Notes of one name are joined, and keep
 * the reason of the first.
 */
void record_add_note(struct record *record, bool is_warning, const char *name, enum reason reason,
		     const char *format, ...) PRINTF_LIKE(5, 6);
#define record_note(record, ...) record_add_note(record, false, __VA_ARGS__)
#define record_warn(record, ...) record_add_note(record, true, __VA_ARGS__)
void record_forget_note(struct record *record, const char *name);
/* Gives the reason to each unmeasured metric that has one of these needs and no note yet. */
void record_explain(struct record *record, unsigned needs, enum reason reason, const char *text);

/* Copies the notes that `record` lacks, or has only as plain notes where `from` has warnings. */
void record_copy_notes(struct record *record, const struct record *from, bool warnings_only);

/* NULL if there is none. Counters' names match in any letter case. */
const struct note *record_find_note(const struct record *record, const char *name);
const struct counter *record_find_counter(const struct record *record, const char *name);

/* A word of the command, or all of it in about `most` bytes, as a shell would read what was run. */
void record_add_word(struct buf *out, const struct record *record, const char *word);
void record_add_command(struct buf *out, const struct record *record, size_t most);

#endif
