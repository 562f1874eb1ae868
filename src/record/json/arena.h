/*
 * Memory for jansson that is given back all at once. A record is thousands of small values with one
 * lifetime, and malloc and free would take a third of the time of reading it.
 */
#ifndef TIMEM_RECORD_JSON_ARENA_H
#define TIMEM_RECORD_JSON_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* From here on, jansson's values need no json_decref, and last until arena_end. */
void arena_begin(void);
/* False if memory ran out in between. */
bool arena_end(void);

/* Memory that lasts as long; or NULL. */
void *arena_take(size_t size);

struct arena_mark {
	struct block *block;
	size_t used;
};

/* arena_release gives back what was taken since arena_mark. */
struct arena_mark arena_mark(void);
void arena_release(struct arena_mark mark);

#endif
