#include "config.h"

#include "cli/measure/outputs.h"

#include "base/message.h"
#include "cli/measure/header_log.h"
#include "cli/measure/placeholders.h"
#include "cli/program.h"
#include "output/view/headline.h"
#include "record/json/write.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* For a reader of rows that is slow: the most text that may wait, and the wait after the run. */
#define LONGEST_BACKLOG (4 * MIB)
#define LAST_WAIT_MS 2000

/* NOLINTBEGIN(bugprone-macro-parentheses): `file` is declared here */
#define for_each_file(outputs, file)                             \
	for (struct output_file *file = (outputs)->files;        \
	     (file) < (outputs)->files + OUTPUT_KINDS; (file)++) \
		if ((file)->pattern)
/* NOLINTEND(bugprone-macro-parentheses) */

static void name_file(struct outputs *outputs, struct output_file *file, pid_t pid)
{
	buf_truncate(&file->sink.path, 0);
	placeholders_expand(&file->sink.path, file->pattern, outputs->plan->command, pid);
}

static int open_file(struct outputs *outputs, struct output_file *file, struct error *err)
{
	struct sink *sink = &file->sink;

	if (file->format == &text_output) {
		buf_puts(&sink->path, file->pattern);
		return sink_open(sink, err);
	}
	if (same(file->pattern, "-")) {
		sink_borrow(sink, STDOUT_FILENO, "standard output");
		return 0;
	}
	/* The name keeps its %p until the command has a pid. */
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

static bool starts_afresh(const struct sink *sink)
{
	return sink->mode != SINK_APPEND && (!sink->is_open || sink->owns_fd);
}

/* Two outputs may share a stream or a log, but not a file that either would start afresh. */
static int check_distinct(struct outputs *outputs, struct error *err)
{
	for_each_file(outputs, file) {
		const char *path = buf_text(&file->sink.path);
		for_each_file(outputs, other)
			if (other != file && starts_afresh(&file->sink) &&
			    sink_paths_collide(path, buf_text(&other->sink.path)))
				return error_set(err, 0, "%s: two outputs go to this file", path);
	}
	return 0;
}

static void list_files(struct outputs *outputs, const struct output_plan *plan)
{
	*outputs = (struct outputs){ .plan = plan };
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		struct output_file *file = &outputs->files[kind];
		file->pattern = plan->files[kind];
		file->format = output_formats[kind];
		file->output.options = &plan->style;
		file->sink.makes_directories = kind == OUTPUT_TIMEMORY;
		if (plan->style.append && file->format->can_append)
			file->sink.mode = SINK_APPEND;
		else if (!file->format->write_row && kind != OUTPUT_TEXT)
			file->sink.mode = SINK_REPLACE;
	}
}

void outputs_open_afterwards(struct outputs *outputs, const struct output_plan *plan)
{
	list_files(outputs, plan);
	for_each_file(outputs, file)
		file->failed = open_file(outputs, file, &file->failure) < 0 ||
			       sink_start(&file->sink, &file->failure) < 0;
}

int outputs_open(struct outputs *outputs, const struct output_plan *plan, struct error *err)
{
	list_files(outputs, plan);
	for_each_file(outputs, file)
		if (open_file(outputs, file, err) < 0)
			return -1;
	if (check_distinct(outputs, err) < 0)
		return -1;
	for_each_file(outputs, file)
		if (file->format->check_header &&
		    header_log_check(&file->sink, file->format, err) < 0)
			return -1;
	/* Only now, so that one bad path leaves the other files as they were. */
	for_each_file(outputs, file)
		if (sink_start(&file->sink, err) < 0)
			return -1;
	if (plan->live)
		live_init(&outputs->live);
	return 0;
}

static void offer_rows(struct output_file *file, bool last)
{
	struct buf *rows = &file->output.text;

	if (!file->failed)
		file->failed =
			sink_offer(&file->sink, rows, last ? LAST_WAIT_MS : 0, &file->failure) < 0;
	if (!file->failed && rows->len > (last ? 0 : LONGEST_BACKLOG))
		file->failed = error_set(&file->failure, 0, "%s: its reader has stopped reading",
					 buf_text(&file->sink.path)) < 0;
	if (file->failed || last)
		buf_free(rows);
}

static bool needs_header(const struct sink *sink)
{
	struct stat file;
	return sink->mode != SINK_APPEND || fstat(sink->fd, &file) < 0 || file.st_size == 0;
}

static void on_started(void *context, const struct record *record)
{
	struct outputs *outputs = context;

	live_begin_run(&outputs->live);
	if (outputs->has_started)
		return;
	outputs->has_started = true;
	for_each_file(outputs, file) {
		if (file->awaits_pid) {
			name_file(outputs, file, record->pid);
			file->failed = file->sink.mode != SINK_REPLACE &&
				       (sink_open(&file->sink, &file->failure) < 0 ||
					sink_start(&file->sink, &file->failure) < 0);
		}
		if (file->format->write_header && !file->failed && needs_header(&file->sink)) {
			file->format->write_header(&file->output.text);
			offer_rows(file, false);
		}
	}
}

