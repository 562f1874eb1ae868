#include "config.h"

#include "programs/report/inputs.h"

#include "base/file.h"
#include "programs/report/splitter.h"
#include "record/json/saved.h"
#include "record/merge/job.h"
#include "record/merge/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

/* A foreign file can have a fault on every line. */
#define MOST_TROUBLES_OF_A_FILE 10

struct reader {
	const struct inputs_observer *observer;
	bool has_stopped;
	size_t files;
	struct record job; /* the parts so far */
	struct buf job_directory;
};

PRINTF_LIKE(2, 3) static void complain(const struct reader *reader, const char *format, ...)
{
	struct buf text = { 0 };
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	reader->observer->trouble(reader->observer->context, buf_text(&text));
	buf_free(&text);
}

static void hand_over(struct reader *reader, struct record *record, const char *place)
{
	if (!reader->has_stopped)
		reader->has_stopped =
			!reader->observer->record(reader->observer->context, record, place);
}

static void finish_job(struct reader *reader)
{
	if (reader->job.ranks.count == 0)
		return;
	job_conclude(&reader->job, JOB_WROTE_NOTHING);
	hand_over(reader, &reader->job, buf_text(&reader->job_directory));
	record_free(&reader->job);
	record_init(&reader->job);
}

static void add_part(struct reader *reader, struct record *part, const char *path)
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

static int take_piece(struct reader *reader, const struct piece *piece, const char *path,
		      struct error *err)
{
	struct buf place = { 0 };
	struct record record;
	bool is_part;

	record_init(&record);
	int result = read_saved(&record, piece->text, piece->len, piece->line, &is_part, err);
	buf_printf(&place, "%s:%zu", path, piece->line);
	if (result == 0 && is_part)
		add_part(reader, &record, path);
	else if (result == 0)
		hand_over(reader, &record, buf_text(&place));
	record_free(&record);
	buf_free(&place);
	return result;
}

static void read_descriptor(struct reader *reader, int fd, const char *path)
{
	struct splitter splitter = { .stream.fd = fd };
	size_t pieces = 0, troubles = 0;
	struct piece piece;
	struct error err;

	for (int found; !reader->has_stopped && (found = splitter_next(&splitter, &piece, &err));
	     pieces++)
		if ((found < 0 || take_piece(reader, &piece, path, &err) < 0) &&
		    ++troubles <= MOST_TROUBLES_OF_A_FILE)
			complain(reader, "%s:%zu: %s", path, piece.line, err.text);
	if (troubles > MOST_TROUBLES_OF_A_FILE)
		complain(reader, "%s: passed over in %zu more places", path,
			 troubles - MOST_TROUBLES_OF_A_FILE);
	if (pieces == 0 && !reader->has_stopped)
		complain(reader, "%s: it has no records", path);
	splitter_free(&splitter);
}

static void read_file(struct reader *reader, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	reader->files++;
	if (fd < 0) {
		complain(reader, "%s: %s", path, strerror(errno));
		return;
	}
	read_descriptor(reader, fd, path);
	close(fd);
}

static bool has_records_by_name(const char *name)
{
	const char *suffix = strrchr(name, '.');

	return name[0] != '.' && suffix &&
	       (strcasecmp(suffix, ".json") == 0 || strcasecmp(suffix, ".jsonl") == 0 ||
		strcasecmp(suffix, ".ndjson") == 0);
}

/* Directories that have been found, and wait to be read. */
struct queue {
	struct buf *paths;
	size_t count;
};

static void enqueue(struct reader *reader, struct queue *queue, const char *path)
{
	struct buf *paths = array_grow(queue->paths, queue->count, sizeof(*paths));

	if (paths)
		buf_puts(&(queue->paths = paths)[queue->count++], path);
	else
		complain(reader, "%s: %s", path, strerror(ENOMEM));
}

/* No link to a directory is followed, so the walk ends; and no FIFO is opened, so it goes on. */
static void read_entry(struct reader *reader, struct queue *queue, const char *path)
{
	const struct inputs_observer *observer = reader->observer;
	const char *name = base_name(path);
	struct stat file;

	if (lstat(path, &file) == 0 && S_ISDIR(file.st_mode)) {
		if (name[0] != '.' || after_prefix(name, ".timem-"))
			enqueue(reader, queue, path);
	} else if (has_records_by_name(name) &&
		   (stat(path, &file) < 0 ||
		    (S_ISREG(file.st_mode) && !observer->is_output(observer->context, &file)))) {
		read_file(reader, path);
	}
}

/* Takes over `directory`. */
static void read_directory(struct reader *reader, struct queue *queue, struct buf directory)
{
	const char *prefix = buf_text(&directory);
	struct buf path = { 0 };
	char **names = file_list_directory(AT_FDCWD, prefix);

	if (!names)
		complain(reader, "cannot open %s: %s", prefix, strerror(errno));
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

static void read_tree(struct reader *reader, const char *path)
{
	size_t files_before = reader->files;
	struct queue queue = { 0 };

	enqueue(reader, &queue, path);
	for (size_t i = 0; i < queue.count; i++)
		read_directory(reader, &queue, queue.paths[i]);
	free(queue.paths);
	if (reader->files == files_before)
		complain(reader, "%s: it has no file named *.json, *.jsonl or *.ndjson", path);
}

void inputs_read(char *const *paths, size_t count, const struct inputs_observer *observer)
{
	struct reader reader = { .observer = observer };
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
