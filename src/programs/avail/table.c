/* A listing as text for a terminal. */
#include "config.h"

#include "programs/avail/answer.h"

#include "base/quote.h"
#include "base/units.h"
#include "output/text/lines.h"

#include <stdlib.h>

#define MARGIN 2
#define GAP 2
#define MARK_WIDTH 3
#define LABEL_WIDTH 8
/* A cell that is wider than this has the rest of its row on the next line. */
#define WIDEST_NAME 26
#define WIDEST_VALUE 22
#define NARROWEST_DESCRIPTION 24
/* Of a larger group that is missing for one reason, only some names are given. */
#define GROUP_ROWS_MOST 4
#define GROUP_NAMES_MOST 12

struct listing_table {
	struct lines lines;
	const struct table_style *style;
	size_t column; /* where the next character goes */
	size_t name_at, value_at, description_at;
};

/* In characters, which is near enough to columns. */
static size_t width_of(const char *text, size_t len)
{
	size_t width = 0;

	for (size_t i = 0; i < len; i++)
		width += ((unsigned char)text[i] & 0xc0) != 0x80;
	return width;
}

static void end_line(struct listing_table *table)
{
	buf_putc(table->lines.out, '\n');
	table->column = 0;
}

static void move_to(struct listing_table *table, size_t column)
{
	if (table->column > 0 && table->column + GAP > column)
		end_line(table);
	buf_printf(table->lines.out, "%*s", (int)(column - table->column), "");
	table->column = column;
}

/* The text must have been through quote_visible. */
static void put_cell(struct listing_table *table, size_t column, enum emphasis emphasis,
		     const char *text)
{
	if (!*text)
		return;
	move_to(table, column);
	lines_styled(&table->lines, emphasis, text);
	table->column += width_of(text, strlen(text));
}

static void put_paragraph(struct listing_table *table, size_t column, const char *text)
{
	struct buf visible = { 0 };

	quote_visible(&visible, text);
	const char *word = buf_text(&visible);
	for (bool first = true; *(word += strspn(word, " ")); first = false) {
		size_t len = strcspn(word, " "), width = width_of(word, len);
		if (first || table->column + 1 + width > table->style->width) {
			move_to(table, column);
		} else {
			buf_putc(table->lines.out, ' ');
			table->column++;
		}
		buf_add(table->lines.out, word, len);
		table->column += width;
		word += len;
	}
	table->lines.out->failed |= visible.failed;
	buf_free(&visible);
}

static void put_labelled(struct listing_table *table, const char *label, const char *text)
{
	if (!text)
		return;
	put_cell(table, table->name_at + GAP, EMPHASIS_FAINT, label);
	put_paragraph(table, table->name_at + GAP + LABEL_WIDTH, text);
	end_line(table);
}

static void format_field(struct buf *out, const struct item_field *field)
{
	const struct wording *wording = &field->wording;

	if (!wording->before || (field->kind == ITEM_FLAG && field->number == 0))
		return;
	if (field->kind == ITEM_TEXT ? !field->text : !measured(field->number)) {
		buf_puts(out, wording->absent ? wording->absent : "");
		return;
	}
	/* A wording's leading comma or space only separates it from the field before. */
	buf_puts(out, wording->before + (out->len > 0 ? 0 : strspn(wording->before, ", ")));
	if (field->kind == ITEM_TEXT)
		quote_visible(out, *field->text ? field->text : "''");
	else if (field->kind == ITEM_NUMBER)
		buf_puts(out, units_plain(field->number, 2).text);
	else if (field->kind == ITEM_BYTES)
		buf_puts(out, units_bytes(field->number).text);
	buf_puts(out, wording->after);
}

struct cells {
	struct buf name, value;
};

static struct cells cells_of(const struct item *item)
{
	struct cells cells = { 0 };

	quote_visible(&cells.name, item->name);
	for (size_t i = 0; i < item->field_count; i++)
		format_field(&cells.value, &item->fields[i]);
	return cells;
}

static void cells_free(struct cells *cells)
{
	buf_free(&cells->name);
	buf_free(&cells->value);
}

static void widen(size_t *width, const struct buf *cell, size_t most)
{
	size_t needed = width_of(buf_text(cell), cell->len);

	if (needed > 0)
		*width = MAX(*width, MIN(needed, most) + GAP);
}

