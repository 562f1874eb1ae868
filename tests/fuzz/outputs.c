/* What must hold of each output, whatever the record holds. */
#include "config.h"

#include "fuzz.h"

#include "base/message.h"
#include "base/quote.h"
#include "cli/measure/live.h"
#include "output/compat/gnu.h"
#include "output/output.h"
#include "record/json/read.h"
#include "record/json/write.h"

#include <jansson.h>

void record_of_a_run(struct record *record)
{
	static char word[] = "true", *command[] = { word, NULL };

	record_init(record);
	record->command = command;
	record->metrics[METRIC_WALL] = 2;
	record->metrics[METRIC_USER] = record->metrics[METRIC_SYS] = 0.5;
	record_derive(record);
}

void require_harmless(const char *text, const char *allowed)
{
	uint32_t code;

	for (size_t len; *text; text += len) {
		len = utf8_decode(text, &code);
		REQUIRE(len > 0);
		REQUIRE(code >= 0xa0 || (code >= ' ' && code < 0x7f) || strchr(allowed, *text));
	}
}

void require_json(const struct buf *text)
{
	json_error_t end;

	REQUIRE(text->len > 0);
	require_harmless(text->data, "\n");
	for (size_t at = 0; at < text->len;
	     at += end.position + strspn(text->data + at + end.position, "\n")) {
		json_t *value = json_loads(text->data + at, JSON_DISABLE_EOF_CHECK, &end);
		REQUIRE(value);
		json_decref(value);
	}
}

static bool is_formula(const char *cell)
{
	cell += *cell == '"';
	cell += strspn(cell, " ");
	return *cell && strchr("=+-@", *cell) &&
	       !(*cell == '-' && strspn(cell + 1, "0123456789.e+") == strcspn(cell + 1, ",\n"));
}

void require_csv(const char *text)
{
	size_t cells = 1, expected = 0;
	bool is_quoted = false;

	require_harmless(text, "\n");
	for (; *text; text++) {
		is_quoted ^= *text == '"';
		if (is_quoted || !strchr(",\n", *text))
			continue;
		REQUIRE(!is_formula(text + 1));
		if (*text == ',') {
			cells++;
			continue;
		}
		REQUIRE(expected == 0 || cells == expected);
		expected = cells;
		cells = 1;
	}
	REQUIRE(!is_quoted && cells == 1);
}

void require_page(const char *page)
{
	REQUIRE(utf8_valid(page));
	while ((page = strchr(page, '<'))) {
		if (after_prefix(page, "<script")) {
			page = strcasestr(page, "</script");
			REQUIRE(page);
		}
		for (char quote = '\0'; quote || *page != '>'; page++) {
			REQUIRE(*page && (quote || !after_prefix(page, "zz")));
			if (quote ? *page == quote : *page == '"' || *page == '\'')
				quote ^= *page;
		}
	}
}

static void check_text(struct output *output, struct output_options *options,
		       const struct record *record)
{
	struct buf *out = &output->text;

	*options = (struct output_options){ LAYOUT_OWN, .each_rank = true, .programs = true };
	text_output.write(output, record);
	for (size_t i = 0; i < record->note_count; i++)
		message_add(out, "%s: %s", record->notes[i].name, record->notes[i].text);
	*options = (struct output_options){ LAYOUT_BSD, .bsd_long = true };
	text_output.write(output, record);
	/* Not %C, which passes the command through as GNU time does. */
	gnu_status_line(out, record);
	gnu_report(out, "%e %E %U %S %P %M %F %R %w %c %I %O %x %Tt %Ts %{cpu_percent}", record);
	for (size_t i = 0; i < record->timeline.count; i++)
		live_line(out, record, &record->timeline.rows[i]);
	require_harmless(buf_text(out), "\n");
}

static void check_part(struct buf *out, const struct record *record)
{
	struct record again;
	struct error err;

	record_init(&again);
	record_json(out, record, JSON_PART);
	require_json(out);
	/* Sums can come to more than the reader believes. */
	if (read_record(&again, out->data, out->len, &err) < 0)
		REQUIRE(strstr(err.text, "is not a number from") ||
			strstr(err.text, "no likely value"));
	else
		REQUIRE(again.ranks.count == record->ranks.count);
	record_free(&again);
}

static struct buf *restart(struct output *output)
{
	REQUIRE(!output->text.failed);
	buf_free(&output->text);
	buf_free(&output->warning);
	return &output->text;
}

static const struct buf *text_of(const struct output_format *format, struct output *output,
				 const struct record *record)
{
	restart(output);
	format->write(output, record);
	return &output->text;
}

void require_sound_outputs(const struct record *record)
{
	struct output_options options = { .timemory = { "timem", record->ranks.count > 1 } };
	struct output output = { .options = &options };

	check_part(&output.text, record);
	/* It is the whole record, and more. */
	require_json(text_of(&timemory_output, &output, record));
	require_json(text_of(&trace_output, &output, record));
	require_page(buf_text(text_of(&html_output, &output, record)));
	require_harmless(buf_text(text_of(&markdown_output, &output, record)), "\n");
	require_harmless(buf_text(text_of(&folded_output, &output, record)), "\n");
	REQUIRE(text_of(&pprof_output, &output, record)->len > 0);
	require_csv(buf_text(text_of(&csv_output, &output, record)));
	require_csv(buf_text(text_of(&timeline_output, &output, record)));
	restart(&output);
	check_text(&output, &options, record);
	restart(&output);
}
