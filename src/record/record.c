#include "config.h"

#include "record/record.h"

#include "base/quote.h"
#include "base/shorten.h"
#include "base/units.h"

#include <stdlib.h>
#include <strings.h>

const char *const oom_victim_names[OOM_VICTIMS] = {
	[OOM_COMMAND] = "command",
	[OOM_DESCENDANT] = "descendant",
};

const char *const limit_source_names[LIMIT_SOURCES] = { SCHEDULER_NAMES, "cgroup", "affinity" };

const char *const module_names[MODULE_COUNT] = {
#define MODULE(id, name, unseen) name,
#include "base/modules.def"
#undef MODULE
};

void record_init(struct record *record)
{
	*record = (struct record){
		.exit = { .code = -1 },
		.limits = { .memory_bytes = UNMEASURED,
			    .cpus = UNMEASURED,
			    .slurm_memory_bytes = UNMEASURED,
			    .slurm_cpus = UNMEASURED,
			    .time_s = UNMEASURED,
			    .time_left_s = UNMEASURED },
		.job.array_index = UNMEASURED,
		.request = request_unknown(),
		.advised_cpus = UNMEASURED,
		.context.load = UNMEASURED,
		.profile = { .rate_hz = UNMEASURED,
			     .whole_stacks_percent = UNMEASURED,
			     .tree.schema = &profile_node_schema,
			     .spreads.schema = &function_spread_schema },
		.preload = { .regions.schema = &region_schema,
			     .calls.schema = &library_call_schema },
	};
	metrics_clear(record->metrics);
	record->waits = waits_unmeasured();
	schema_for_each(&node_memory_schema, field)
		*(double *)field_at(field, &record->node_memory) = UNMEASURED;
}

void record_free(struct record *record)
{
	fields_free(&record_schema, record);
	series_free(&record->series);
	free(record->own_command);
}

unsigned record_features(const struct record *record)
{
	const struct preload_data *preload = &record->preload;

	return (record->ranks.size > 0 ? WITH_RANKS : 0) |
	       (record->ranks.count > 1 ? WITH_SEVERAL_RANKS : 0) |
	       (record->profile.method ? WITH_PROFILE : 0) | (preload->asked ? WITH_HELPER : 0) |
	       (preload->patches.asked ? WITH_PATCHES : 0) |
	       (preload->heap.allocations > 0 ? WITH_HOST_ALLOCATIONS : 0) |
	       (preload->device_heap.allocations > 0 ? WITH_DEVICE_ALLOCATIONS : 0) |
	       (record->budgets.count > 0 ? WITH_BUDGETS : 0) | (record->shell ? WITH_SHELL : 0) |
	       (measured(waits_total(&record->waits)) ? WITH_WAITS : 0) |
	       (record->job.scheduler ? WITH_SCHEDULER : 0) | preload->modules << FIRST_MODULE_BIT;
}

void record_add_word(struct buf *out, const struct record *record, const char *word)
{
	(record->shell ? quote_visible : quote_shell)(out, word);
}

void record_add_command(struct buf *out, const struct record *record, size_t most)
{
	struct buf whole = { 0 };

	for (char *const *word = record->command; *word; word++) {
		buf_puts(&whole, word > record->command ? " " : "");
		record_add_word(&whole, record, *word);
	}
	shorten(out, buf_text(&whole), most);
	out->failed |= whole.failed;
	buf_free(&whole);
}

double round_as_saved(double value, int decimals)
{
	bool is_whole = value >= 0 && value < 1e15 && value == (double)(int64_t)value;
	return is_whole || !isfinite(value) ? value
					    : strtod(units_plain(value, decimals).text, NULL);
}

static void round_field(void *run, const struct field *field, void *item)
{
	double *number = field_at(field, item);
	struct count *counts = field->type == FIELD_COUNTS ? *(void **)field_at(field, item) : NULL;

	if (field->type == FIELD_NUMBER)
		*number = round_as_saved(*number, field_decimals(field));
	for (size_t i = 0; counts && i < ((struct record *)run)->counter_count; i++)
		counts[i] = (struct count){ round_as_saved(counts[i].value, 0),
					    round_as_saved(counts[i].coverage, COVERAGE_DECIMALS) };
}

void record_round(struct record *record)
{
	fields_walk(&record_schema, record, round_field, record);
	for (size_t i = 0; i < record->series.count; i++)
		fields_walk(&record_schema, &record->series.runs[i], round_field,
			    &record->series.runs[i]);
}

void record_observe(struct record *record, enum metric metric, double value)
{
	record->metrics[metric] =
		fold(metric_info[metric].over_time, record->metrics[metric], value);
}

void record_derive(struct record *record)
{
	double *metrics = record->metrics;

	metrics[METRIC_CPU] = metrics[METRIC_USER] + metrics[METRIC_SYS];
	if (metrics[METRIC_WALL] > 0)
		metrics[METRIC_CPU_PERCENT] = 100 * metrics[METRIC_CPU] / metrics[METRIC_WALL];
}

uint64_t record_whole(const struct record *record, enum metric metric, double scale)
{
	double value = record->metrics[metric] * scale + 0.5;
	return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)value : 0;
}

struct row record_totals(const struct record *record)
{
	struct row row;

	row_clear(&row);
	row.value[COLUMN_TIME] = record->metrics[METRIC_WALL];
	row_set_totals(&row, record->metrics);
	memcpy(&row.value[COLUMN_WAIT_SLEEP], &record->waits, sizeof(record->waits));
	return row;
}

const struct counter *record_find_counter(const struct record *record, const char *name)
{
	for (size_t i = 0; i < record->counter_count; i++)
		if (strcasecmp(record->counters[i].name, name) == 0)
			return &record->counters[i];
	return NULL;
}
