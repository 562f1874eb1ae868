/*
 * --trace: records in Chrome's JSON format, which Perfetto opens.
 *
 * The format knows "processes" that hold "threads", and a thread's spans must nest. A job's
 * processes overlap freely, so here those are mere groups and tracks with numbers of our own, and
 * the real pids are among a span's arguments. Times are whole microseconds, which no reader rounds,
 * but for those of regions.
 */
#include "config.h"

#include "base/json.h"
#include "base/quote.h"
#include "base/shorten.h"
#include "output/output.h"
#include "output/trace/region_spans.h"
#include "output/view/device_spans.h"
#include "output/view/headline.h"
#include "output/view/lanes.h"
#include "output/view/resampled_timeline.h"

#include <stdio.h>
#include <stdlib.h>

#define LONGEST_COMMAND 1000
#define LONGEST_WHOLE_NAME 60
#define MOST_BUCKETS 20000
#define MOST_DETAILED 16
/* In 2223. With a run of any plausible length after it, it still fits in nanoseconds. */
#define LATEST_ORIGIN INT64_C(8000000000000000)
#define LATEST_FINE_ORIGIN INT64_C(100000000000)

/* Among many records, the lanes of the runs take the numbers below the first of the details. */
#define RUNS_GROUP 1
#define FIRST_DETAIL_ID 1000000

struct trace {
	struct json json;
	struct lanes lanes;
	int64_t latest_us; /* the end of the last run, which one of unknown start follows */
	int next_id;       /* of a group of tracks, or of a track */
	size_t detailed;
};

struct track {
	int group, id;
};

struct span {
	int64_t start, end;
};

static const struct {
	enum column column;
	char name[16], unit[12];
} counter_tracks[] = {
	{ COLUMN_CPU_PERCENT, "cpu", "(cores)" },
	{ COLUMN_MEMORY, "memory", "(bytes)" },
	{ COLUMN_PROCESSES, "processes", "alive" },
	{ COLUMN_THREADS, "threads", "alive" },
	{ COLUMN_READ, "read", "(bytes/s)" },
	{ COLUMN_WRITTEN, "written", "(bytes/s)" },
	{ COLUMN_DISK_READ, "from storage", "(bytes/s)" },
	{ COLUMN_DISK_WRITTEN, "to storage", "(bytes/s)" },
	{ COLUMN_MAJOR_FAULTS, "major faults", "(1/s)" },
	{ COLUMN_MINOR_FAULTS, "minor faults", "(1/s)" },
	{ COLUMN_GPU_BUSY, "gpu busy", "(%)" },
	{ COLUMN_GPU_POWER, "gpu power", "(W)" },
	{ COLUMN_GPU_MEMORY, "gpu memory", "(bytes)" },
};

static int64_t microseconds(double seconds)
{
	return measured(plausible_seconds(seconds)) ? (int64_t)(seconds * 1e6 + 0.5) : 0;
}

/* A span without length would be drawn as an instant. */
static struct span span_of(int64_t origin, double start_s, double end_s)
{
	origin = MIN(origin, LATEST_ORIGIN);
	int64_t start = origin + microseconds(start_s);
	return (struct span){ start, MAX(origin + microseconds(end_s), start + 1) };
}

/* Leaves the arguments open. */
static void begin_event(struct json *j, const char *phase, const char *name, struct track track,
			const struct span *span)
{
	json_begin_object(j, NULL);
	json_text(j, "ph", phase);
	json_text(j, "name", name);
	json_whole(j, "pid", track.group);
	json_whole(j, "tid", track.id);
	json_whole(j, "ts", span ? span->start : 0);
	if (same(phase, "X"))
		json_whole(j, "dur", span->end - span->start);
	json_begin_object(j, "args");
}

static void end_event(struct json *j)
{
	json_end_object(j);
	json_end_object(j);
}

static void add_name(struct json *j, const char *kind, struct track track, const char *name)
{
	begin_event(j, "M", kind, track, NULL);
	json_text(j, "name", name);
	end_event(j);
}

/* Viewers would otherwise sort by name, and put rank 10 before rank 2. */
static void add_track(struct json *j, struct track track, const char *name)
{
	add_name(j, "thread_name", track, name);
	begin_event(j, "M", "thread_sort_index", track, NULL);
	json_whole(j, "sort_index", track.id);
	end_event(j);
}