static void on_row(void *context, const struct record *record, const struct row *row)
{
	struct outputs *outputs = context;

	for_each_file(outputs, file) {
		if (file->format->write_row) {
			file->format->write_row(&file->output.text, row);
			offer_rows(file, false);
		}
	}
	if (outputs->plan->live)
		live_update(&outputs->live, record, row);
}

static void on_warning(const struct note *note)
{
	program_say("%s: %s", note->name, note->text);
}

struct run_observer outputs_observer(struct outputs *outputs)
{
	return (struct run_observer){
		.context = outputs, .started = on_started, .row = on_row, .warn = on_warning
	};
}

static int write_file(struct output_file *file, const struct record *record)
{
	const struct output_format *format = file->format;

	if (format->check_header)
		return header_log_write(&file->sink, format, &file->output, record, &file->failure);
	if (format->needs & NEED_PROFILE && !record->profile.method)
		buf_puts(&file->output.warning, "has no stacks, since the run has no profile");
	/* Of an output that is written row by row, only the close remains. */
	if (!format->write_row)
		format->write(&file->output, record);
	else if (!file->sink.owns_fd)
		return 0;
	return sink_write(&file->sink, &file->output.text, true, &file->failure);
}

static void finish_file(struct output_file *file, const struct record *record, struct buf *messages)
{
	file->failed = file->failed || write_file(file, record) < 0;
	if (file->failed)
		message_add(messages, "cannot write %s", file->failure.text);
	else if (file->output.warning.len > 0)
		message_add(messages, "%s %s", buf_text(&file->sink.path),
			    file->output.warning.data);
	buf_free(&file->output.text);
}

static bool looks_like_shell_code(const char *word)
{
	static const char *const builtins[] = {
		".",      ":",    "alias",  "builtin", "case",  "cd",     "command", "eval",
		"exec",   "exit", "export", "for",     "if",    "module", "read",    "set",
		"source", "type", "ulimit", "umask",   "unset", "until",  "wait",    "while",
	};

	for (size_t i = 0; i < COUNT_OF(builtins); i++)
		if (same(word, builtins[i]))
			return true;
	return strpbrk(word, " \t\n|&;<>()$`*?={") != NULL;
}

static void add_exec_failure(struct buf *out, const struct output_plan *plan, int cause)
{
	if (cause == 0 || !plan->program)
		return;
	message_add(out, "cannot run %s: %s", plan->program, strerror(cause));
	if (cause == ENOENT && plan->style.layout != LAYOUT_GNU &&
	    !plan->style.timemory.use_shell && looks_like_shell_code(plan->program))
		message_add(out, "pipelines, builtins and assignments need a shell: add -s");
}

/* Budgets not surely met, and a series that failed, where no report on stderr tells of them. */
static void add_failure_messages(struct buf *out, const struct output_plan *plan,
				 const struct record *record)
{
	const struct note *of_series = record_find_note(record, SERIES_NOTE);

	if (of_series && plan->is_series)
		message_add(out, "%s", of_series->text);
	for (size_t i = 0; i < record->budgets.count; i++) {
		const struct budget *budget = &record->budgets.list[i];
		struct buf text = { 0 };
		if (budget_is_met(budget) && !budget_is_uncertain(budget))
			continue;
		budget_describe(&text, budget, record);
		message_add(out, "%s", buf_text(&text));
		buf_free(&text);
	}
}

void outputs_finish(struct outputs *outputs, const struct record *record)
{
	const struct output_plan *plan = outputs->plan;
	const struct output_file *text_file = &outputs->files[OUTPUT_TEXT];
	struct output_options style = plan->style;
	struct output report = { .options = &style };
	struct buf *text = &report.text;
	bool lost_record = false;

	live_clear(&outputs->live);
	for_each_file(outputs, file)
		if (file->format->write_row)
			offer_rows(file, true);
	add_exec_failure(text, plan, record->exit.exec_error);
	for_each_file(outputs, file) {
		finish_file(file, record, text);
		if (file->failed && style.layout == LAYOUT_NONE)
			style.layout = LAYOUT_OWN;
		lost_record |= file->failed && file->format->is_whole_record;
	}

	bool shows_report = !text_file->pattern || text_file->failed;
	if (shows_report) {
		style.colour = style.layout != LAYOUT_GNU && terminal_takes_colour(STDERR_FILENO);
		style.on_terminal = isatty(STDERR_FILENO);
		text_output.write(&report, record);
	}
	if (!shows_report || style.layout != LAYOUT_OWN)
		add_failure_messages(text, plan, record);
	if (lost_record)
		record_json(text, record, JSON_LINE);
	for (size_t i = 0;
	     (style.timemory.debug || style.timemory.verbose) && i < record->note_count; i++)
		message_add(text, "%s: %s", record->notes[i].name, record->notes[i].text);
	message_flush(text);
}

void outputs_close(struct outputs *outputs)
{
	for_each_file(outputs, file) {
		sink_close(&file->sink);
		buf_free(&file->output.text);
		buf_free(&file->output.warning);
	}
}
