/*
 * Reads the memory of a running CPython. Nothing in it is trusted: the job goes on meanwhile, so
 * any pointer may be stale.
 */
#ifndef TIMEM_SAMPLER_PYTHON_MEMORY_H
#define TIMEM_SAMPLER_PYTHON_MEMORY_H

#include "base/buf.h"

enum {
	NO = -1
};

struct python_layout {
#define ROW(name, ...) int name;
#include "programs/sampler/python_layouts.def"
#undef ROW
};

/* False for a version of Python 3 that python_layouts.def does not have. */
bool python_layout_of(int minor, bool free_threaded, struct python_layout *layout);

/* A read of a block takes hardly longer than one of a word, and shows its frames at one time. */
#define PYTHON_BLOCK_SIZE 2048

struct python_memory {
	/* Returns how many bytes there were. */
	size_t (*read)(const void *source, uint64_t address, void *to, size_t size);
	const void *source;
	struct python_layout layout;
	struct python_block {
		uint64_t address; /* 0 if unused */
		unsigned char bytes[PYTHON_BLOCK_SIZE];
	} blocks[16];
	unsigned blocks_read;
};

/* Drops the blocks, so that the next reads are of the present. */
void python_memory_refresh(struct python_memory *memory);
bool python_read(struct python_memory *memory, uint64_t address, void *bytes, size_t size);

/* The number of `size` bytes at an offset in a structure. It is 0 if it cannot be read. */
uint64_t python_read_number(struct python_memory *memory, uint64_t base, int offset, size_t size);

static inline uint64_t python_read_word(struct python_memory *memory, uint64_t base, int offset)
{
	return python_read_number(memory, base, offset, sizeof(uint64_t));
}

/* Adds the start of a `str` object to `text`, as UTF-8. */
bool python_read_string(struct python_memory *memory, uint64_t object, struct buf *text);

#endif
