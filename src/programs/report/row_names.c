#include "config.h"

#include "programs/report/row_names.h"

#include "base/quote.h"
#include "base/shorten.h"

#include <stdlib.h>

#define LONGEST_TRAIT 60
#define FIRST_LINE ":1"

PRINTF_LIKE(2, 3)
static void add_trait(struct buf *traits, const char *format, ...)
{
	struct buf text = { 0 };

	BUF_ADD_ARGUMENTS(&text, format);
	quote_visible(traits, buf_text(&text));
	buf_putc(traits, '\n');
	buf_free(&text);
}

static void find_traits(struct buf *traits, const struct record *record)
{
	buf_putc(traits, '\n');
	if (record->job.array_id)
		add_trait(traits, "array %s", record->job.array_id);
	if (measured(record->job.array_index))
		add_trait(traits, "task %.0f", record->job.array_index);
	for (size_t i = 0; i < record->tags.count; i++)
		add_trait(traits, "%s=%s", record->tags.list[i].key, record->tags.list[i].value);
	if (record->context.omp_num_threads)
		add_trait(traits, "OMP_NUM_THREADS=%s", record->context.omp_num_threads);
	if (record->ranks.size > 0)
		add_trait(traits, "%d %s", record->ranks.size,
			  record->ranks.size > 1 ? "ranks" : "rank");
}

/* Keeps those of `traits` that `others` has too, or else those that it lacks. */
static void filter(char *traits, const char *others, bool keeps_shared)
{
	char *end = traits;

	for (const char *trait = traits, *next; (next = strchr(trait + 1, '\n')); trait = next) {
		size_t len = next - trait;
		if ((memmem(others, strlen(others), trait, len + 1) != NULL) == keeps_shared)
			end = (char *)memmove(end, trait, len) + len;
	}
	memcpy(end, "\n", 2);
}

bool row_names_add(struct row_names *names, const struct record *record, const char *place)
{
	struct row_name *name = APPEND(names->list, names->count, (struct row_name){ 0 });
	struct buf traits = { 0 };

	find_traits(&traits, record);
	bool is_whole = name && !traits.failed && (name->traits = strdup(traits.data)) &&
			(name->place = strdup(place)) &&
			(names->common || (names->common = strdup(traits.data)));
	if (is_whole)
		filter(names->common, traits.data, true);
	names->has_logs |= !has_suffix(place, FIRST_LINE) && !has_suffix(place, "/");
	buf_free(&traits);
	return is_whole;
}

struct named_row {
	const char *command;
	struct row_name *name;
};

static int compare_rows(const void *left, const void *right)
{
	const struct named_row *a = left, *b = right;
	int order = strcmp(a->command, b->command);

	return order ? order : strcmp(a->name->traits, b->name->traits);
}

bool row_names_conclude(struct row_names *names, const struct record_index *index)
{
	struct named_row *rows = calloc(index->count + 1, sizeof(*rows));

	if (!rows)
		return false;
	for (size_t i = 0; i < index->count; i++) {
		const struct index_entry *entry = &index->entries[i];
		rows[i] = (struct named_row){ entry->command, &names->list[entry->number] };
		filter(rows[i].name->traits, names->common, false);
	}
	qsort(rows, index->count, sizeof(*rows), compare_rows);
	for (size_t i = 1; i < index->count; i++)
		if (compare_rows(&rows[i - 1], &rows[i]) == 0)
			rows[i - 1].name->needs_place = rows[i].name->needs_place = true;
	free(rows);
	return true;
}

void row_names_describe(struct buf *out, const struct row_names *names, size_t number)
{
	const struct row_name *name = &names->list[number];
	struct buf part = { 0 };
	const char *separator = " [";

	for (const char *trait = name->traits + 1; *trait;
	     trait += part.len + 1, separator = ", ") {
		buf_truncate(&part, 0);
		buf_add(&part, trait, strcspn(trait, "\n"));
		if ((out->failed |= part.failed))
			break;
		buf_puts(out, separator);
		shorten(out, buf_text(&part), LONGEST_TRAIT);
	}
	if (name->needs_place) {
		buf_puts(out, separator);
		quote_visible(out, name->place);
		if (!names->has_logs && has_suffix(buf_text(out), FIRST_LINE))
			buf_truncate(out, out->len - strlen(FIRST_LINE));
	}
	buf_puts(out, name->needs_place || name->traits[1] ? "]" : "");
	buf_free(&part);
}

void row_names_free(struct row_names *names)
{
	for (size_t i = 0; i < names->count; i++) {
		free(names->list[i].traits);
		free(names->list[i].place);
	}
	free(names->list);
	free(names->common);
}
