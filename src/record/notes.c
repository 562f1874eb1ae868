/* The notes of a record. */
#include "config.h"

#include "record/record.h"

#include "base/buf.h"

#include <stdlib.h>

const char *const reason_codes[REASONS] = {
#define REASON(id, code, meaning) [REASON_##id] = (code),
#include "base/reasons.def"
#undef REASON
};

static struct note *find_note(const struct record *record, const char *name)
{
	for (size_t i = 0; i < record->note_count; i++)
		if (same(record->notes[i].name, name))
			return &record->notes[i];
	return NULL;
}

static struct note *new_note(struct record *record, const char *name)
{
	struct note *notes = array_grow(record->notes, record->note_count, sizeof(*notes));

	if (!notes)
		return NULL;
	record->notes = notes;
	notes[record->note_count].name = strdup(name);
	return notes[record->note_count].name ? &notes[record->note_count++] : NULL;
}

PRINTF_LIKE(5, 0)
static void add_note(struct record *record, const char *name, enum reason reason, bool warning,
		     const char *format, va_list args)
{
	struct note *note = find_note(record, name);
	struct buf text = { 0 };

	if (note)
		buf_printf(&text, "%s; ", note->text);
	buf_vprintf(&text, format, args);
	if (!note && !text.failed)
		note = new_note(record, name);
	if (!note || text.failed) {
		buf_free(&text);
		return;
	}
	free(note->text);
	note->text = text.data;
	note->reason = note->reason ? note->reason : reason;
	note->warning |= warning;
}

void record_note(struct record *record, const char *name, enum reason reason, const char *format,
		 ...)
{
	va_list args;

	va_start(args, format);
	add_note(record, name, reason, false, format, args);
	va_end(args);
}

void record_warn(struct record *record, const char *name, enum reason reason, const char *format,
		 ...)
{
	va_list args;

	va_start(args, format);
	add_note(record, name, reason, true, format, args);
	va_end(args);
}

void record_explain(struct record *record, unsigned needs, enum reason reason, const char *text)
{
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		const struct metric_info *info = &metric_info[metric];
		if (info->needs & needs && !measured(record->metrics[metric]) &&
		    !find_note(record, info->name))
			record_note(record, info->name, reason, "%s", text);
	}
}

void record_copy_notes(struct record *record, const struct record *from, bool warnings_only)
{
	for (size_t i = 0; i < from->note_count; i++) {
		const struct note *note = &from->notes[i], *known = find_note(record, note->name);
		if (note->warning && !(known && known->warning))
			record_warn(record, note->name, note->reason, "%s", note->text);
		else if (!known && !warnings_only)
			record_note(record, note->name, note->reason, "%s", note->text);
	}
}

const struct note *record_find_note(const struct record *record, const char *name)
{
	return find_note(record, name);
}
