#include "config.h"

#include "record/pack.h"

#include "base/words.h"

#include <stdlib.h>

/*
 * One walk serves both ways. Packing copies what each pointer points to. Unpacking starts from the
 * old pointers, which tell only whether there was anything, and replaces them.
 */
struct walk {
	struct buf *out; /* NULL when unpacking */
	const char *in;
	bool failed;
};

/* Returns the array, as array_grow would have made it; NULL if there is none. */
static void *walk_array(struct walk *walk, void *items, size_t count, size_t size)
{
	void *copy = NULL;

	if (walk->out && items)
		buf_add(walk->out, items, count * size);
	if (walk->out || !items)
		return items;
	for (size_t i = 0; !walk->failed && i < count; i++) {
		void *grown = array_grow(copy, i, size);
		walk->failed = !grown;
		copy = grown ? grown : copy;
	}
	if (walk->failed || !copy) {
		free(copy);
		return NULL;
	}
	memcpy(copy, walk->in, count * size);
	walk->in += count * size;
	return copy;
}

#define WALK_LIST(walk, items, count)                                       \
	do {                                                                \
		(items) = walk_array(walk, items, count, sizeof(*(items))); \
		(count) = (items) ? (count) : 0;                            \
	} while (0)

static char *walk_text(struct walk *walk, char *text)
{
	if (!text || walk->failed)
		return NULL;
	return walk_array(walk, text, strlen(walk->out ? text : walk->in) + 1, 1);
}

static void walk_inside(struct walk *walk, struct preload_data *preload, size_t counters)
{
	WALK_LIST(walk, preload->threads, preload->thread_count);
	for (size_t i = 0; i < preload->thread_count; i++)
		preload->threads[i].counts = walk_array(walk, preload->threads[i].counts, counters,
							sizeof(struct count));
	WALK_LIST(walk, preload->regions, preload->region_count);
	for (size_t i = 0; i < preload->region_count; i++) {
		struct region *region = &preload->regions[i];
		region->name = walk_text(walk, region->name);
		region->counts = walk_array(walk, region->counts, counters, sizeof(struct count));
	}
	WALK_LIST(walk, preload->calls, preload->call_count);
	for (size_t i = 0; i < preload->call_count; i++)
		preload->calls[i].name = walk_text(walk, preload->calls[i].name);
}

static void walk_ranks(struct walk *walk, struct ranks *ranks, size_t counters)
{
	uintptr_t culprit =
		((uintptr_t)ranks->culprit - (uintptr_t)ranks->list) / sizeof(struct rank);

	WALK_LIST(walk, ranks->list, ranks->count);
	for (size_t i = 0; i < ranks->count; i++) {
		struct rank *rank = &ranks->list[i];
		rank->counts = walk_array(walk, rank->counts, counters, sizeof(*rank->counts));
		rank->cpus = walk_text(walk, rank->cpus);
		rank->cores = walk_text(walk, rank->cores);
	}
	WALK_LIST(walk, ranks->nodes, ranks->node_count);
	ranks->culprit = ranks->culprit && ranks->list ? &ranks->list[culprit] : NULL;
}

static void walk_record(struct walk *walk, struct record *record)
{
	WALK_LIST(walk, record->counters, record->counter_count);
	WALK_LIST(walk, record->gpus, record->gpu_count);
	WALK_LIST(walk, record->timeline.rows, record->timeline.count);
	WALK_LIST(walk, record->costs.processes, record->costs.process_count);
	WALK_LIST(walk, record->costs.programs, record->costs.program_count);
	WALK_LIST(walk, record->notes, record->note_count);
	for (size_t i = 0; i < record->note_count; i++) {
		record->notes[i].name = walk_text(walk, record->notes[i].name);
		record->notes[i].text = walk_text(walk, record->notes[i].text);
	}
	walk_inside(walk, &record->preload, record->counter_count);
	walk_ranks(walk, &record->ranks, record->counter_count);
}

void pack_record(struct buf *out, const struct record *record)
{
	struct record head = *record;
	size_t len = 0;

	head.series = (struct series){ 0 };
	head.budgets = (struct budgets){ 0 };
	buf_add(out, &head, sizeof(head));
	/* A command that the record does not own outlasts it anyway. */
	for (char **word = head.own_command; word && *word; word++)
		len += strlen(*word) + 1;
	buf_add(out, &len, sizeof(len));
	for (char **word = head.own_command; word && *word; word++)
		buf_add(out, *word, strlen(*word) + 1);
	walk_record(&(struct walk){ .out = out }, &head);
}

bool unpack_record(struct record *record, const char **cursor)
{
	const char *words = *cursor + sizeof(*record) + sizeof(size_t);
	size_t len;

	memcpy(record, *cursor, sizeof(*record));
	memcpy(&len, *cursor + sizeof(*record), sizeof(len));
	struct walk walk = { .in = words + len };
	if (record->own_command) {
		record->command = record->own_command = words_split(words, len);
		walk.failed = !record->own_command;
	}
	walk_record(&walk, record);
	*cursor = walk.in;
	return !walk.failed;
}
