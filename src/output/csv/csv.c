#include "config.h"

#include "output/csv/csv.h"

#include "base/calendar.h"
#include "base/quote.h"
#include "base/units.h"
#include "record/figure.h"

#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum field {
	FIELD_COMMAND,
	FIELD_HOST,
	FIELD_STARTED,
	FIELD_PID,
	FIELD_STATUS,
	FIELD_SIGNAL,
	FIELD_SIZE,
	FIELD_MISSING_RANKS,
	FIELD_COUNT
};

static const char *const field_names[FIELD_COUNT] = { "command", "host",         "started",
						      "pid",     "status",       "signal",
						      "size",    "missing_ranks" };

void csv_text(struct buf *out, const char *text)
{
	struct buf visible = { 0 };

	/* That also keeps each row on one line, and tabs and returns from the cell's start. */
	quote_visible(&visible, text);
	text = buf_text(&visible);
	/* A semicolon too, which is the separator of spreadsheets in much of the world. */
	bool is_quoted = strpbrk(text, ",;\"") != NULL;
	char first = text[strspn(text, " ")];
	buf_puts(out, is_quoted ? "\"" : "");
	buf_puts(out, first && strchr("=+-@", first) ? "'" : "");
	for (; *text; text++)
		buf_add(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
	buf_puts(out, is_quoted ? "\"" : "");
	out->failed |= visible.failed;
	buf_free(&visible);
}

void csv_header(struct buf *out, const struct counter *events, size_t event_count)
{
	for (int field = 0; field < FIELD_COUNT; field++)
		buf_printf(out, "%s%s", field > 0 ? "," : "", field_names[field]);
	for (int id = 0; id < METRIC_COUNT; id++)
		buf_printf(out, ",%s", metric_info[id].name);
	for (size_t i = 0; i < event_count; i++) {
		buf_putc(out, ',');
		csv_text(out, events[i].name);
	}
	buf_putc(out, '\n');
}

/* Takes the next name, without blanks around it. Returns the rest, or NULL after the last. */
static const char *take_name(const char *header, char name[COUNTER_NAME_SIZE])
{
	bool is_quoted = false;
	size_t len = 0;

	if (after_prefix(header, BYTE_ORDER_MARK))
		header += strlen(BYTE_ORDER_MARK);
	header += strspn(header, " ");
	for (; *header && !strchr("\r\n", *header) && (is_quoted || *header != ','); header++) {
		if (*header == '"' && !(is_quoted && header[1] == '"'))
			is_quoted = !is_quoted;
		else if (len < COUNTER_NAME_SIZE - 1)
			name[len++] = *(header += *header == '"');
	}
	while (len > 0 && name[len - 1] == ' ')
		len--;
	name[len] = '\0';
	return *header == ',' ? header + 1 : NULL;
}

bool csv_has_column(const char *header, const char *name)
{
	char column[COUNTER_NAME_SIZE];

	while (header) {
		header = take_name(header, column);
		if (strcasecmp(column, name) == 0)
			return true;
	}
	return false;
}

bool csv_is_header(const char *text)
{
	return csv_has_column(text, metric_info[METRIC_WALL].name);
}

static void add_number(struct buf *out, double value, int decimals)
{
	if (measured(value))
		buf_puts(out, units_plain(value, decimals).text);
}

static void add_command(struct buf *out, char *const *command)
{
	struct buf line = { 0 };

	for (char *const *word = command; *word; word++) {
		buf_puts(&line, word > command ? " " : "");
		quote_shell(&line, *word);
	}
	csv_text(out, buf_text(&line));
	buf_free(&line);
}

/* Only by its whole name: a column "user" that someone has added is not for user_s. */
static void add_figure(struct buf *out, const char *column, const struct record *run)
{
	for (size_t i = 0; i < figure_count(run); i++) {
		struct figure figure = figure_at(run, i);
		if (strcasecmp(column, figure.name) == 0) {
			add_number(out, figure.value, unit_decimals(figure.unit));
			return;
		}
	}
}

static void add_cell(struct buf *out, const char *column, const struct record *run)
{
	int field = 0;

	while (field < FIELD_COUNT && strcasecmp(column, field_names[field]) != 0)
		field++;
	switch (field) {
	case FIELD_COMMAND:
		add_command(out, run->command);
		break;
	case FIELD_HOST:
		csv_text(out, run->host);
		break;
	case FIELD_STARTED:
		buf_puts(out, run->started_ns ? calendar_rfc3339(run->started_ns).text : "");
		break;
	case FIELD_PID:
		add_number(out, run->pid ? run->pid : UNMEASURED, 0);
		break;
	case FIELD_STATUS:
		add_number(out, run->exit.status, 0);
		break;
	case FIELD_SIGNAL:
		add_number(out, run->exit.signal ? run->exit.signal : UNMEASURED, 0);
		break;
	case FIELD_SIZE:
		add_number(out, run->ranks.size ? run->ranks.size : UNMEASURED, 0);
		break;
	case FIELD_MISSING_RANKS:
		add_number(out,
			   run->ranks.size ? (double)excess(run->ranks.size, run->ranks.count)
					   : UNMEASURED,
			   0);
		break;
	default:
		add_figure(out, column, run);
	}
}

void csv_rows(struct buf *out, const char *header, const struct record *record)
{
	const struct series *series = &record->series;
	const struct record *runs = series->count > 0 ? series->runs : record;
	char column[COUNTER_NAME_SIZE];

	for (size_t i = 0; i < MAX(series->count, 1); i++) {
		for (const char *rest = header; rest;) {
			rest = take_name(rest, column);
			add_cell(out, column, &runs[i]);
			buf_putc(out, rest ? ',' : '\n');
		}
	}
}
