#include "config.h"

#include "programs/avail/listing.h"

#include "base/buf.h"

#include <assert.h>
#include <stdlib.h>

static bool holds(const char *text, const char *word)
{
	return text && strcasestr(text, word);
}

bool listing_wants(const struct listing *listing, const char *name, const char *description,
		   const char *other)
{
	for (char *const *word = listing->words; word && *word; word++)
		if (!holds(name, *word) && !holds(description, *word) && !holds(other, *word))
			return false;
	return true;
}

static const char *copy_string(struct listing *listing, const char *text)
{
	if (!text)
		return NULL;
	char *copy = strdup(text);
	if (!copy || !APPEND(listing->strings, listing->string_count, copy)) {
		free(copy);
		listing->failed = true;
		return "";
	}
	return copy;
}

void listing_add_always(struct listing *listing, const struct item *item)
{
	struct item *copy = APPEND(listing->items, listing->count, *item);

	if (!copy) {
		listing->failed = true;
		return;
	}
	copy->name = copy_string(listing, item->name);
	copy->description = copy_string(listing, item->description);
	copy->note = copy_string(listing, item->note);
	copy->reason = copy_string(listing, item->reason);
	copy->remedy = copy_string(listing, item->remedy);
	for (size_t i = 0; i < item->field_count; i++)
		copy->fields[i].text = copy_string(listing, item->fields[i].text);
}

void listing_add(struct listing *listing, const struct item *item)
{
	struct buf values = { 0 };

	for (size_t i = 0; i < item->field_count; i++)
		if (item->fields[i].text && item->fields[i].wording.before)
			buf_printf(&values, "%s\n", item->fields[i].text);
	if (listing_wants(listing, item->name, item->description, values.data))
		listing_add_always(listing, item);
	listing->failed |= values.failed;
	buf_free(&values);
}

void listing_free(struct listing *listing)
{
	for (size_t i = 0; i < listing->string_count; i++)
		free(listing->strings[i]);
	free(listing->strings);
	free(listing->items);
}

static void add_field(struct item *item, struct item_field field)
{
	assert(item->field_count < ITEM_FIELDS_MOST);
	item->fields[item->field_count++] = field;
}

void item_text(struct item *item, const char *key, const char *text, struct wording wording)
{
	add_field(item, (struct item_field){ key, ITEM_TEXT, text, 0, wording });
}

void item_number(struct item *item, const char *key, double number, struct wording wording)
{
	add_field(item, (struct item_field){ key, ITEM_NUMBER, NULL, number, wording });
}

void item_bytes(struct item *item, const char *key, double bytes, struct wording wording)
{
	add_field(item, (struct item_field){ key, ITEM_BYTES, NULL, bytes, wording });
}

void item_flag(struct item *item, const char *key, bool value, struct wording wording)
{
	add_field(item, (struct item_field){ key, ITEM_FLAG, NULL, value, wording });
}

void item_unit(struct item *item, enum unit unit)
{
	static const char *const names[] = {
		[UNIT_COUNT] = "count",   [UNIT_BYTES] = "bytes", [UNIT_SECONDS] = "s",
		[UNIT_PERCENT] = "%",     [UNIT_JOULES] = "J",    [UNIT_WATTS] = "W",
		[UNIT_CELSIUS] = "deg C",
	};

	assert(unit < COUNT_OF(names));
	item_text(item, "unit", names[unit], SHOWN("", ""));
}

void item_lacks(struct item *item, const char *reason, const char *remedy)
{
	item->availability = ITEM_MISSING;
	item->reason = reason;
	item->remedy = remedy;
}
