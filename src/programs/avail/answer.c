#include "config.h"

#include "programs/avail/answer.h"

#include "base/json.h"
#include "programs/avail/isolate.h"
#include "sources/gpu/gpu_monitor.h"

#include <strings.h>
#include <unistd.h>

#define AVAIL_FORMAT 1
#define SECTION_TIMEOUT (10 * SECOND)
/* A line for each item. */
#define JSON_SPREAD 2

struct answer {
	const struct question *question;
	const struct section *section; /* the one being gathered */
	struct json json;
	struct record gpus;
};

static void json_field(struct json *j, const struct item_field *field)
{
	if (field->kind == ITEM_TEXT)
		json_text(j, field->key, field->text);
	else if (field->kind == ITEM_FLAG)
		json_bool(j, field->key, field->number != 0);
	else
		json_number(j, field->key, field->number, 6);
}

static void json_item(struct json *j, const struct item *item)
{
	json_begin_object(j, NULL);
	json_text(j, "name", item->name);
	if (item->availability == ITEM_FACT)
		json_nothing(j, "available");
	else
		json_bool(j, "available", item->availability == ITEM_AVAILABLE);
	for (size_t i = 0; i < item->field_count; i++)
		json_field(j, &item->fields[i]);
	json_text(j, "description", item->description);
	json_text(j, "note", item->note);
	json_text(j, "reason", item->reason);
	json_text(j, "remedy", item->remedy);
	json_end_object(j);
}

static void render(struct buf *out, const struct answer *answer, const struct listing *listing)
{
	struct json j = answer->json;

	out->failed |= listing->failed;
	if (!answer->question->json) {
		table_write(out, &answer->question->style, answer->section, listing);
		return;
	}
	j.out = out;
	json_begin_array(&j, answer->section->key);
	for (size_t i = 0; i < listing->count; i++)
		json_item(&j, &listing->items[i]);
	json_end_array(&j);
}

/* True if the only word is the section's key, with or without its final "s". */
static bool names_section(char *const *words, const char *key)
{
	size_t len = strlen(key) - has_suffix(key, "s");

	return words[0] && !words[1] &&
	       (strcasecmp(words[0], key) == 0 ||
		(strlen(words[0]) == len && strncasecmp(words[0], key, len) == 0));
}

/* Writes nothing if it finds nothing. */
static void gather(void *context, struct buf *text)
{
	const struct answer *answer = context;
	struct listing listing = { 0 };

	if (!names_section(answer->question->words, answer->section->key))
		listing.words = answer->question->words;
	answer->section->gather(&listing, &answer->gpus);
	if (listing.count > 0 || listing.failed)
		render(text, answer, &listing);
	listing_free(&listing);
}

static void list_failure(struct listing *listing, const struct section *section, const char *how)
{
	struct item item = { .name = section->key };
	struct error reason;

	error_set(&reason, 0, "the process that was to list them %s", how);
	item_lacks(&item, reason.text,
		   section->remedy ? section->remedy
				   : "check ulimit -a and the machine's load, and try again");
	listing_add_always(listing, &item);
}

static bool add_section(struct buf *out, struct answer *answer)
{
	const struct section *section = answer->section;
	struct listing failure = { 0 };
	struct buf text = { 0 };
	struct error how;

	if (isolate(gather, answer, MAX(section->timeout, SECTION_TIMEOUT), &text, &how) < 0) {
		buf_free(&text);
		list_failure(&failure, section, how.text);
	}
	bool found = text.len > 0 || failure.count > 0;
	if (text.len == 0)
		render(&text, answer, &failure);
	if (!answer->question->json && found && out->len > 0)
		buf_putc(out, '\n');
	buf_puts(out, buf_text(&text));
	out->failed |= text.failed;
	buf_free(&text);
	listing_free(&failure);
	return found;
}

static void begin_document(struct json *j)
{
	char host[65] = "";

	gethostname(host, sizeof(host) - 1);
	json_begin_object(j, NULL);
	json_whole(j, "format", AVAIL_FORMAT);
	json_text(j, "timem", PACKAGE_VERSION);
	json_text(j, "host", host);
}

bool answer_write(struct buf *out, const struct question *question)
{
	struct answer answer = { question, .json = { .out = out, .spread = JSON_SPREAD } };
	bool found = false, listed_gpus = false;

	record_init(&answer.gpus);
	if (question->json)
		begin_document(&answer.json);
	for (size_t i = 0; i < question->section_count; i++) {
		answer.section = question->sections[i];
		/* Once for all sections, since a GPU's library can take seconds to start. */
		if (answer.section->needs_gpus && !listed_gpus) {
			gpu_list(&answer.gpus);
			listed_gpus = true;
		}
		found |= add_section(out, &answer);
	}
	if (question->json)
		json_end_object(&answer.json);
	record_free(&answer.gpus);
	return found;
}
