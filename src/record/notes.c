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
		if (record->notes[i].name[0] == name[0] && same(record->notes[i].name, name))
			return &record->notes[i];
	return NULL;
}

static struct note *new_note(struct record *record, const char *name)
{
	char *copy = strdup(name);
	struct note *note =
		copy ? APPEND(record->notes, record->note_count, (struct note){ .name = copy })
		     : NULL;

	if (!note)
		free(copy);
	return note;
}

void record_add_note(struct record *record, bool is_warning, const char *name, enum reason reason,
		     const char *format, ...)
{
	struct note *note = find_note(record, name);
	struct buf text = { 0 };

	if (note)
		buf_printf(&text, "%s; ", note->text);
	BUF_ADD_ARGUMENTS(&text, format);
	/* Without the spare room, since each run of a series has its notes. */
	char *whole = text.failed ? NULL : strdup(buf_text(&text));
	buf_free(&text);
	if (!note && whole)
		note = new_note(record, name);
	if (!note || !whole) {
		free(whole);
		return;
	}
	free(note->text);
	note->text = whole;
	note->reason = note->reason ? note->reason : reason;
	note->warning |= is_warning;
}

void record_forget_note(struct record *record, const char *name)
{
	struct note *note = find_note(record, name);

	if (!note)
		return;
	free(note->name);
	free(note->text);
	memmove(note, note + 1, (record->notes + --record->note_count - note) * sizeof(*note));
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
		if (note->warning ? !(known && known->warning) : !known && !warnings_only)
			record_add_note(record, note->warning, note->name, note->reason, "%s",
					note->text);
	}
}

const struct note *record_find_note(const struct record *record, const char *name)
{
	return find_note(record, name);
}