static struct track add_group(struct trace *trace, const char *name)
{
	struct track first = { trace->next_id, trace->next_id };

	trace->next_id++;
	add_name(&trace->json, "process_name", first, name);
	return first;
}

/* The lanes' tracks are numbered from that of `first` on. */
static struct track place(struct json *j, struct lanes *lanes, struct track first, struct span span,
			  const char *name)
{
	size_t before = lanes->count;

	first.id += (int)lanes_place(lanes, (double)span.start, (double)span.end);
	if (lanes->count > before)
		add_track(j, first, name);
	return first;
}

static void add_outcome(struct json *j, const struct record *record,
			const struct exit_info *exit_info, const double *metrics)
{
	struct buf text = { 0 };

	json_whole(j, "status", exit_info->status);
	exit_describe(&text, exit_info, record);
	json_text(j, "ended", text.len > 0 ? text.data : NULL);
	buf_free(&text);
	for (int id = 0; id < METRIC_COUNT; id++)
		if (id == METRIC_CPU || id == METRIC_PEAK_MEMORY || id == METRIC_READ ||
		    id == METRIC_WRITTEN)
			json_number(j, metric_info[id].name, plausible(metrics[id]),
				    unit_decimals(metric_info[id].unit));
}

static void add_run(struct json *j, const char *name, struct track track, struct span span,
		    const struct record *run)
{
	struct buf command = { 0 };

	record_add_command(&command, run, LONGEST_COMMAND);
	begin_event(j, "X", name, track, &span);
	json_text(j, "command", buf_text(&command));
	buf_free(&command);
	json_text(j, "host", run->host);
	json_whole(j, "pid", run->pid);
	add_outcome(j, run, &run->exit, run->metrics);
	end_event(j);
}

static void add_process(struct json *j, struct track track, struct span span,
			const struct record *record, const struct process_cost *process)
{
	struct buf name = { 0 };

	quote_visible(&name, process->name);
	begin_event(j, "X", buf_text(&name), track, &span);
	json_whole(j, "pid", process->pid);
	json_whole(j, "parent", process->parent);
	if (record->ranks.size > 0)
		json_whole(j, "rank", process->rank);
	json_number(j, "cpu_s", plausible(process->cpu_s), 6);
	json_number(j, "peak_memory_bytes", plausible(process->peak_memory_bytes), 0);
	end_event(j);
	buf_free(&name);
}

static void add_reading(struct json *j, struct track track, size_t counter, int64_t at,
			double value)
{
	begin_event(j, "C", counter_tracks[counter].name, track, &(struct span){ at, at });
	json_number(j, counter_tracks[counter].unit, value, 3);
	end_event(j);
}

/* A counter holds its value until the next, and the format has no way to leave a gap. */
static void add_counters(struct json *j, struct track track, int64_t origin,
			 const struct timeline *timeline)
{
	struct resampled_timeline resampled = timeline_resample(timeline, MOST_BUCKETS);

	for (size_t counter = 0; counter < COUNT_OF(counter_tracks); counter++) {
		enum column column = counter_tracks[counter].column;
		double held = UNMEASURED, end_s = 0;
		for (size_t i = 0; i < resampled.count; i++) {
			const struct bucket *bucket = &resampled.buckets[i];
			double value = column == COLUMN_CPU_PERCENT ? bucket->cores
								    : bucket->value[column];
			end_s = bucket->end_s;
			if (!measured(value) || value == held)
				continue;
			add_reading(j, track, counter, origin + microseconds(bucket->start_s),
				    value);
			held = value;
		}
		if (held > 0)
			add_reading(j, track, counter, origin + microseconds(end_s), 0);
	}
	free(resampled.buckets);
}

