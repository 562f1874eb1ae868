#include "config.h"

#include "record/pack.h"

#include "base/words.h"

#include <stdlib.h>

/*
 * One walk serves both ways. Packing copies what each pointer points to. Unpacking starts from the
 * old pointers, which tell only whether there was anything, and replaces them.
 */
struct packer {
	struct buf *out; /* NULL when unpacking */
	const char *in;
	size_t counter_count;
	bool failed;
};

/* Returns the array, as array_grow would have made it; NULL if there is none. */
static void *pack_array(struct packer *packer, void *items, size_t count, size_t size)
{
	void *copy = NULL;

	if (packer->out && items)
		buf_add(packer->out, items, count * size);
	if (packer->out || !items)
		return items;
	for (size_t i = 0; !packer->failed && i < count; i++) {
		void *grown = array_grow(copy, i, size);
		packer->failed = !grown;
		copy = grown ? grown : copy;
	}
	if (packer->failed || !copy) {
		free(copy);
		return NULL;
	}
	memcpy(copy, packer->in, count * size);
	packer->in += count * size;
	return copy;
}

static void pack_field(void *context, const struct field *field, void *item)
{
	struct packer *packer = context;
	void **pointer = field_at(field, item);

	if (field->type == FIELD_TEXT && *pointer) {
		size_t len = packer->failed ? 0 : strlen(packer->out ? *pointer : packer->in);
		*pointer = pack_array(packer, *pointer, len + 1, 1);
	} else if (field->type == FIELD_COUNTS) {
		*pointer =
			pack_array(packer, *pointer, packer->counter_count, sizeof(struct count));
	} else if (field->type == FIELD_LIST) {
		size_t *count = field_count(field, item);
		if (!(*pointer = pack_array(packer, *pointer, *count, field->schema->size)))
			*count = 0;
	}
}

static void pack_sections(struct packer *packer, struct record *record)
{
	struct ranks *ranks = &record->ranks;
	size_t failed_rank =
		((uintptr_t)ranks->failed_rank - (uintptr_t)ranks->list) / sizeof(struct rank);

	packer->counter_count = record->counter_count;
	fields_walk(&record_schema, record, pack_field, packer);
	ranks->failed_rank = ranks->failed_rank && ranks->list ? &ranks->list[failed_rank] : NULL;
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
	pack_sections(&(struct packer){ .out = out }, &head);
}

bool unpack_record(struct record *record, const char **cursor)
{
	const char *words = *cursor + sizeof(*record) + sizeof(size_t);
	size_t len;

	memcpy(record, *cursor, sizeof(*record));
	memcpy(&len, *cursor + sizeof(*record), sizeof(len));
	struct packer packer = { .in = words + len };
	if (record->own_command) {
		record->command = record->own_command = words_split(words, len);
		packer.failed = !record->own_command;
	}
	pack_sections(&packer, record);
	*cursor = packer.in;
	return !packer.failed;
}
