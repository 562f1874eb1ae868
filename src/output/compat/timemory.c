/*
 * The JSON of the timemory toolkit's timem: the record, plus the member that its readers know.
 *
 * One reader takes every member of an entry, and of a history item, for a metric with a numeric
 * value and a unit that it knows. So nothing else may go there, and what was not measured is left
 * out, not null.
 */
#include "config.h"

#include "base/calendar.h"
#include "base/clock.h"
#include "output/output.h"
#include "record/json/write.h"

#define DECIMALS 9

struct writer {
	struct json json;
	const struct timemory_unit *memory, *time, *traffic;
};

static void add_scalar(struct writer *w, const char *name, double value,
		       const struct timemory_unit *unit)
{
	void (*add_value)(struct json *, const char *, double, int) =
		*unit->name ? json_pointed : json_number;

	if (!measured(value))
		return;
	json_begin_object(&w->json, name);
	add_value(&w->json, "value", value, DECIMALS);
	add_value(&w->json, "repr", value, DECIMALS);
	json_whole(&w->json, "laps", 1);
	json_number(&w->json, "unit_value", unit->size, 0);
	json_text(&w->json, "unit_repr", unit->name);
	json_end_object(&w->json);
}

static void add_time(struct writer *w, const char *name, double seconds)
{
	add_scalar(w, name, seconds * (double)SECOND / w->time->size, w->time);
}

static void add_size(struct writer *w, const char *name, double bytes)
{
	add_scalar(w, name, bytes / w->memory->size, w->memory);
}

static void add_count(struct writer *w, const char *name, double count)
{
	add_scalar(w, name, count, &(struct timemory_unit){ "", .size = 1 });
}

static void add_pair(struct json *j, const char *name, const char *const keys[2], double first,
		     double second)
{
	json_begin_object(j, name);
	json_pointed(j, keys[0], first, DECIMALS);
	json_pointed(j, keys[1], second, DECIMALS);
	json_end_object(j);
}

/* An amount and its rate. */
static void add_flow(struct writer *w, const char *name, double bytes, double seconds)
{
	static const char *const read_keys[] = { "first", "second" };
	static const char *const written_keys[] = { "value0", "value1" };
	const char *const *keys = after_prefix(name, "read") ? read_keys : written_keys;
	double amount = bytes / w->memory->size, rate = seconds > 0 ? amount / seconds : 0;
	struct buf rate_unit = { 0 };

	if (!measured(bytes))
		return;
	buf_printf(&rate_unit, "%s/sec", w->memory->name);
	json_begin_object(&w->json, name);
	add_pair(&w->json, "value", keys, amount, rate);
	add_pair(&w->json, "repr", keys, amount, rate);
	json_whole(&w->json, "laps", 1);
	add_pair(&w->json, "unit_value", keys, w->memory->size, w->memory->size);
	json_begin_object(&w->json, "unit_repr");
	json_text(&w->json, keys[0], w->memory->name);
	json_text(&w->json, keys[1], buf_text(&rate_unit));
	json_end_object(&w->json);
	json_end_object(&w->json);
	buf_free(&rate_unit);
}

/* Bytes, packets, errors and dropped packets: received, and then sent. Loopback counts as both. */
static void add_network(struct writer *w, const struct record *record)
{
	static const char *const members[] = { "value", "repr", "unit_value", "unit_repr" };
	static const struct timemory_unit count = { "", .size = 1 };
	double loopback = fold(FOLD_SUM, 0, record->metrics[METRIC_NETWORK_LOOPBACK]);

	if (!measured(record->metrics[METRIC_NETWORK_RECEIVED]))
		return;
	json_begin_object(&w->json, "network_stats");
	for (size_t member = 0; member < COUNT_OF(members); member++) {
		json_begin_object(&w->json, members[member]);
		for (int i = 0; i < 8; i += record->packets.are_counted ? 1 : 4) {
			int way = i / 4;
			const struct timemory_unit *unit = i % 4 ? &count : w->traffic;
			double value =
				i % 4 ? (double)record->packets.counts[way][i % 4 - 1]
				      : record->metrics[METRIC_NETWORK_RECEIVED + way] + loopback;
			char key[] = "value0";
			key[5] = (char)('0' + i);
			if (member == 3)
				json_text(&w->json, key, unit->name);
			else
				json_number(&w->json, key,
					    member == 2 ? unit->size : value / unit->size,
					    DECIMALS);
		}
		json_end_object(&w->json);
	}
	json_whole(&w->json, "laps", 1);
	json_end_object(&w->json);
}

