/* The files of code that the job has mapped, and what is known of each address in them. */
#ifndef TIMEM_SAMPLER_BINARY_H
#define TIMEM_SAMPLER_BINARY_H

#include "programs/sampler/cfi.h"
#include "record/call_tree.h"
#include "symbols/elf_file.h"

#include <signal.h>
#include <sys/stat.h>

struct binary_key {
	uint64_t device, inode;
};

struct function {
	uint64_t start;  /* in its file; 0 for all code with neither symbol nor unwind entry */
	uint64_t serial; /* never 0, and never used again */
	struct frame frame;
};

/* One address of code. */
struct site {
	uint64_t offset; /* in the file */
	uint64_t address;
	const struct function *function;
	struct cfi_row row;
	struct site *next;
};

struct binary {
	struct binary_key key;
	char *path;
	const char *name;
	int fd; /* -1 if the file was not found */
	struct stat status;
	bool hinders_removal; /* while it is open, as on NFS, its directory cannot be removed */
	size_t users;
	struct binary *next;

	bool was_asked_for_python;
	struct python_build *python; /* if it holds that interpreter */

	bool was_opened;
	struct elf_file *file; /* see binary_file */
	int64_t self_ns;       /* the CPU time of the samples that ended in it */
	int64_t unread_ns;     /* the part of that in code which could not be read */
	void *functions;       /* a tree by start */
	struct site **sites;   /* a hash table by offset */
	size_t site_count, bucket_count;
};

/* libelf maps files. What one loses by a rewrite, or to NFS, is then read as zeros, and noted. */
void binaries_survive_shrinking(void);
extern volatile sig_atomic_t a_file_has_shrunk;

/* Opens the file at once, since it may be deleted. NULL for memory that has no file. */
struct binary *binary_get(pid_t pid, struct binary_key key, const char *path);

/* For each mapping. Both take NULL. */
void binary_hold(struct binary *binary);
void binary_release(struct binary *binary);

/* NULL if it was not found, or is not ELF. */
struct elf_file *binary_file(struct binary *binary);

/* NULL if memory runs out. */
const struct site *binary_site(struct binary *binary, uint64_t offset);

/* Frees what has grown past its limit. Sites, and binaries without users, last only until then. */
void binaries_trim(void);

#endif
