/* The JSON of the timemory toolkit's timem. */
#include "config.h"

#include "base/clock.h"
#include "record/json/read.h"
#include "record/json/timemory_units.h"
#include "record/json/values.h"
#include "record/merge/merge.h"

#include <errno.h>

/* It takes the kernel's KiB for kB. */
#define PEAK_RSS_CORRECTION 1.024
#define LATEST_NS 9e18

static const struct {
	const char *name;
	enum metric metric;
} equivalents[] = {
	{ "wall_clock", METRIC_WALL },
	{ "user_clock", METRIC_USER },
	{ "system_clock", METRIC_SYS },
	{ "cpu_clock", METRIC_CPU },
	{ "cpu_util", METRIC_CPU_PERCENT },
	{ "peak_rss", METRIC_MAX_RSS },
	{ "virtual_memory", METRIC_PEAK_VIRTUAL },
	{ "num_major_page_faults", METRIC_MAJOR_FAULTS },
	{ "num_minor_page_faults", METRIC_MINOR_FAULTS },
	{ "voluntary_context_switch", METRIC_VOLUNTARY_SWITCHES },
	{ "priority_context_switch", METRIC_INVOLUNTARY_SWITCHES },
	{ "read_char", METRIC_READ },
	{ "written_char", METRIC_WRITTEN },
	{ "read_bytes", METRIC_DISK_READ },
	{ "written_bytes", METRIC_DISK_WRITTEN },
};

/* The members of an I/O metric are pairs, of an amount and a rate. */
static const json_t *amount_of(const json_t *metric, const char *key)
{
	const json_t *member = json_object_get(metric, key);
	const json_t *first = json_object_get(member, "first");

	if (!json_is_object(member))
		return member;
	return first ? first : json_object_get(member, "value0");
}

/* In bytes or nanoseconds. */
static double size_of_unit(const json_t *metric, enum unit unit)
{
	double size = value_number(amount_of(metric, "unit_value"));
	const char *name = json_string_value(amount_of(metric, "unit_repr"));

	if (size > 0 || !name)
		return size;
	const struct timemory_unit *known =
		unit == UNIT_BYTES ? timemory_memory_unit(name) : timemory_time_unit(name);
	return known ? known->size : UNMEASURED;
}

/* As the metric `like` would have it, in seconds or bytes. */
static double read_value(const json_t *owner, const char *name, enum metric like)
{
	const json_t *metric = json_object_get(owner, name);
	double value = value_number(amount_of(metric, "value"));
	enum unit unit = metric_info[like].unit;

	if (unit == UNIT_BYTES)
		value *= size_of_unit(metric, unit);
	if (unit == UNIT_SECONDS)
		value *= size_of_unit(metric, unit) / (double)SECOND;
	return within_reason(like == METRIC_MAX_RSS ? value * PEAK_RSS_CORRECTION : value,
			     most_of(&metrics_schema.fields[like]));
}

static void read_metrics(double *metrics, const json_t *owner)
{
	metrics_clear(metrics);
	for (size_t i = 0; i < COUNT_OF(equivalents); i++)
		metrics[equivalents[i].metric] =
			read_value(owner, equivalents[i].name, equivalents[i].metric);
}

static bool read_sample(struct record *record, const json_t *item)
{
	double when = value_number(
		json_object_get(json_object_get(item, "sample_timestamp"), "time_since_epoch"));
	double metrics[METRIC_COUNT];
	struct row row;

	read_metrics(metrics, item);
	/* These count only children that have ended, so they stay zero while the command runs. */
	metrics[METRIC_USER] = metrics[METRIC_SYS] = UNMEASURED;
	metrics[METRIC_MAJOR_FAULTS] = metrics[METRIC_MINOR_FAULTS] = UNMEASURED;
	row_clear(&row);
	row_set_totals(&row, metrics);
	row.value[COLUMN_TIME] = metrics[METRIC_WALL];
	row.value[COLUMN_MEMORY] = read_value(item, "page_rss", METRIC_PEAK_MEMORY);
	row.value[COLUMN_VIRTUAL] = metrics[METRIC_PEAK_VIRTUAL];
	record_observe(record, METRIC_PEAK_VIRTUAL, metrics[METRIC_PEAK_VIRTUAL]);

	when -= metrics[METRIC_WALL] * (double)SECOND;
	if (record->started_ns == 0 && when > 0 && when < LATEST_NS)
		record->started_ns = (int64_t)when;
	return keep_row(&record->timeline, &row);
}

/*
 * It adds its last sample to the total once more when the command has ended. Only it writes `repr`
 * as a string; the same member from timem's own record is right as it is.
 */
