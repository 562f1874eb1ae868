#include "config.h"

#include "cli/measure/record_spool.h"

#include "base/file.h"
#include "record/pack.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MEMFD_CLOSE_ON_EXEC 1U

/* Comes before each packed record. */
struct spool_entry {
	struct series *owner;
};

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

void record_spool_open(struct record_spool *spool)
{
	*spool = (struct record_spool){ .fd = open_nameless() };
}

bool record_spool_add(struct record_spool *spool, const struct record *run, struct series *owner)
{
	struct buf *rest = &spool->rest;
	size_t before = rest->len;

	buf_add(rest, &(struct spool_entry){ owner }, sizeof(struct spool_entry));
	pack_record(rest, run);
	if (rest->failed) {
		buf_truncate(rest, before);
		return false;
	}
	spool->count++;
	if (pwrite(spool->fd, rest->data, rest->len, spool->size) == (ssize_t)rest->len) {
		spool->size += (off_t)rest->len;
		buf_free(rest);
	}
	return true;
}

void record_spool_drain(struct record_spool *spool)
{
	struct buf all = { 0 };
	bool is_whole = spool->size == 0 ||
			(file_read_from(&all, spool->fd) == 0 && all.len >= (size_t)spool->size);

	buf_truncate(&all, spool->size);
	buf_add(&all, buf_text(&spool->rest), spool->rest.len);
	const char *cursor = all.data;
	for (size_t i = 0; is_whole && !all.failed && i < spool->count; i++) {
		struct spool_entry entry;
		struct record run;
		memcpy(&entry, cursor, sizeof(entry));
		cursor += sizeof(entry);
		is_whole = unpack_record(&run, &cursor) &&
			   APPEND(entry.owner->runs, entry.owner->count, run);
		if (!is_whole)
			record_free(&run);
	}
	buf_free(&all);
	buf_free(&spool->rest);
	if (spool->fd >= 0)
		close(spool->fd);
}
