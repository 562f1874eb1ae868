#include "config.h"

#include "cli/measure/outputs.h"

#include "cli/measure/csv_log.h"
#include "cli/measure/placeholders.h"
#include "cli/message.h"
#include "cli/summary.h"
#include "output/csv/timeline.h"
#include "output/html/page.h"
#include "output/trace/trace.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_BACKLOG (4 * MIB)
#define LAST_PATIENCE_MS 2000

static void name_file(struct outputs *outputs, struct output *file, pid_t pid)
{
	buf_truncate(&file->sink.path, 0);
	placeholders_expand(&file->sink.path, file->pattern, outputs->request->command, pid);
}

static int open_file(struct outputs *outputs, enum output_kind kind, struct error *err)
{
	struct output *file = &outputs->files[kind];
	struct sink *sink = &file->sink;

	if (kind == OUTPUT_TEXT) {
		buf_puts(&sink->path, file->pattern);
		return sink_open(sink, err);
	}
	if (same(file->pattern, "-")) {
		sink_borrow(sink, STDOUT_FILENO, "standard output");
		return 0;
	}
	/* Until the command has a pid, a mark stands in for it. */
	name_file(outputs, file, 0);
	file->awaits_pid = placeholders_have(file->pattern, "p");
	if (!file->awaits_pid)
		return sink_open(sink, err);
	/* A directory that is named after the pid cannot be made yet. */
	const char *mark = strstr(buf_text(&sink->path), "%p"),
		   *slash = mark ? strchr(mark, '/') : NULL;
	if (slash && sink->makes_directories)
		buf_truncate(&sink->path, slash - sink->path.data);
	return sink_try(sink, err);
}

/* Two outputs may share a stream or a log, but not a file that each would start afresh. */
static int check_distinct(const struct output *files, struct error *err)
{
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		const struct sink *sink = &files[kind].sink;
		bool starts_afresh = sink->mode != SINK_APPEND &&
				     (!sink->is_open || sink->owns_fd) &&
				     !after_prefix(buf_text(&sink->path), "/dev/");
		for (int earlier = 0; files[kind].pattern && starts_afresh && earlier < kind;
		     earlier++)
			if (same(buf_text(&files[earlier].sink.path), buf_text(&sink->path)))
				return error_set(err, 0, "%s: two outputs go to this file",
						 buf_text(&sink->path));
	}
	return 0;
}

static void list_files(struct outputs *outputs, const struct options *options,
		       const struct request *request)
{
	struct output *files = outputs->files;

	*outputs = (struct outputs){ .options = options, .request = request };
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		files[kind].pattern = options->files[kind];
	files[OUTPUT_TIMEMORY].pattern = request->timemory_file.data;
	files[OUTPUT_TIMEMORY].sink.makes_directories = true;
	files[OUTPUT_TEXT].pattern = request->text_file;

	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		/* A page or a trace with another after it would be neither. */
		bool appends = options->given[OPTION_APPEND] && kind != OUTPUT_HTML &&
			       kind != OUTPUT_TRACE;
		bool is_stream = kind == OUTPUT_TIMELINE || kind == OUTPUT_TEXT;
		files[kind].sink.mode = appends     ? SINK_APPEND
					: is_stream ? SINK_TRUNCATE
						    : SINK_REPLACE;
	}
}

void outputs_open_afterwards(struct outputs *outputs, const struct options *options,
			     const struct request *request)
{
	list_files(outputs, options, request);
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		struct output *file = &outputs->files[kind];
		file->failed = file->pattern && (open_file(outputs, kind, &file->failure) < 0 ||
						 sink_start(&file->sink, &file->failure) < 0);
	}
}

int outputs_open(struct outputs *outputs, const struct options *options,
		 const struct request *request, struct error *err)
{
	struct output *files = outputs->files;

	list_files(outputs, options, request);
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		if (files[kind].pattern && open_file(outputs, kind, err) < 0)
			return -1;
	if (check_distinct(files, err) < 0 || csv_log_check(&files[OUTPUT_CSV].sink, err) < 0)
		return -1;
	/* Only now, so that one bad path leaves the other files as they were. */
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		if (sink_start(&files[kind].sink, err) < 0)
			return -1;
	if (options->given[OPTION_LIVE])
		live_init(&outputs->live);
	return 0;
}

static void offer_rows(struct outputs *outputs, bool last)
{
	struct output *file = &outputs->files[OUTPUT_TIMELINE];

	if (!file->failed)
		file->failed = sink_offer(&file->sink, &outputs->backlog,
					  last ? LAST_PATIENCE_MS : 0, &file->failure) < 0;
	if (!file->failed && outputs->backlog.len > (last ? 0 : LONGEST_BACKLOG))
		file->failed = error_set(&file->failure, 0, "%s: its reader has stopped reading",
					 buf_text(&file->sink.path)) < 0;
	if (file->failed)
		buf_free(&outputs->backlog);
}

