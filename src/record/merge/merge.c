/* How each member of sections.def merges. */
#include "config.h"

#include "record/merge/merge.h"

#include "base/buf.h"
#include "record/profile_sum.h"

#include <limits.h>
#include <stdlib.h>

/* In all the ranks together. */
#define MOST_REGIONS 32768
#define MOST_THREADS 16384

#define SWAP(a, b)                       \
	do {                             \
		__typeof__(a) old = (a); \
		(a) = (b);               \
		(b) = old;               \
	} while (0)

struct merger {
	struct record *job, *part;
	bool is_first;  /* the job has no rank yet */
	bool is_lowest; /* or none below the part's */
	struct merge_scope scope;
};

/* Defines the merger of a section, which need not use its row. */
#define MERGER(name) static void name(struct merger *m UNUSED, const struct field *field UNUSED)

/* For what another section's merger, or merge_conclude, takes care of. */
MERGER(keep)
{
}

/* The job has what its lowest rank has. The part is left with the old value, to free it. */
MERGER(take_lowest)
{
	char *own = field_at(field, m->job), *other = field_at(field, m->part);
	size_t size = field->type == FIELD_LIST ? sizeof(void *) : field->size;

	for (size_t i = 0; m->is_lowest && i < size; i++)
		SWAP(own[i], other[i]);
	if (m->is_lowest && field->type == FIELD_LIST)
		SWAP(*field_count(field, m->job), *field_count(field, m->part));
}

/* False if some elements or nodes were dropped, for lack of memory or beyond `most`. */
static bool merge_up_to(struct merger *m, const struct field *field, size_t most)
{
	void *sum = field_at(field, m->job), *more = field_at(field, m->part);

	if (field->type == FIELD_TREE)
		return call_tree_merge(sum, more, most, m->scope);
	if (field->type == FIELD_OBJECT)
		fields_merge(field->schema, sum, more, m->scope);
	for (size_t i = 0; field->type == FIELD_LIST && i < *field_count(field, m->part); i++) {
		void *to = *field_count(field, m->job) < most ? field_append(field, m->job) : NULL;
		if (!to)
			return false;
		memcpy(to, field_element(field, m->part, i), field->schema->size);
		memset(field_element(field, m->part, i), 0, field->schema->size);
	}
	return true;
}

/* Joins two lists, and folds two objects or trees. */
MERGER(merge_section)
{
	merge_up_to(m, field, SIZE_MAX);
}

MERGER(merge_command)
{
	struct record *job = m->job, *part = m->part;

	if (!m->is_lowest)
		return;
	SWAP(job->command, part->command);
	SWAP(job->own_command, part->own_command);
}

MERGER(merge_started)
{
	if (m->is_first || m->part->started_ns < m->job->started_ns)
		m->job->started_ns = m->part->started_ns;
}

/* The job was idle for no longer than its busiest rank. */
MERGER(merge_waits)
{
	if (measured(waits_total(&m->part->waits)) &&
	    !(waits_total(&m->job->waits) <= waits_total(&m->part->waits)))
		m->job->waits = m->part->waits;
}

static bool same_events(const struct record *job, const struct record *part)
{
	for (size_t i = 0; i < job->counter_count && i < part->counter_count; i++)
		if (!same(job->counters[i].name, part->counters[i].name))
			return false;
	return job->counter_count == part->counter_count;
}

static void drop_counts(void *context UNUSED, const struct field *field, void *item)
{
	void **counts = field_at(field, item);

	if (field->type == FIELD_COUNTS) {
		free(*counts);
		*counts = NULL;
	}
}

