#include "config.h"

#include "run/shelf.h"

#include "base/file.h"
#include "metric/pack.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MEMFD_CLOSE_ON_EXEC 1U

static int open_nameless(void)
{
	char name[] = "/tmp/timem-XXXXXX";
	int fd = -1;

#ifdef SYS_memfd_create
	fd = (int)syscall(SYS_memfd_create, "timem-runs", MEMFD_CLOSE_ON_EXEC);
#endif
	if (fd < 0 && (fd = mkostemp(name, O_CLOEXEC)) >= 0)
		unlink(name);
	return fd;
}

void shelf_open(struct shelf *shelf)
{
	*shelf = (struct shelf){ .fd = open_nameless() };
}

bool shelf_put(struct shelf *shelf, const struct record *run)
{
	struct buf *rest = &shelf->rest;
	size_t before = rest->len;

	pack_record(rest, run);
	if (rest->failed) {
		buf_truncate(rest, before);
		return false;
	}
	shelf->count++;
	if (pwrite(shelf->fd, rest->data, rest->len, shelf->size) == (ssize_t)rest->len) {
		shelf->size += (off_t)rest->len;
		buf_free(rest);
	}
	return true;
}

void shelf_empty(struct shelf *shelf, struct series *series)
{
	struct buf all = { 0 };
	bool is_whole = shelf->size == 0 ||
			(file_read_from(&all, shelf->fd) == 0 && all.len >= (size_t)shelf->size);

	buf_truncate(&all, shelf->size);
	buf_add(&all, buf_text(&shelf->rest), shelf->rest.len);
	const char *cursor = all.data;
	for (size_t i = 0; is_whole && !all.failed && i < shelf->count; i++) {
		struct record run;
		is_whole = unpack_record(&run, &cursor) && series_add(series, &run);
		if (!is_whole)
			record_free(&run);
	}
	buf_free(&all);
	buf_free(&shelf->rest);
	if (shelf->fd >= 0)
		close(shelf->fd);
}