static void correct_io(struct record *record, const json_t *entry)
{
	const json_t *history = json_object_get(entry, "history");
	const json_t *last = json_array_get(history, json_array_size(history) - 1);

	for (size_t i = 0; i < COUNT_OF(equivalents); i++) {
		enum metric id = equivalents[i].metric;
		const json_t *repr =
			json_object_get(json_object_get(entry, equivalents[i].name), "repr");
		double sampled = read_value(last, equivalents[i].name, id);
		if (id < METRIC_READ || id > METRIC_DISK_WRITTEN ||
		    !measured(record->metrics[id]) ||
		    !(json_is_string(repr) || (sampled > 0 && record->metrics[id] == 2 * sampled)))
			continue;
		record->metrics[id] = fold(FOLD_MAX, record->metrics[id] / 2, sampled);
		record_note(record, metric_info[id].name, REASON_LOWER_BOUND,
			    "as at the original timem's last sample");
	}
}

/* Its `unit_repr` is empty, and only `repr` has the unit, as in "183 KB rx_bytes, ...". */
static double size_of_traffic_unit(const json_t *network)
{
	const char *name = json_string_value(amount_of(network, "unit_repr"));
	char word[16] = "kB";

	sscanf(member_text(network, "repr"), "%*s %15s", word);
	const struct timemory_unit *unit = timemory_memory_unit(name && *name ? name : word);
	return unit ? unit->size : UNMEASURED;
}

static void read_network(struct record *record, const json_t *network)
{
	for (enum metric id = METRIC_NETWORK_RECEIVED; id <= METRIC_NETWORK_SENT; id++) {
		const json_t *value =
			json_object_get(json_object_get(network, "value"),
					id == METRIC_NETWORK_SENT ? "value4" : "value0");
		record->metrics[id] =
			within_reason(value_number(value) * size_of_traffic_unit(network),
				      most_of(&metrics_schema.fields[id]));
		if (measured(record->metrics[id]))
			record_note(record, metric_info[id].name, REASON_NOT_JOB_ALONE,
				    "of the whole network namespace, loopback included");
	}
}

static int read_entry(struct record *record, const json_t *entry, struct error *err)
{
	const json_t *item;
	size_t i;

	read_metrics(record->metrics, entry);
	for (i = 0; i < COUNT_OF(equivalents); i++)
		if (json_object_get(entry, equivalents[i].name) &&
		    !measured(record->metrics[equivalents[i].metric]))
			return error_set(err, 0, "\"%s\" has no likely value, or no known unit",
					 equivalents[i].name);
	correct_io(record, entry);
	read_network(record, json_object_get(entry, "network_stats"));
	json_array_foreach(json_object_get(entry, "history"), i, item)
		if (!read_sample(record, item))
			return error_set(err, ENOMEM, "cannot hold the record");
	return 0;
}

/* With --indiv, its timem-mpi writes an entry for each rank. */
static int read_ranks(struct record *job, const json_t *entries, struct error *err)
{
	int size = (int)json_array_size(entries), result = 0;
	struct record part;

	for (int rank = 0; rank < size && result == 0; rank++) {
		record_init(&part);
		snprintf(part.host, sizeof(part.host), "unknown");
		result = read_entry(&part, json_array_get(entries, rank), err);
		if (result == 0 && !measured(part.metrics[METRIC_WALL]))
			result = error_set(err, 0, "rank %d has no wall time", rank);
		if (result == 0 && !merge_become_rank(&part, rank, size, NULL))
			result = error_set(err, ENOMEM, "cannot hold the record");
		if (result == 0)
			merge_records(job, &part);
		record_free(&part);
	}
	return result;
}

int read_original(struct record *record, const json_t *timemory, struct error *err)
{
	const json_t *entries = json_object_get(timemory, "timem");

	if (json_array_size(entries) == 0)
		return error_set(err, 0, NOT_A_RECORD ", but some other output of timemory's");
	if ((json_array_size(entries) == 1 ? read_entry(record, json_array_get(entries, 0), err)
					   : read_ranks(record, entries, err)) < 0)
		return -1;
	/* The first word is timem's own name. */
	if (!read_words(record, json_object_get(timemory, "command_line"), 1, buf_puts))
		return error_set(err, ENOMEM, "cannot hold the record");
	record_explain(record, ~0U, REASON_NOT_IN_INPUT, "not in the original timem's JSON");
	record_note(record, "exit", REASON_NOT_IN_INPUT, "not in the original timem's JSON");
	merge_conclude(record);
	return 0;
}
