#include "config.h"

#include "record/json/write.h"

#include "base/calendar.h"
#include "base/quote.h"
#include "output/text/counters.h"
#include "output/text/gpus.h"
#include "output/text/series.h"
#include "output/view/budgets.h"
#include "record/json/write_preload.h"
#include "record/json/write_ranks.h"

/* Members of the record get a line each, and so do their elements. */
#define SPREAD 2

static void add_hex(struct json *j, const char *word)
{
	struct buf hex = { 0 };

	for (; *word; word++)
		buf_printf(&hex, "%02x", (unsigned char)*word);
	json_text(j, NULL, buf_text(&hex));
	buf_free(&hex);
}

static void add_command(struct json *j, char *const *command)
{
	bool all_text = true;

	json_begin_array(j, "command");
	for (char *const *word = command; *word; word++) {
		json_text(j, NULL, *word);
		all_text = all_text && utf8_valid(*word);
	}
	json_end_array(j);
	if (all_text)
		return;
	/* A stray byte and the four characters of its escape look alike above, but not here. */
	json_begin_array(j, "command_hex");
	for (char *const *word = command; *word; word++)
		add_hex(j, *word);
	json_end_array(j);
}

void exit_info_json(struct json *j, const struct exit_info *exit_info)
{
	json_begin_object(j, "exit");
	json_whole(j, "status", exit_info->status);
	json_number(j, "code", exit_info->code >= 0 ? exit_info->code : UNMEASURED, 0);
	json_number(j, "signal", exit_info->signal ? exit_info->signal : UNMEASURED, 0);
	json_bool(j, "core_dumped", exit_info->core_dumped);
	json_bool(j, "oom_killed", exit_info->oom_victim != OOM_NOBODY);
	json_text(j, "oom_victim", oom_victim_names[exit_info->oom_victim]);
	json_bool(j, "timed_out", exit_info->timed_out);
	json_number(j, "timeout_s", exit_info->timed_out ? exit_info->timeout_s : UNMEASURED, 6);
	json_number(j, "exec_errno", exit_info->exec_error ? exit_info->exec_error : UNMEASURED, 0);
	json_bool(j, "still_running", exit_info->still_running);
	json_end_object(j);
}

void metrics_json(struct json *j, const double *metrics)
{
	json_begin_object(j, "metrics");
	for (int id = 0; id < METRIC_COUNT; id++)
		json_number(j, metric_info[id].name, metrics[id],
			    unit_decimals(metric_info[id].unit));
	json_end_object(j);
}

/* The order of the counters, which a tool that sorts members would otherwise lose. */
static void add_events(struct json *j, const struct record *record)
{
	if (record->counter_count < 2)
		return;
	json_begin_array(j, "events");
	for (size_t i = 0; i < record->counter_count; i++)
		json_text(j, NULL, record->counters[i].name);
	json_end_array(j);
}

static void add_limits(struct json *j, const struct limits *limits)
{
	json_begin_object(j, "limits");
	json_number(j, "memory_bytes", limits->memory_bytes, 0);
	json_text(j, "memory_source", limit_source_names[limits->memory_source]);
	json_number(j, "cpus", limits->cpus, 3);
	json_text(j, "cpus_source", limit_source_names[limits->cpus_source]);
	json_number(j, "slurm_memory_bytes", limits->slurm_memory_bytes, 0);
	json_number(j, "slurm_cpus", limits->slurm_cpus, 0);
	json_end_object(j);
}

static void add_timeline(struct json *j, const struct timeline *timeline)
{
	json_begin_array(j, "timeline");
	for (size_t i = 0; i < timeline->count; i++) {
		json_begin_object(j, NULL);
		for (int id = 0; id < COLUMN_COUNT; id++)
			json_number(j, column_info[id].name, timeline->rows[i].value[id],
				    unit_decimals(column_info[id].unit));
		json_end_object(j);
	}
	json_end_array(j);
}

static void add_costs(struct json *j, const struct costs *costs, bool with_ranks)
{
	json_begin_array(j, "processes");
	for (size_t i = 0; i < costs->process_count; i++) {
		const struct process_cost *process = &costs->processes[i];
		json_begin_object(j, NULL);
		if (with_ranks)
			json_whole(j, "rank", process->rank);
		json_whole(j, "pid", process->pid);
		json_whole(j, "parent", process->parent);
		json_text(j, "name", process->name);
		json_number(j, "cpu_s", process->cpu_s, 6);
		json_number(j, "peak_memory_bytes", process->peak_memory_bytes, 0);
		json_number(j, "start_s", process->start_s, 6);
		json_number(j, "end_s", process->end_s, 6);
		json_end_object(j);
	}
	json_end_array(j);

	json_begin_array(j, "programs");
	for (size_t i = 0; i < costs->program_count; i++) {
		const struct program_cost *program = &costs->programs[i];
		json_begin_object(j, NULL);
		json_text(j, "name", program->name);
		json_whole(j, "processes", (int64_t)program->processes);
		json_number(j, "cpu_s", program->cpu_s, 6);
		json_number(j, "peak_memory_bytes", program->peak_memory_bytes, 0);
		json_end_object(j);
	}
	json_end_array(j);
}

static void add_notes(struct json *j, const struct record *record)
{
	json_begin_object(j, "notes");
	for (size_t i = 0; i < record->note_count; i++)
		json_text(j, record->notes[i].name, record->notes[i].text);
	json_end_object(j);

	json_begin_array(j, "warnings");
	for (size_t i = 0; i < record->note_count; i++)
		if (record->notes[i].warning)
			json_text(j, NULL, record->notes[i].name);
	json_end_array(j);
}

void run_json(struct json *j, const struct record *record, enum json_layout layout)
{
	json_whole(j, "format", RECORD_FORMAT);
	json_text(j, "timem", PACKAGE_VERSION);
	add_command(j, record->command);
	json_text(j, "host", record->host);
	json_whole(j, "pid", record->pid);
	json_text(j, "started", calendar_rfc3339(record->started_ns).text);
	exit_info_json(j, &record->exit);
	metrics_json(j, record->metrics);
	counters_json(j, record, NULL);
	add_events(j, record);
	gpus_json(j, record);
	add_limits(j, &record->limits);
	add_notes(j, record);
	add_costs(j, &record->costs, record->ranks.size > 0);
	preload_json(j, record);
	ranks_json(j, record);
	if (layout != JSON_LINE)
		add_timeline(j, &record->timeline);
}

struct json record_json_begin(struct buf *out, const struct record *record, enum json_layout layout)
{
	struct json j = { .out = out,
			  .spread = layout == JSON_DOCUMENT ? SPREAD : 0,
			  .terse = layout == JSON_PART };

	json_begin_object(&j, NULL);
	run_json(&j, record, layout);
	budgets_json(&j, record);
	series_json(&j, record, layout);
	return j;
}

void record_json(struct buf *out, const struct record *record, enum json_layout layout)
{
	struct json j = record_json_begin(out, record, layout);
	json_end_object(&j);
}
