#include "config.h"

#include "cli/review.h"

#include "cli/live.h"
#include "cli/message.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define WORTH_A_WRITE (64 * KIB)

void review_say(struct review *review, int status, const char *format, ...)
{
	struct buf text = { 0 }, line = { 0 };
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	message_add(&line, &review->options->shared, "%s", buf_text(&text));
	message_flush(&line);
	buf_free(&text);
	review->status = MAX(review->status, status);
}

void review_refuse_sort(struct review *review)
{
	review_say(review, STATUS_OWN_FAILURE,
		   "--sort: '%s' is no metric, nor an event of these records; timem-avail lists "
		   "the metrics",
		   review->options->sort);
}

static bool has_failed(const struct review *review)
{
	return review->status == STATUS_OWN_FAILURE;
}

static bool find_file(const char *path, int standard_fd, struct stat *file)
{
	return (same(path, "-") ? fstat(standard_fd, file) : stat(path, file)) == 0 &&
	       S_ISREG(file->st_mode);
}

/* How many of the outputs go to this file. */
static size_t count_writers(const struct review *review, const struct stat *file)
{
	const char *const *paths = review->options->shared.files;
	size_t count = 0;
	struct stat output;

	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		count += paths[kind] && find_file(paths[kind], STDOUT_FILENO, &output) &&
			 output.st_dev == file->st_dev && output.st_ino == file->st_ino;
	return count;
}

static int check_distinct(const struct review *review, struct error *err)
{
	const struct review_options *options = review->options;
	const char *const *paths = options->shared.files;
	struct stat file;

	for (size_t i = 0; i < options->path_count; i++)
		if (find_file(options->paths[i], STDIN_FILENO, &file) &&
		    count_writers(review, &file) > 0)
			return error_set(err, 0, "%s: it would be both read and written",
					 options->paths[i]);
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		if (!paths[kind] || after_prefix(paths[kind], "/dev/"))
			continue;
		bool is_shared = find_file(paths[kind], STDOUT_FILENO, &file) &&
				 count_writers(review, &file) > 1;
		for (int other = 0; other < kind; other++)
			is_shared |= paths[other] && same(paths[other], paths[kind]);
		if (is_shared)
			return error_set(err, 0, "%s: two outputs go to this file", paths[kind]);
	}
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
static int prepare(struct review *review, struct error *err)
{
	const char *const *paths = review->options->shared.files;

	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		struct review_file *file = &review->files[kind];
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
	return check_distinct(review, err);
}

bool review_open(struct review *review, const struct review_options *options)
{
	struct error err;

	*review = (struct review){ .options = options };
	if (prepare(review, &err) < 0)
		review_say(review, STATUS_OWN_FAILURE, "%s", err.text);
	return !has_failed(review);
}

struct buf *review_output(struct review *review, enum output_kind kind)
{
	return review->files[kind].is_wanted ? &review->files[kind].text : NULL;
}

struct lines review_lines(struct review *review)
{
	const char *path = review->options->shared.files[OUTPUT_TEXT],
		   *refusal = getenv("NO_COLOR");

	return (struct lines){ .out = review_output(review, OUTPUT_TEXT),
			       .colour = path && same(path, "-") && !(refusal && *refusal) &&
					 terminal_takes_escapes(STDOUT_FILENO) };
}

/* What is written in one piece appears whole or not at all. */
static int write_out(struct review_file *file, bool last, struct error *err)
{
	if (!file->has_begun && !file->sink.is_open) {
		file->sink.mode = last ? SINK_REPLACE : SINK_TRUNCATE;
		if (sink_open(&file->sink, err) < 0 || sink_start(&file->sink, err) < 0)
			return -1;
	}
	file->has_begun = true;
	return sink_write(&file->sink, &file->text, last, err);
}

static void write_files(struct review *review, bool last)
{
	struct error err;

	for (struct review_file *file = review->files; file < review->files + OUTPUT_KINDS;
	     file++) {
		bool is_due = last ? file->text.len > 0 || file->has_begun
				   : file->text.len >= WORTH_A_WRITE;
		if (!file->is_wanted || !(is_due || file->text.failed))
			continue;
		if (write_out(file, last, &err) < 0) {
			review_say(review, STATUS_OWN_FAILURE, "cannot write %s", err.text);
			file->is_wanted = false;
		}
		buf_truncate(&file->text, 0);
	}
}

bool review_flush(struct review *review)
{
	write_files(review, false);
	return !has_failed(review);
}

int review_close(struct review *review)
{
	if (!has_failed(review))
		write_files(review, true);
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		buf_free(&review->files[kind].text);
		sink_close(&review->files[kind].sink);
	}
	return review->status;
}

struct reading {
	struct review *review;
	review_taker *take;
	void *context;
	size_t count;
};

static bool on_record(void *context, struct record *record, const char *place)
{
	struct reading *reading = context;

	reading->count++;
	return reading->take(reading->context, record, place) && review_flush(reading->review);
}

static void on_trouble(void *context, const char *text)
{
	review_say(((struct reading *)context)->review, STATUS_PASSED_OVER, "%s", text);
}

static bool is_output(void *context, const struct stat *file)
{
	return count_writers(((struct reading *)context)->review, file) > 0;
}

bool review_read(struct review *review, char *const *paths, size_t count, review_taker *take,
		 void *context)
{
	struct reading reading = { review, take, context, 0 };

	inputs_read(paths, count,
		    &(struct inputs_observer){ &reading, on_record, on_trouble, is_output });
	/* Each path has said why it gave none. */
	if (reading.count == 0)
		review->status = STATUS_OWN_FAILURE;
	return !has_failed(review);
}