/* The metrics that an entry and a history item have in common. */
static void add_figures(struct writer *w, const struct row *row, double peak_bytes)
{
	const double *value = row->value;
	double wall = value[COLUMN_TIME], cpu = value[COLUMN_USER] + value[COLUMN_SYS];

	add_time(w, "wall_clock", wall);
	add_time(w, "user_clock", value[COLUMN_USER]);
	add_time(w, "system_clock", value[COLUMN_SYS]);
	add_time(w, "cpu_clock", cpu);
	add_scalar(w, "cpu_util", wall > 0 ? 100 * cpu / wall : cpu,
		   &(struct timemory_unit){ "%", .size = 1 });
	add_size(w, "peak_rss", peak_bytes);
	add_size(w, "page_rss", value[COLUMN_MEMORY]);
	add_size(w, "virtual_memory", value[COLUMN_VIRTUAL]);
	add_count(w, "num_major_page_faults", value[COLUMN_MAJOR_FAULTS]);
	add_count(w, "num_minor_page_faults", value[COLUMN_MINOR_FAULTS]);
	add_flow(w, "read_char", value[COLUMN_READ], wall);
	add_flow(w, "read_bytes", value[COLUMN_DISK_READ], wall);
	add_flow(w, "written_char", value[COLUMN_WRITTEN], wall);
	add_flow(w, "written_bytes", value[COLUMN_DISK_WRITTEN], wall);
}

static void add_history(struct writer *w, const struct record *record)
{
	double peak_bytes = UNMEASURED;

	json_begin_array(&w->json, "history");
	for (size_t i = 0; i < record->timeline.count; i++) {
		const struct row *row = &record->timeline.rows[i];
		int64_t when =
			record->started_ns + (int64_t)(row->value[COLUMN_TIME] * (double)SECOND);
		if (!measured(row->value[COLUMN_MEMORY]))
			continue;
		peak_bytes = fold(FOLD_MAX, peak_bytes, row->value[COLUMN_MEMORY]);
		json_begin_object(&w->json, NULL);
		json_begin_object(&w->json, "sample_timestamp");
		json_text(&w->json, "localtime", calendar_local(when).text);
		json_whole(&w->json, "time_since_epoch", when);
		json_end_object(&w->json);
		add_figures(w, row, peak_bytes);
		json_end_object(&w->json);
	}
	json_end_array(&w->json);
}

static void add_entry(struct writer *w, const struct record *record)
{
	const double *metrics = record->metrics;
	struct row totals = record_totals(record);

	totals.value[COLUMN_MEMORY] = metrics[METRIC_PEAK_MEMORY];
	/* Readers need it even if no sample saw the command; the resident peak is a floor. */
	totals.value[COLUMN_VIRTUAL] =
		fold(FOLD_LAST, metrics[METRIC_PEAK_MEMORY], metrics[METRIC_PEAK_VIRTUAL]);
	json_begin_object(&w->json, NULL);
	add_figures(w, &totals,
		    fold(FOLD_MAX, metrics[METRIC_PEAK_MEMORY], metrics[METRIC_MAX_RSS]));
	add_count(w, "priority_context_switch", metrics[METRIC_INVOLUNTARY_SWITCHES]);
	add_count(w, "voluntary_context_switch", metrics[METRIC_VOLUNTARY_SWITCHES]);
	add_network(w, record);
	add_history(w, record);
	json_end_object(&w->json);
}

static void add_config(struct json *j, const struct timemory_config *config)
{
	json_begin_object(j, "config");
	json_bool(j, "use_shell", config->use_shell);
	json_bool(j, "use_mpi", config->use_mpi);
	json_bool(j, "use_papi", config->use_papi);
	json_bool(j, "use_sample", config->use_sample);
	json_bool(j, "debug", config->debug);
	json_whole(j, "verbose", config->verbose);
	json_text(j, "shell", config->shell);
	json_text(j, "shell_flags", config->shell_flags);
	json_pointed(j, "sample_freq", config->sample_freq, DECIMALS);
	json_pointed(j, "sample_delay", config->sample_delay, DECIMALS);
	json_whole(j, "buffer_size", (int64_t)config->buffer_size);
	json_end_object(j);
}

static void write_timemory(struct output *output, const struct record *record)
{
	const struct timemory_config *config = &output->options->timemory;
	enum json_layout layout = output->options->append ? JSON_LINE : JSON_DOCUMENT;
	struct writer w = {
		.json = record_json_begin(&output->text, record, layout),
		.memory = config->memory_unit ? config->memory_unit : timemory_memory_unit("MB"),
		.traffic = config->memory_unit ? config->memory_unit : timemory_memory_unit("kB"),
		.time = config->time_unit ? config->time_unit : timemory_time_unit("sec"),
	};

	/* Down to a line for each item of the history. */
	w.json.spread = layout == JSON_LINE ? 0 : 5;
	json_begin_object(&w.json, "timemory");
	json_begin_array(&w.json, "command_line");
	json_text(&w.json, NULL, config->program);
	for (char *const *word = record->command; *word; word++)
		json_text(&w.json, NULL, *word);
	json_end_array(&w.json);
	add_config(&w.json, config);
	json_begin_array(&w.json, "timem");
	for (size_t i = 0; config->entry_for_each_rank && i < record->ranks.count; i++) {
		struct record rank = { 0 };
		memcpy(rank.metrics, record->ranks.list[i].metrics, sizeof(rank.metrics));
		add_entry(&w, &rank);
	}
	if (!config->entry_for_each_rank || record->ranks.count == 0)
		add_entry(&w, record);
	json_end_array(&w.json);
	json_end_object(&w.json);
	json_end_object(&w.json);
}

const struct output_format timemory_output = {
	.needs = NEED_RECORD,
	.can_append = true,
	.is_whole_record = true,
	.write = write_timemory,
};
