/* The outputs for scripts: timem's records, and hyperfine's JSON and CSV. */
#include "config.h"

#include "programs/bench/outputs.h"

#include "base/json.h"
#include "output/csv/csv.h"
#include "record/json/write.h"

#define DECIMALS 9

static const char *const time_names[] = {
	"mean", "stddev", "median", "user", "system", "min", "max"
};

struct times {
	double of[COUNT_OF(time_names)];
};

static struct times times_of(const struct result *result)
{
	const struct record *record = &result->benchmark->record;
	const struct statistics *wall = &result_wall(result)->all;

	return (struct times){ { wall->mean, wall->stddev, wall->median,
				 series_statistics(record, metric_info[METRIC_USER].name).mean,
				 series_statistics(record, metric_info[METRIC_SYS].name).mean,
				 wall->min, wall->max } };
}

void bench_records(struct buf *out, const struct results *results)
{
	benchmarks_for_each(results->all, each)
		if (each->record.series.count > 0)
			record_json(out, &each->record, JSON_LINE);
}

static void add_result(struct json *j, const struct result *result)
{
	const struct benchmark *benchmark = result->benchmark;
	const struct tags *parameters = &benchmark->parameters;
	struct times times = times_of(result);

	json_begin_object(j, NULL);
	json_text(j, "command", benchmark->name);
	for (size_t i = 0; i < COUNT_OF(time_names); i++)
		json_pointed(j, time_names[i], times.of[i], DECIMALS);
	json_begin_array(j, "times");
	for (size_t i = 0; i < result->runs; i++)
		json_pointed(j, NULL, result_wall(result)->values[i], DECIMALS);
	json_end_array(j);
	json_begin_array(j, "exit_codes");
	for (size_t i = 0; i < result->runs; i++)
		json_whole(j, NULL, benchmark->record.series.runs[i].exit.status);
	json_end_array(j);
	if (parameters->count > 0) {
		json_begin_object(j, "parameters");
		for (size_t i = 0; i < parameters->count; i++)
			json_text(j, parameters->list[i].key, parameters->list[i].value);
		json_end_object(j);
	}
	json_end_object(j);
}

void export_json(struct buf *out, const struct results *results)
{
	struct json j = { .out = out, .spread = 3 };

	json_begin_object(&j, NULL);
	json_begin_array(&j, "results");
	for (size_t i = 0; i < results->count; i++)
		add_result(&j, &results->list[i]);
	json_end_array(&j);
	json_end_object(&j);
}

/* A negative number is no formula. */
static void add_value(struct buf *out, const char *value)
{
	double number;

	if (*value == '-' && units_parse_number(value + 1, &number))
		buf_puts(out, value);
	else
		csv_text(out, value);
}

void export_csv(struct buf *out, const struct results *results)
{
	/* The last, since the command of --reference has none. */
	const struct tags *columns = &results->list[results->count - 1].benchmark->parameters;
	struct buf heading = { 0 };

	buf_puts(out, "command");
	for (size_t i = 0; i < COUNT_OF(time_names); i++)
		buf_printf(out, ",%s", time_names[i]);
	for (size_t i = 0; i < columns->count; i++) {
		buf_printf(&heading, "parameter_%s", columns->list[i].key);
		buf_putc(out, ',');
		csv_text(out, buf_text(&heading));
		buf_free(&heading);
	}
	buf_putc(out, '\n');
	for (const struct result *each = results->list; each < results->list + results->count;
	     each++) {
		struct times times = times_of(each);
		csv_text(out, each->benchmark->name);
		for (size_t i = 0; i < COUNT_OF(time_names); i++) {
			buf_putc(out, ',');
			/* hyperfine's readers expect 0 for the deviation of a single run. */
			csv_number(out, measured_or(times.of[i], 0), DECIMALS);
		}
		for (size_t i = 0; i < columns->count; i++) {
			const char *value =
				tags_find(&each->benchmark->parameters, columns->list[i].key);
			buf_putc(out, ',');
			add_value(out, value ? value : "");
		}
		buf_putc(out, '\n');
	}
}