static void on_started(void *context, const struct record *record)
{
	struct outputs *outputs = context;
	struct output *timeline = &outputs->files[OUTPUT_TIMELINE];
	struct stat file;

	live_begin_run(&outputs->live);
	if (outputs->has_started)
		return;
	outputs->has_started = true;
	for (struct output *late = outputs->files; late < outputs->files + OUTPUT_KINDS; late++) {
		if (late->awaits_pid) {
			name_file(outputs, late, record->pid);
			late->failed = late->sink.mode != SINK_REPLACE &&
				       (sink_open(&late->sink, &late->failure) < 0 ||
					sink_start(&late->sink, &late->failure) < 0);
		}
	}
	if (!timeline->pattern || timeline->failed)
		return;
	if (timeline->sink.mode != SINK_APPEND || fstat(timeline->sink.fd, &file) < 0 ||
	    file.st_size == 0) {
		progress_csv_header(&outputs->backlog);
		offer_rows(outputs, false);
	}
}

static void on_row(void *context, const struct record *record, const struct row *row)
{
	struct outputs *outputs = context;

	if (outputs->files[OUTPUT_TIMELINE].pattern) {
		progress_csv_row(&outputs->backlog, row);
		offer_rows(outputs, false);
	}
	if (outputs->options->given[OPTION_LIVE])
		live_update(&outputs->live, record, row);
}

struct run_observer outputs_observer(struct outputs *outputs)
{
	return (struct run_observer){ .context = outputs, .started = on_started, .row = on_row };
}

static bool wants_colour(int fd)
{
	const char *refusal = getenv("NO_COLOR");
	return !(refusal && *refusal) && terminal_takes_escapes(fd);
}

static void render(struct buf *out, const struct outputs *outputs, enum output_kind kind,
		   const struct record *record)
{
	const struct options *options = outputs->options;
	enum json_layout layout = options->given[OPTION_APPEND] ? JSON_LINE : JSON_DOCUMENT;

	if (kind == OUTPUT_JSON)
		record_json(out, record, layout);
	else if (kind == OUTPUT_HTML)
		page_of_record(out, record);
	else if (kind == OUTPUT_TRACE)
		trace_of_record(out, record);
	else if (kind == OUTPUT_TIMEMORY)
		timemory_json(out, record, &options->timemory, layout);
	else if (kind == OUTPUT_TEXT)
		summary_report(out, options, outputs->request->layout, record, false);
}

static void write_file(struct outputs *outputs, enum output_kind kind, const struct record *record,
		       struct buf *messages)
{
	struct output *file = &outputs->files[kind];
	struct buf contents = { 0 }, left_out = { 0 };

	render(&contents, outputs, kind, record);
	if (!file->failed && kind == OUTPUT_CSV)
		file->failed = csv_log_write(&file->sink, record, &left_out, &file->failure) < 0;
	else if (!file->failed && (kind != OUTPUT_TIMELINE || file->sink.owns_fd))
		file->failed = sink_write(&file->sink, &contents, true, &file->failure) < 0;
	if (file->failed)
		message_add(messages, outputs->options, "cannot write %s", file->failure.text);
	else if (left_out.len > 0)
		message_add(messages, outputs->options, "%s has no column for %s",
			    buf_text(&file->sink.path), left_out.data);
	buf_free(&left_out);
	buf_free(&contents);
}

void outputs_finish(struct outputs *outputs, const struct record *record)
{
	const struct options *options = outputs->options;
	struct output *files = outputs->files;
	enum layout layout = outputs->request->layout;
	struct buf text = { 0 };

	live_clear(&outputs->live);
	if (files[OUTPUT_TIMELINE].pattern)
		offer_rows(outputs, true);
	summary_exec_failure(&text, options, layout, record);
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		if (files[kind].pattern)
			write_file(outputs, kind, record, &text);
		if (files[kind].failed && layout == LAYOUT_NONE)
			layout = LAYOUT_OWN;
	}

	bool lost_record = files[OUTPUT_JSON].failed || files[OUTPUT_TIMEMORY].failed;
	bool shows_report = !files[OUTPUT_TEXT].pattern || files[OUTPUT_TEXT].failed;
	if (shows_report)
		summary_report(&text, options, layout, record,
			       layout != LAYOUT_GNU && wants_colour(STDERR_FILENO));
	if (!shows_report || layout != LAYOUT_OWN)
		summary_alarms(&text, options, record);
	if (lost_record)
		record_json(&text, record, JSON_LINE);
	summary_notes(&text, options, record);
	message_flush(&text);
}

void outputs_close(struct outputs *outputs)
{
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		sink_close(&outputs->files[kind].sink);
	buf_free(&outputs->backlog);
}