/* Ranks do not say when they started, so all start with the job. */
static void add_ranks(struct trace *trace, const struct record *record, int64_t origin)
{
	const struct ranks *ranks = &record->ranks;
	struct track track = { 0 };
	struct buf name = { 0 };

	for (size_t i = 0; i < ranks->count; i++) {
		const struct rank *rank = &ranks->list[i];
		struct span span = span_of(origin, 0, rank->metrics[METRIC_WALL]);
		if (i == 0)
			track = add_group(trace, "ranks");
		else
			track.id = trace->next_id++;
		buf_truncate(&name, 0);
		buf_printf(&name, "rank %d on ", rank->rank);
		quote_visible(&name, rank->host);
		add_track(&trace->json, track, buf_text(&name));
		begin_event(&trace->json, "X", buf_text(&name), track, &span);
		json_whole(&trace->json, "rank", rank->rank);
		json_whole(&trace->json, "pid", rank->pid);
		json_number(&trace->json, "mpi_s", plausible(rank->mpi_s), 6);
		add_outcome(&trace->json, record, &rank->exit, rank->metrics);
		end_event(&trace->json);
	}
	buf_free(&name);
}

/* Each device is a group, with as many lanes as it ran kernels and copies at once. */
static void add_devices(struct trace *trace, const struct record *record, int64_t origin)
{
	struct json *j = &trace->json;
	struct lanes lanes = { 0 };
	struct track first = { 0 };

	for (struct device_span_cursor at = { .record = record }; next_device_span(&at);) {
		struct span span = span_of(origin, at.span->start_s, at.span->end_s);
		if (at.is_first_on_device) {
			lanes_free(&lanes);
			first = add_group(trace, buf_text(&at.device));
		}
		struct track track = place(j, &lanes, first, span, "kernels and copies");
		trace->next_id = first.id + (int)lanes.count;
		begin_event(j, "X", buf_text(&at.name), track, &span);
		json_text(j, "work", at.is_copy ? "copy" : "kernel");
		json_text(j, "region", at.use->region);
		end_event(j);
	}
	lanes_free(&lanes);
}

/* A double holds the nanoseconds of a time since the run's start, but not of one since 1970. */
static void add_regions(struct trace *trace, const struct record *record, int64_t origin)
{
	bool is_fine = origin < LATEST_FINE_ORIGIN;
	struct json *j = &trace->json;
	struct track track = { 0 };
	size_t count;
	struct nested_span *spans =
		region_spans_nest(&record->preload, is_fine ? 1 : 1000, is_fine ? 2 : 0, &count);

	for (size_t i = 0; i < count; i++) {
		const struct region_spans *group = spans[i].group;
		char name[80];
		if (i == 0)
			track = add_group(trace, "regions");
		else if (spans[i].begins_thread)
			track.id = trace->next_id++;
		if (spans[i].begins_thread) {
			int len = record->ranks.size > 0 ? sprintf(name, "rank %d, ", group->rank)
							 : 0;
			sprintf(name + len, "process %d, %s %d", group->pid,
				group->lane ? "started ranges" : "thread",
				group->lane ? group->lane : group->tid);
			add_track(j, track, name);
		}
		json_begin_object(j, NULL);
		json_text(j, "ph", "X");
		json_text(j, "name", group->name ? group->name : "");
		json_text(j, "cat", frame_kind_names[group->kind]);
		json_whole(j, "pid", track.group);
		json_whole(j, "tid", track.id);
		if (is_fine)
			json_number(j, "ts", (double)origin + (double)spans[i].start_ns / 1000, 3);
		else
			json_whole(j, "ts", MIN(origin, LATEST_ORIGIN) + spans[i].start_ns / 1000);
		json_number(j, "dur", (double)(spans[i].end_ns - spans[i].start_ns) / 1000, 3);
		json_end_object(j);
	}
	free(spans);
}

/* A saved start is cut to milliseconds, which must not make one run begin inside the last. */
static struct span run_span(const struct record *record, size_t number, int64_t origin,
			    int64_t earliest)
{
	const struct record *run = &record_runs(record)[number];
	int64_t first = record_runs(record)[0].started_ns;
	int64_t later = first > 0 && run->started_ns > first ? (run->started_ns - first) / 1000 : 0;

	return span_of(MAX(origin + later, earliest), 0, run->metrics[METRIC_WALL]);
}

