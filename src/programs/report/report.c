#include "config.h"

#include "programs/report/report.h"

#include "cli/program.h"

#include <fcntl.h>
#include <unistd.h>

#define LEAST_WRITE (64 * KIB)

void report_say(struct report *report, int status, const char *format, ...)
{
	struct buf text = { 0 };

	BUF_ADD_ARGUMENTS(&text, format);
	program_say("%s", buf_text(&text));
	buf_free(&text);
	report->status = MAX(report->status, status);
}

void report_refuse_sort(struct report *report)
{
	report_say(report, STATUS_OWN_FAILURE,
		   "--sort: '%s' is no metric, nor an event of these records; timem-avail lists "
		   "the metrics",
		   report->options->sort);
}

static bool has_failed(const struct report *report)
{
	return report->status == STATUS_OWN_FAILURE;
}

static bool find_file(const char *path, int standard_fd, struct stat *file)
{
	return (same(path, "-") ? fstat(standard_fd, file) : stat(path, file)) == 0 &&
	       S_ISREG(file->st_mode);
}

static bool is_written(const struct report *report, const struct stat *file)
{
	const char *const *paths = report->options->files;
	struct stat output;

	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		if (paths[kind] && find_file(paths[kind], STDOUT_FILENO, &output) &&
		    output.st_dev == file->st_dev && output.st_ino == file->st_ino)
			return true;
	return false;
}

static const char *as_path(const char *output)
{
	return same(output, "-") ? "/dev/stdout" : output;
}

static int check_distinct(const struct report *report, struct error *err)
{
	const struct report_options *options = report->options;
	const char *const *paths = options->files;
	struct stat file;

	for (size_t i = 0; i < options->path_count; i++)
		if (find_file(options->paths[i], STDIN_FILENO, &file) && is_written(report, &file))
			return error_set(err, 0, "%s: it would be both read and written",
					 options->paths[i]);
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		for (int other = 0; paths[kind] && other < kind; other++)
			if (paths[other] &&
			    sink_paths_collide(as_path(paths[kind]), as_path(paths[other])))
				return error_set(err, 0, "%s: two outputs go to this file",
						 paths[same(paths[kind], "-") ? other : kind]);
	return 0;
}

/* As in `timem-report --csv *.json`, from someone who takes the option for a flag. */
static bool holds_records(const char *path)
{
	char start[32] = "";
	struct stat file;
	int fd = find_file(path, STDOUT_FILENO, &file) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	if (fd < 0)
		return false;
	bool is_object = read(fd, start, sizeof(start) - 1) > 0 && start[0] == '{';
	close(fd);
	return is_object && after_prefix(start + 1 + strspn(start + 1, " \r\n"), "\"format\"");
}

/* A file is neither made nor emptied until there is something to put into it. */
static int prepare(struct report *report, struct error *err)
{
	const char *const *paths = report->options->files;

	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		struct report_file *file = &report->files[kind];
		if (!(file->is_wanted = paths[kind] != NULL))
			continue;
		if (same(paths[kind], "-"))
			sink_borrow(&file->sink, STDOUT_FILENO, "standard output");
		else if (kind != OUTPUT_JSON && holds_records(paths[kind]))
			return error_set(err, 0,
					 "%s: it holds records, which this output would destroy",
					 paths[kind]);
		else if (sink_check(paths[kind], err) < 0)
			return -1;
		else
			buf_puts(&file->sink.path, paths[kind]);
	}
	return check_distinct(report, err);
}

bool report_open(struct report *report, const struct report_options *options)
{
	struct error err;

	*report = (struct report){ .options = options };
	if (prepare(report, &err) < 0)
		report_say(report, STATUS_OWN_FAILURE, "%s", err.text);
	return !has_failed(report);
}

struct buf *report_output(struct report *report, enum output_kind kind)
{
	return report->files[kind].is_wanted ? &report->files[kind].output.text : NULL;
}

struct lines report_lines(struct report *report)
{
	const char *path = report->options->files[OUTPUT_TEXT];

	return (struct lines){ .out = report_output(report, OUTPUT_TEXT),
			       .colour = path && same(path, "-") &&
					 terminal_takes_colour(STDOUT_FILENO),
			       .folds = path && same(path, "-") && isatty(STDOUT_FILENO) &&
					!report->options->style.all };
}

/* What is written in one piece appears whole or not at all. */
static int write_out(struct report_file *file, bool last, struct error *err)
{
	if (!file->has_begun && !file->sink.is_open) {
		file->sink.mode = last ? SINK_REPLACE : SINK_TRUNCATE;
		if (sink_open(&file->sink, err) < 0 || sink_start(&file->sink, err) < 0)
			return -1;
	}
	file->has_begun = true;
	return sink_write(&file->sink, &file->output.text, last, err);
}

static void write_files(struct report *report, bool last)
{
	struct error err;

	for (struct report_file *file = report->files; file < report->files + OUTPUT_KINDS;
	     file++) {
		bool is_due = last ? file->output.text.len > 0 || file->has_begun ||
					      file == &report->files[OUTPUT_FOLDED]
				   : file->output.text.len >= LEAST_WRITE;
		if (!file->is_wanted || !(is_due || file->output.text.failed))
			continue;
		if (write_out(file, last, &err) < 0) {
			report_say(report, STATUS_OWN_FAILURE, "cannot write %s", err.text);
			file->is_wanted = false;
		}
		buf_truncate(&file->output.text, 0);
	}
}

/* Writes out what has piled up. False once timem-report has failed. */
static bool report_flush(struct report *report)
{
	write_files(report, false);
	return !has_failed(report);
}

int report_close(struct report *report)
{
	if (!has_failed(report))
		write_files(report, true);
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		buf_free(&report->files[kind].output.text);
		sink_close(&report->files[kind].sink);
	}
	return report->status;
}

struct input_pass {
	struct report *report;
	report_taker *take;
	void *context;
	size_t count;
};

static bool on_record(void *context, struct record *record, const char *place)
{
	struct input_pass *pass = context;

	pass->count++;
	return pass->take(pass->context, record, place) && report_flush(pass->report);
}

static void on_skipped(void *context, const char *text)
{
	report_say(((struct input_pass *)context)->report, STATUS_PASSED_OVER, "%s", text);
}

static bool is_output(void *context, const struct stat *file)
{
	return is_written(((struct input_pass *)context)->report, file);
}

bool report_read(struct report *report, char *const *paths, size_t count, report_taker *take,
		 void *context)
{
	struct input_pass pass = { report, take, context, 0 };

	inputs_read(paths, count,
		    &(struct inputs_observer){ &pass, on_record, on_skipped, is_output });
	/* Each path has said why it gave none. */
	if (pass.count == 0)
		report->status = STATUS_OWN_FAILURE;
	return !has_failed(report);
}
