/* The helper's side of the board: finding it, and its tables. */
#ifndef TIMEM_PRELOAD_BOARD_H
#define TIMEM_PRELOAD_BOARD_H

#include "preload/module.h"

/* NULL until board_find has succeeded. */
extern struct board *board;

/* Attaches at the first call. Keeps errno. */
bool board_find(void);

static inline void board_add(_Atomic uint64_t *sum, uint64_t amount)
{
	atomic_fetch_add_explicit(sum, amount, memory_order_relaxed);
}

static inline void board_raise(_Atomic uint64_t *peak, uint64_t level)
{
	uint64_t known = atomic_load_explicit(peak, memory_order_relaxed);

	while (known < level && !atomic_compare_exchange_weak(peak, &known, level))
		;
}

static inline struct board_node *board_node(uint32_t index)
{
	return &board->nodes[index % BOARD_NODES];
}

static inline void board_mishap(enum mishap mishap)
{
	board_add(&board->mishaps[mishap], 1);
}

/* The next of `most` places that `count` hands out, `size` at a time; false once they run out. */
bool board_claim(_Atomic uint32_t *count, uint32_t size, uint32_t most, uint32_t *first);

bool board_node_is(const struct board_node *node, enum node_kind kind, const char *name);

/* Finds or makes a child of `parent`. Returns 0 if there is no room. */
uint32_t board_child(uint32_t parent, enum node_kind kind, const char *name);

/* `topic` is a module, or MODULE_COUNT. */
void board_note(unsigned topic, const char *text);

/* Copies as much as fits, with a NUL. */
void copy_text(char *to, size_t size, const char *from);

#endif