static void add_details(struct trace *trace, const struct record *record, const char *command,
			int64_t origin)
{
	struct json *j = &trace->json;
	struct track top = add_group(trace, command), first_lane = { top.group, top.id + 1 };
	struct span span = { origin, origin };
	struct lanes lanes = { 0 };
	int64_t typical_start = origin;

	add_track(j, top, record->series.count > 0 ? "runs" : "command");
	for (size_t number = 0; number < record_run_count(record); number++) {
		const struct record *run = &record_runs(record)[number];
		const struct record *seen = number == record->series.typical ? record : run;
		char name[32];

		span = run_span(record, number, origin, span.end);
		snprintf(name, sizeof(name), "run %zu", number + 1);
		add_run(j, record->series.count > 0 ? name : command, top, span, run);
		add_counters(j, top, span.start, &seen->timeline);
		if (seen == record)
			typical_start = span.start;
		for (size_t i = 0; i < seen->costs.process_count; i++) {
			const struct process_cost *process = &seen->costs.processes[i];
			struct span life = span_of(span.start, process->start_s, process->end_s);
			if (measured(plausible_seconds(process->start_s)))
				add_process(j, place(j, &lanes, first_lane, life, "processes"),
					    life, record, process);
		}
	}
	trace->next_id += (int)lanes.count;
	lanes_free(&lanes);
	add_ranks(trace, record, typical_start);
	add_devices(trace, record, typical_start);
	add_regions(trace, record, typical_start);
}

/* The calls of a compiler all begin alike. What tells them apart is mostly the last operand. */
static void add_short_command(struct buf *out, const struct record *record)
{
	char *const *words = record->command;
	const char *operand = NULL;
	struct buf brief = { 0 };

	record_add_command(out, record, record->shell ? 2 * LONGEST_WHOLE_NAME : LONGEST_COMMAND);
	if (out->len <= LONGEST_WHOLE_NAME || record->shell)
		return;
	for (char *const *word = words + 1; *word; word++)
		operand = **word != '-' || !operand ? *word : operand;
	quote_shell(&brief, base_name(words[0]));
	if (operand) {
		buf_puts(&brief, words[2] ? " ... " : " ");
		quote_shell(&brief, strchr(operand, ' ') ? operand : base_name(operand));
	}
	buf_truncate(out, 0);
	shorten(out, buf_text(&brief), 2 * LONGEST_WHOLE_NAME);
	buf_free(&brief);
}

static void begin_document(struct trace *trace, struct buf *out)
{
	*trace = (struct trace){ .json = { .out = out, .spread = 2, .terse = true }, .next_id = 1 };
	json_begin_object(&trace->json, NULL);
	json_begin_array(&trace->json, "traceEvents");
}

/* Many records are spans on lanes, with times from 1970. The first few get their own tracks. */
static void add_record(struct output *output, const struct record *record)
{
	struct trace *trace = output->state;

	if (!trace->json.out) {
		begin_document(trace, &output->text);
		add_group(trace, "runs");
		trace->next_id = FIRST_DETAIL_ID;
	}
	struct track first_lane = { RUNS_GROUP, RUNS_GROUP };
	int64_t started_ns = record_runs(record)[0].started_ns;
	int64_t origin = started_ns > 0 ? started_ns / 1000 : trace->latest_us;
	struct span span = { origin, origin };
	struct buf command = { 0 };

	add_short_command(&command, record);
	for (size_t number = 0; number < record_run_count(record); number++) {
		span = run_span(record, number, origin, span.end);
		add_run(&trace->json, buf_text(&command),
			place(&trace->json, &trace->lanes, first_lane, span, "lane"), span,
			&record_runs(record)[number]);
	}
	trace->latest_us = MAX(trace->latest_us, span.end);
	if ((record->timeline.count > 0 || record->ranks.count > 0) &&
	    trace->detailed++ < MOST_DETAILED)
		add_details(trace, record, buf_text(&command), origin);
	buf_free(&command);
}

static void end_document(struct trace *trace)
{
	json_end_array(&trace->json);
	json_end_object(&trace->json);
	lanes_free(&trace->lanes);
}

static void end_records(struct output *output)
{
	end_document(output->state);
}

/* One record in full, with times from its start. */
static void write_record(struct output *output, const struct record *record)
{
	struct trace trace;
	struct buf command = { 0 };

	add_short_command(&command, record);
	begin_document(&trace, &output->text);
	add_details(&trace, record, buf_text(&command), 0);
	end_document(&trace);
	buf_free(&command);
}

const struct output_format trace_output = {
	.needs = NEED_RECORD,
	.write = write_record,
	.state_size = sizeof(struct trace),
	.add = add_record,
	.end = end_records,
};
