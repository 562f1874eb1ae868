/* What one section has found. The text and the JSON are both made from this alone. */
#ifndef TIMEM_PROGRAMS_AVAIL_LISTING_H
#define TIMEM_PROGRAMS_AVAIL_LISTING_H

#include "record/metric.h"

#define ITEM_FIELDS_MOST 6

/* How the text shows a field's value. A field without `before` is left to the JSON. */
struct wording {
	const char *before, *after;
	const char *absent; /* in place of all three, if there is no value */
};

#define SHOWN(before, after) ((struct wording){ before, after, NULL })
#define SHOWN_OR(absent) ((struct wording){ "", "", absent })
#define UNSHOWN ((struct wording){ NULL, NULL, NULL })

struct item_field {
	const char *key;
	enum item_field_kind {
		ITEM_TEXT,
		ITEM_NUMBER,
		ITEM_BYTES,
		ITEM_FLAG /* the text has its wording if it is true */
	} kind;
	const char *text; /* or NULL */
	double number;    /* or NaN */
	struct wording wording;
};

struct item {
	const char *name;
	enum {
		ITEM_FACT,
		ITEM_AVAILABLE,
		ITEM_MISSING
	} availability;
	struct item_field fields[ITEM_FIELDS_MOST];
	size_t field_count;
	/* Each of these may be NULL. */
	const char *description, *note, *reason, *remedy;
	const char *legend; /* explains a wording, once for all the items that have it */
};

/* Starts zeroed, but for `words`. */
struct listing {
	char *const *words; /* an item is kept if it has them all; ends with NULL */
	struct item *items;
	size_t count;
	char **strings;
	size_t string_count;
	bool failed; /* memory ran out */
};

/* Whether an item of this name and description is to be listed. `other` may be NULL too. */
bool listing_wants(const struct listing *listing, const char *name, const char *description,
		   const char *other);

/* Adds the item if it is wanted. Its strings are copied, but for keys, wordings and the legend. */
void listing_add(struct listing *listing, const struct item *item);
/* The same without the filter, as for an item that stands for many which cannot be named. */
void listing_add_always(struct listing *listing, const struct item *item);
void listing_free(struct listing *listing);

void item_text(struct item *item, const char *key, const char *text, struct wording wording);
void item_number(struct item *item, const char *key, double number, struct wording wording);
void item_bytes(struct item *item, const char *key, double bytes, struct wording wording);
void item_flag(struct item *item, const char *key, bool value, struct wording wording);
void item_unit(struct item *item, enum unit unit);

void item_lacks(struct item *item, const char *reason, const char *remedy);

#endif
