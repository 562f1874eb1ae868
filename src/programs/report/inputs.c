#include "config.h"

#include "programs/report/inputs.h"

#include "base/file.h"
#include "programs/report/foreign.h"
#include "programs/report/splitter.h"
#include "record/json/read.h"
#include "record/merge/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

/* A file of something else can have an error on every line. */
#define MOST_ERRORS_PER_FILE 10

struct input_reader {
	const struct inputs_observer *observer;
	bool has_stopped;
	size_t files;
	struct record job; /* merged from the partial records so far */
	struct buf job_directory;
};

PRINTF_LIKE(2, 3)
static void report_skipped(const struct input_reader *reader, const char *format, ...)
{
	struct buf text = { 0 };

	BUF_ADD_ARGUMENTS(&text, format);
	reader->observer->skipped(reader->observer->context, buf_text(&text));
	buf_free(&text);
}

static void deliver(struct input_reader *reader, struct record *record, const char *place)
{
	if (!reader->has_stopped)
		reader->has_stopped =
			!reader->observer->record(reader->observer->context, record, place);
}

static void finish_job(struct input_reader *reader)
{
	if (reader->job.ranks.count == 0)
		return;
	job_conclude(&reader->job, JOB_WROTE_NOTHING);
	deliver(reader, &reader->job, buf_text(&reader->job_directory));
	record_free(&reader->job);
	record_init(&reader->job);
}

static void add_part(struct input_reader *reader, struct record *part, const char *path)
{
	struct buf directory = { 0 };

	buf_add(&directory, path, base_name(path) - path);
	buf_puts(&directory, directory.len > 0 ? "" : "./");
	if (!same(buf_text(&directory), buf_text(&reader->job_directory)) ||
	    part->ranks.size != reader->job.ranks.size)
		finish_job(reader);
	buf_free(&reader->job_directory);
	reader->job_directory = directory;
	merge_records(&reader->job, part);
}

static int read_object(struct input_reader *reader, const struct object_text *object,
		       const char *path, struct error *err)
{
	struct buf place = { 0 };
	struct record record;
	bool is_part;

	record_init(&record);
	int result = read_saved(&record, object->text, object->len, object->line, &is_part, err);
	if (result < 0 && same(err->text, NOT_A_RECORD))
		foreign_describe(object->text, object->len, err);
	buf_printf(&place, "%s:%zu", path, object->line);
	if (result == 0 && is_part)
		add_part(reader, &record, path);
	else if (result == 0)
		deliver(reader, &record, buf_text(&place));
	record_free(&record);
	buf_free(&place);
	return result;
}

static void read_descriptor(struct input_reader *reader, int fd, const char *path)
{
	struct splitter splitter = { .stream.fd = fd };
	size_t objects = 0, errors = 0;
	struct object_text object;
	struct error err;

	for (int found; !reader->has_stopped && (found = splitter_next(&splitter, &object, &err));
	     objects++)
		if ((found < 0 || read_object(reader, &object, path, &err) < 0) &&
		    ++errors <= MOST_ERRORS_PER_FILE)
			report_skipped(reader, "%s:%zu: %s", path, object.line, err.text);
	if (errors > MOST_ERRORS_PER_FILE)
		report_skipped(reader, "%s: passed over in %zu more places", path,
			       errors - MOST_ERRORS_PER_FILE);
	if (objects == 0 && !reader->has_stopped)
		report_skipped(reader, "%s: it has no records", path);
	splitter_free(&splitter);
}

static void read_file(struct input_reader *reader, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	reader->files++;
	if (fd < 0) {
		report_skipped(reader, "%s: %s", path, strerror(errno));
		return;
	}
	read_descriptor(reader, fd, path);
	close(fd);
}

static bool is_record_file_name(const char *name)
{
	const char *suffix = strrchr(name, '.');

	return name[0] != '.' && suffix &&
	       (strcasecmp(suffix, ".json") == 0 || strcasecmp(suffix, ".jsonl") == 0 ||
		strcasecmp(suffix, ".ndjson") == 0);
}

/* Directories that have been found, and wait to be read. */
struct directory_queue {
	struct buf *paths;
	size_t count;
};

static void enqueue(struct input_reader *reader, struct directory_queue *queue, const char *path)
{
	struct buf *queued = APPEND(queue->paths, queue->count, (struct buf){ 0 });

	if (queued)
		buf_puts(queued, path);
	else
		report_skipped(reader, "%s: out of memory", path);
}

/* Follows no link to a directory, which could loop, and opens no FIFO, which could block. */
static void read_entry(struct input_reader *reader, struct directory_queue *queue, const char *path)
{
	const struct inputs_observer *observer = reader->observer;
	const char *name = base_name(path);
	struct stat file;

	if (lstat(path, &file) == 0 && S_ISDIR(file.st_mode)) {
		if (name[0] != '.' || after_prefix(name, ".timem-"))
			enqueue(reader, queue, path);
	} else if (is_record_file_name(name) &&
		   (stat(path, &file) < 0 ||
		    (S_ISREG(file.st_mode) && !observer->is_output(observer->context, &file)))) {
		read_file(reader, path);
	}
}

/* Frees `directory`. */
static void read_directory(struct input_reader *reader, struct directory_queue *queue,
			   struct buf directory)
{
	const char *prefix = buf_text(&directory);
	struct buf path = { 0 };
	char **names = file_list_directory(AT_FDCWD, prefix);

	if (!names)
		report_skipped(reader, "cannot open %s: %s", prefix, strerror(errno));
	for (char **name = names; name && *name && !reader->has_stopped; name++) {
		buf_truncate(&path, 0);
		buf_printf(&path, "%s%s%s", prefix, has_suffix(prefix, "/") ? "" : "/", *name);
		read_entry(reader, queue, buf_text(&path));
	}
	finish_job(reader);
	free(names);
	buf_free(&path);
	buf_free(&directory);
}

static void read_tree(struct input_reader *reader, const char *path)
{
	size_t files_before = reader->files;
	struct directory_queue queue = { 0 };

	enqueue(reader, &queue, path);
	for (size_t i = 0; i < queue.count; i++)
		read_directory(reader, &queue, queue.paths[i]);
	free(queue.paths);
	if (reader->files == files_before)
		report_skipped(reader, "%s: it has no file named *.json, *.jsonl or *.ndjson",
			       path);
}

void inputs_read(char *const *paths, size_t count, const struct inputs_observer *observer)
{
	struct input_reader reader = { .observer = observer };
	struct stat file;

	record_init(&reader.job);
	for (size_t i = 0; i < count && !reader.has_stopped; i++) {
		if (same(paths[i], "-"))
			read_descriptor(&reader, STDIN_FILENO, "standard input");
		else if (stat(paths[i], &file) == 0 && S_ISDIR(file.st_mode))
			read_tree(&reader, paths[i]);
		else
			read_file(&reader, paths[i]);
	}
	finish_job(&reader);
	record_free(&reader.job);
	buf_free(&reader.job_directory);
}
