/* Whole reads and writes. Unless it says otherwise, each returns 0, or -1 with errno set. */
#ifndef TIMEM_BASE_FILE_H
#define TIMEM_BASE_FILE_H

#include "base/buf.h"

/* Replaces the contents of `out` with those of the file that `format` names. */
int file_read(struct buf *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for what is left of an open file. */
int file_read_from(struct buf *out, int fd);

/*
 * The same for a file that the kernel renders in one piece, as it does most of /proc and /sys: a
 * short read is taken for the end, which saves a system call.
 */
int file_read_kernel(struct buf *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* Reads an open file from its start; with `one_piece`, in that way. */
int file_read_again(struct buf *out, int fd, bool one_piece);

/* Reads a file of /proc or /sys that starts with a decimal number; EINVAL if it does not. */
int file_read_number(uint64_t *value, const char *format, ...) PRINTF_LIKE(2, 3);

/* One write where the kernel allows it; waits if someone has made `fd` non-blocking. */
int file_write(int fd, const void *bytes, size_t len);

/* Returns an errno value, or 0. NFS may find the disk full only at the close. */
int file_write_and_close(int fd, const struct buf *text);

/* Makes the directories above `path`, as far as it can. */
void file_make_directories(const char *path);

/* The names in a directory, opened as by openat, sorted, as words_split gives them; or NULL. */
char **file_list_directory(int at, const char *path);

#endif
