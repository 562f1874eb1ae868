/* What must hold of each output, whatever the record holds. */
#include "config.h"

#include "fuzz.h"

#include "base/quote.h"
#include "cli/summary.h"
#include "output/compat/gnu.h"
#include "output/csv/csv.h"
#include "output/csv/timeline.h"
#include "output/html/page.h"
#include "output/trace/trace.h"
#include "record/json/read.h"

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

static void check_text(struct buf *out, const struct record *record, struct options *options)
{
	options->given[OPTION_INDIV] = options->given[OPTION_PROCESSES] = true;
	options->timemory.debug = true;
	summary_report(out, options, LAYOUT_OWN, record, false);
	summary_notes(out, options, record);
	options->given[OPTION_INDIV] = options->given[OPTION_PROCESSES] = false;
	options->given[OPTION_BSD_LONG] = true;
	summary_report(out, options, LAYOUT_BSD, record, false);
	/* Not %C, which passes the command through as GNU time does. */
	gnu_status_line(out, record);
	gnu_report(out, "%e %E %U %S %P %M %F %R %w %c %I %O %x %Tt %Ts %{cpu_percent}", record);
	for (size_t i = 0; i < record->timeline.count; i++)
		progress_line(out, record, &record->timeline.rows[i]);
	require_harmless(buf_text(out), "\n");
}

static void check_record(struct buf *out, const struct record *record, struct options *options)
{
	struct record again;
	struct error err;

	(void)options;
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

/* It is the whole record, and more. */
static void check_timemory(struct buf *out, const struct record *record, struct options *options)
{
	options->timemory.entry_for_each_rank = record->ranks.count > 1;
	timemory_json(out, record, &options->timemory, JSON_DOCUMENT);
	require_json(out);
}

static void check_trace(struct buf *out, const struct record *record, struct options *options)
{
	(void)options;
	trace_of_record(out, record);
	require_json(out);
}

static void check_page(struct buf *out, const struct record *record, struct options *options)
{
	(void)options;
	page_of_record(out, record);
	require_page(buf_text(out));
}

static void check_tables(struct buf *out, const struct record *record, struct options *options)
{
	struct buf header = { 0 };

	(void)options;
	csv_header(&header, record->counters, record->counter_count);
	buf_puts(out, buf_text(&header));
	csv_rows(out, buf_text(&header), record);
	require_csv(buf_text(out));
	buf_free(&header);
	buf_truncate(out, 0);
	progress_csv_header(out);
	for (size_t i = 0; i < record->timeline.count; i++)
		progress_csv_row(out, &record->timeline.rows[i]);
	require_csv(buf_text(out));
}

void require_sound_outputs(const struct record *record)
{
	static void (*const checks[])(struct buf *, const struct record *, struct options *) = {
		check_text, check_record, check_timemory, check_trace, check_page, check_tables,
	};

	for (size_t i = 0; i < COUNT_OF(checks); i++) {
		struct buf out = { 0 };
		struct options options;
		options_init(&options, "timem");
		checks[i](&out, record, &options);
		REQUIRE(!out.failed);
		buf_free(&out);
	}
}
