/*
 * A schema describes a struct of the record, with one row for each member. Freeing, packing,
 * rounding, JSON in both directions and merging all follow these rows. schemas.c has them.
 */
#ifndef TIMEM_RECORD_FIELD_H
#define TIMEM_RECORD_FIELD_H

#include "base/buf.h"
#include "base/modules.h"
#include "record/metric.h"

/* A row of fields/NAME.def declares its member here, and becomes a struct field in schemas.c. */
#define FIELD(type, member, ...) __typeof__(type) member;
/* A figure that is written to JSON but not stored: `.derive` works it out. */
#define DERIVED(name, ...)
/* A struct history. */
#define HISTORY(member) struct history member;
/* One more column in tables, for a member that has its own row elsewhere. */
#define TABLE_COLUMN(member, ...)

/* Follows from the member's C type. */
enum field_type {
	FIELD_NONE, /* nothing is stored */
	FIELD_NUMBER,
	FIELD_INT,
	FIELD_FLAG,
	FIELD_CHOICE,     /* an enum, saved by its name among `choices` */
	FIELD_NAME,       /* an array of char */
	FIELD_TEXT,       /* a string that the record owns, or NULL */
	FIELD_COUNTS,     /* a struct count for each of the record's counters, or NULL */
	FIELD_COMPONENTS, /* a value for each of the user's components */
	FIELD_OBJECT,
	FIELD_LIST, /* an array that grows by array_grow; its size_t is at `count_offset` */
	FIELD_TREE, /* a struct call_tree */
};

enum field_flag {
	IS_AMOUNT = 1 << 0,    /* if it is missing from the JSON it is 0, not unmeasured */
	IS_NULLABLE = 1 << 1,  /* an int that is saved as null while it has the value `absent` */
	IS_KEYED = 1 << 2,     /* saved as an object, with a member for each element */
	VALUES_ONLY = 1 << 3,  /* counts that are saved and shown as bare numbers */
	HIDE_ZERO = 1 << 4,    /* tables leave a gap for 0 */
	SHOW_ROUNDED = 1 << 5, /* tables show a count as 1.2 M */
	IS_BOOLEAN = 1 << 6,   /* a derived figure that is saved as true or false */
	IS_SPARSE = 1 << 7,    /* left out of the JSON unless it is above zero */
	ARE_WORDS = 1 << 8,    /* a text that is saved as a list, split at WORD_SEPARATOR */
};

#define WORD_SEPARATOR '\x1f'

/* Sets `word` to the first of `*rest`, and moves past it. False once `*rest` is NULL. */
bool field_next_word(struct buf *word, const char **rest);

/* What a record has, for the members that only some records have. */
enum feature {
	WITH_RANKS = 1 << 0,
	WITH_SEVERAL_RANKS = 1 << 1,
	WITH_HELPER = 1 << 2,
	WITH_HOST_ALLOCATIONS = 1 << 3,
	WITH_DEVICE_ALLOCATIONS = 1 << 4,
	WITH_BUDGETS = 1 << 5,
	WITH_SHELL = 1 << 6,
	WITH_WAITS = 1 << 7,
	WITH_SCHEDULER = 1 << 8,
	WITH_PROFILE = 1 << 9,
	WITH_PATCHES = 1 << 10,
};
#define FIRST_MODULE_BIT 11
#define WITH_MODULE(id) (1U << (FIRST_MODULE_BIT + MODULE_##id))

#define NANOSECONDS .unit = UNIT_SECONDS, .decimals = 9
/* Reports turn times into 64 bits of nanoseconds, so no run is believed to be longer. */
#define LONGEST_RUN_S 1e9

struct field {
	const char *name;  /* in JSON; NULL for a TABLE_COLUMN */
	const char *label; /* of its column in tables; NULL if it has none */
	enum field_type type;
	unsigned flags;
	size_t offset, size, count_offset;
	enum unit unit;
	int decimals;         /* in JSON; 0 for those of its unit */
	enum fold fold;       /* how two values merge; by default the later one wins */
	enum fold over_time;  /* of a column of the timeline */
	unsigned when;        /* it is left out of a record that lacks these features */
	unsigned null_unless; /* it is null in a record that lacks these */
	int absent;           /* the value of an int that is missing from the JSON */
	int choice_count;
	double most; /* on reading: the highest value, or the most elements; or 0 */
	double (*derive)(const void *item); /* the figure to write, in place of the member */
	const struct schema *schema;        /* of an object, or of the elements or nodes */
	const char *const *choices;
};

struct schema {
	size_t size; /* of the struct */
	const struct field *fields;
	size_t count;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is declared here */
#define schema_for_each(schema, row)                                                      \
	for (const struct field *row = (schema)->fields, *end_ = (row) + (schema)->count; \
	     (row) < end_; (row)++)
/* NOLINTEND(bugprone-macro-parentheses) */

extern const struct schema record_schema, metrics_schema, row_schema, program_schema, frame_schema,
	region_schema, library_call_schema, thread_schema, rank_schema, node_memory_schema,
	process_schema;

/* The member of `item` that a row describes, and for a list, its count. */
static inline void *field_at(const struct field *field, const void *item)
{
	return (char *)item + field->offset;
}

static inline size_t *field_count(const struct field *field, const void *item)
{
	return (size_t *)((char *)item + field->count_offset);
}

static inline void *field_element(const struct field *field, const void *item, size_t index)
{
	return *(char **)field_at(field, item) + index * field->schema->size;
}

static inline int field_decimals(const struct field *field)
{
	return field->decimals ? field->decimals : unit_decimals(field->unit);
}

/* Adds a zeroed element to a list, and returns it; NULL if memory runs out. */
void *field_append(const struct field *list, void *item);

/* Calls `visit` for each stored field, then goes into it if it is an object, a list or a tree. */
typedef void field_visitor(void *context, const struct field *field, void *item);
void fields_walk(const struct schema *schema, void *item, field_visitor *visit, void *context);

/* Frees what the item points to. */
void fields_free(const struct schema *schema, void *item);

/* What two items that are being merged have in common. */
struct merge_scope {
	size_t counter_count;
	bool same_hardware; /* they have read the same devices, so FOLD_SHARED adds nothing */
};

/* Folds the figures of `more` into `sum`, which may take over its counts. */
void fields_merge(const struct schema *schema, void *sum, void *more, struct merge_scope scope);

#endif
