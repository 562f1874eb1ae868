#include "config.h"

#include "record/json/arena.h"

#include "base/util.h"

#include <jansson.h>
#include <stdlib.h>

#define BLOCK_SIZE (64 * KIB)

struct block {
	struct block *next;
	size_t size, used;
	_Alignas(max_align_t) char bytes[];
};

/* jansson's allocator takes no context. Emptied blocks are kept for the next record. */
static struct block *in_use, *spare;
static bool has_run_out;

static bool add_block(size_t size)
{
	struct block *block = size <= BLOCK_SIZE ? spare : NULL;

	size = MAX(size, BLOCK_SIZE);
	if (block)
		spare = block->next;
	else if (!(block = malloc(sizeof(*block) + size)))
		return false;
	*block = (struct block){ .next = in_use, .size = size };
	in_use = block;
	return true;
}

void *arena_take(size_t size)
{
	size = MIN(size, SIZE_MAX / 2);
	size += -size % _Alignof(max_align_t);
	if ((!in_use || in_use->size - in_use->used < size) && !add_block(size)) {
		has_run_out = true;
		return NULL;
	}
	in_use->used += size;
	return in_use->bytes + in_use->used - size;
}

static void keep(void *memory UNUSED)
{
}

void arena_begin(void)
{
	has_run_out = false;
	json_set_alloc_funcs(arena_take, keep);
}

struct arena_mark arena_mark(void)
{
	return (struct arena_mark){ in_use, in_use ? in_use->used : 0 };
}

void arena_release(struct arena_mark mark)
{
	while (in_use != mark.block) {
		struct block *block = in_use;
		in_use = block->next;
		if (block->size > BLOCK_SIZE) {
			free(block);
			continue;
		}
		block->next = spare;
		spare = block;
	}
	if (in_use)
		in_use->used = mark.used;
}

bool arena_end(void)
{
	arena_release((struct arena_mark){ 0 });
	json_set_alloc_funcs(malloc, free);
	return !has_run_out;
}