/* The job has the events of its first part. A part with other events loses its counts. */
MERGER(merge_counters)
{
	struct record *job = m->job, *part = m->part;

	if (m->is_first) {
		SWAP(job->counters, part->counters);
		SWAP(job->counter_count, part->counter_count);
	} else if (!same_events(job, part)) {
		fields_walk(&record_schema, part, drop_counts, NULL);
	} else {
		for (size_t i = 0; i < job->counter_count; i++) {
			struct counter *sum = &job->counters[i], *more = &part->counters[i];
			struct count count = { sum->value, sum->coverage };
			count_add(&count, (struct count){ more->value, more->coverage });
			sum->value = count.value;
			sum->coverage = count.coverage;
			sum->user_only |= measured(more->value) && more->user_only;
		}
	}
	m->scope.counter_count = job->counter_count;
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

/* Each rank has read the whole device, but only its own memory on it. */
MERGER(merge_gpus)
{
	struct record *job = m->job;
	size_t before = job->gpu_count;

	for (size_t i = 0; i < m->part->gpu_count; i++) {
		struct gpu *gpu = &m->part->gpus[i], *known = find_gpu(job, before, gpu, i);
		if (!known) {
			if (APPEND(job->gpus, job->gpu_count, *gpu))
				gpu->history = (struct history){ 0 };
			continue;
		}
		if (history_last(&gpu->history).time_s > history_last(&known->history).time_s)
			SWAP(gpu->history, known->history);
		bool saw_less = gpu->figure[FIGURE_ENERGY] <= known->figure[FIGURE_ENERGY];
		schema_for_each(field->schema, figure)
			if (saw_less && figure->type == FIELD_NUMBER && figure->fold == FOLD_LAST)
				*(double *)field_at(figure, gpu) = UNMEASURED;
		fields_merge(field->schema, known, gpu, m->scope);
	}
	m->scope.same_hardware = job->gpu_count == before;
}

MERGER(merge_costs)
{
	costs_merge(&m->job->costs, &m->part->costs);
}

MERGER(merge_profile)
{
	if (!profile_add_ranks(&m->job->profile, &m->part->profile))
		record_warn(m->job, field->name, REASON_OUT_OF_MEMORY,
			    "some ranks' stacks were lost");
}

MERGER(merge_helper)
{
	struct preload_data *sum = &m->job->preload, *more = &m->part->preload;

	sum->asked |= more->asked;
	sum->loaded |= more->loaded;
	sum->modules |= more->modules;
	for (int i = 0; i < COMPONENTS_MOST; i++)
		if (!sum->components[i].name[0])
			sum->components[i] = more->components[i];
}

MERGER(merge_regions)
{
	if (!merge_up_to(m, field, MOST_REGIONS) && !record_find_note(m->job, field->name))
		record_warn(m->job, field->name, REASON_OVER_LIMIT,
			    "those beyond %d in all ranks together were dropped", MOST_REGIONS);
}

MERGER(merge_threads)
{
	if (!merge_up_to(m, field, MOST_THREADS) && !record_find_note(m->job, field->name))
		record_warn(m->job, field->name, REASON_OVER_LIMIT,
			    "those beyond %d in all ranks together are not listed", MOST_THREADS);
}

MERGER(merge_device_work)
{
	device_work_merge(m->job, m->part);
}

MERGER(merge_size)
{
	m->job->ranks.size = MAX(m->job->ranks.size, m->part->ranks.size);
}

MERGER(merge_timeline)
{
	if (m->is_first)
		m->job->timeline.limit = m->part->timeline.limit;
	merge_timelines(&m->job->timeline, &m->part->timeline, m->scope);
}

MERGER(merge_runs)
{
	struct series *all = &m->job->series, *more = &m->part->series;

	all->counted = m->is_first ? more->counted : MIN(all->counted, more->counted);
	all->planned = m->is_first ? more->planned : MIN(all->planned, more->planned);
	all->warmups = m->is_first ? more->warmups : MIN(all->warmups, more->warmups);
	all->stopped_by = all->stopped_by ? all->stopped_by : more->stopped_by;
	for (size_t i = 0; i < more->count; i++) {
		struct record empty;
		record_init(&empty);
		if (i == all->count && !APPEND(all->runs, all->count, empty))
			break;
		merge_records(&all->runs[i], &more->runs[i]);
	}
	all->counted = MIN(all->counted, all->count);
}

void merge_records(struct record *job, struct record *part)
{
	static __typeof__(keep) *const mergers[] = {
#define SECTION(storage, write, read, merge) merge,
#include "record/sections.def"
	};
	struct merger merger = { .job = job, .part = part, .is_first = job->ranks.count == 0 };
	int lowest = part->ranks.count > 0 ? INT_MAX : 0;

	for (size_t i = 0; i < part->ranks.count; i++)
		lowest = MIN(lowest, part->ranks.list[i].rank);
	merger.is_lowest = merger.is_first || (part->ranks.count > 0 && lowest < job->ranks.lowest);
	if (merger.is_lowest)
		job->ranks.lowest = lowest;
	for (size_t i = 0; i < COUNT_OF(mergers); i++)
		mergers[i](&merger, &record_schema.fields[i]);
	/* Last, so that a rank's note on its regions does not stand in for the warning above. */
	record_copy_notes(job, part, false);
}