static void choose_columns(struct listing_table *table, const struct listing *listing)
{
	size_t names = 0, values = 0;

	table->name_at = MARGIN;
	for (size_t i = 0; i < listing->count; i++) {
		struct cells cells = cells_of(&listing->items[i]);
		widen(&names, &cells.name, WIDEST_NAME);
		widen(&values, &cells.value, WIDEST_VALUE);
		cells_free(&cells);
		if (listing->items[i].availability != ITEM_FACT)
			table->name_at = MARGIN + MARK_WIDTH + GAP;
	}
	table->value_at = table->name_at + names;
	table->description_at = table->value_at + values;
	if (table->description_at + NARROWEST_DESCRIPTION > table->style->width)
		table->description_at = table->name_at + GAP;
}

static void put_mark(struct listing_table *table, const struct item *item)
{
	if (item->availability == ITEM_AVAILABLE)
		put_cell(table, MARGIN, EMPHASIS_NONE, "yes");
	if (item->availability == ITEM_MISSING)
		put_cell(table, MARGIN, EMPHASIS_ALARM, "no");
}

static void put_row(struct listing_table *table, const struct item *item)
{
	struct cells cells = cells_of(item);

	put_mark(table, item);
	put_cell(table, table->name_at, EMPHASIS_NONE, buf_text(&cells.name));
	put_cell(table, table->value_at, EMPHASIS_NONE, buf_text(&cells.value));
	if (item->description)
		put_paragraph(table, table->description_at, item->description);
	if (item->note)
		put_paragraph(table, table->description_at, item->note);
	end_line(table);
	table->lines.out->failed |= cells.name.failed || cells.value.failed;
	cells_free(&cells);
}

static bool missing_alike(const struct item *a, const struct item *b)
{
	return b->availability == ITEM_MISSING && same(a->reason, b->reason) &&
	       same(a->remedy, b->remedy);
}

/* Puts `first` and the later items with the same reason and remedy, and marks them as `done`. */
static void put_group(struct listing_table *table, const struct item *first, size_t count,
		      bool *done, bool in_full)
{
	struct buf names = { 0 };
	size_t members = 0, named = 0;

	for (size_t i = 0; i < count; i++)
		members += missing_alike(first, &first[i]);
	for (size_t i = 0; i < count; i++) {
		if (!missing_alike(first, &first[i]))
			continue;
		done[i] = true;
		if (in_full || members <= GROUP_ROWS_MOST)
			put_row(table, &first[i]);
		else if (named++ < GROUP_NAMES_MOST)
			buf_printf(&names, "%s%s", i > 0 ? ", " : "", first[i].name);
	}
	if (named > GROUP_NAMES_MOST)
		buf_printf(&names, " and %zu more (--all lists them)", named - GROUP_NAMES_MOST);
	if (named > 0) {
		put_mark(table, first);
		put_paragraph(table, table->name_at, buf_text(&names));
		end_line(table);
	}
	put_labelled(table, "reason", first->reason);
	put_labelled(table, "remedy", first->remedy);
	buf_free(&names);
}

static void put_missing(struct listing_table *table, const struct listing *listing, bool in_full)
{
	bool *done = calloc(listing->count, sizeof(*done));

	table->lines.out->failed |= !done;
	for (size_t i = 0; done && i < listing->count; i++)
		if (listing->items[i].availability == ITEM_MISSING && !done[i])
			put_group(table, &listing->items[i], listing->count - i, &done[i], in_full);
	free(done);
}

void table_write(struct buf *out, const struct table_style *style, const struct section *section,
		 const struct listing *listing)
{
	struct listing_table table = { .lines = { .out = out, .colour = style->colour },
				       .style = style };
	const char *legend = NULL;

	if (listing->count == 0)
		return;
	choose_columns(&table, listing);
	put_cell(&table, 0, EMPHASIS_STRONG, section->title);
	end_line(&table);
	for (size_t i = 0; i < listing->count; i++) {
		const struct item *item = &listing->items[i];
		if (item->availability == ITEM_MISSING)
			continue;
		put_row(&table, item);
		put_labelled(&table, "remedy", item->remedy);
		legend = item->legend ? item->legend : legend;
	}
	if (legend) {
		put_paragraph(&table, table.name_at + GAP, legend);
		end_line(&table);
	}
	put_missing(&table, listing, style->in_full || !section->is_long);
}
