/* --csv: one row a run, with columns named as in the record. */
#include "config.h"

#include "output/csv/csv.h"

#include "base/calendar.h"
#include "base/quote.h"
#include "base/units.h"
#include "output/output.h"
#include "output/view/attributes.h"
#include "record/figure.h"

#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* This metric and all later ones follow the events, so that no released column moves. */
#define FIRST_AFTER_EVENTS METRIC_PEAK_MEMORY_UPPER

/* Before those of the figures. csv_cells has their values, in this order. */
static const char *const column_names[] = { "command", "host",   "started", "pid",
					    "status",  "signal", "size",    "missing_ranks" };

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

void csv_attribute_names(struct buf *out, const struct record *record)
{
	struct buf name = { 0 };

	for (size_t cursor = 0; next_attribute(&name, record, &cursor);) {
		buf_putc(out, ',');
		csv_text(out, name.data);
	}
	buf_free(&name);
}

/* Makes the header in `out`, and adds it to the text. */
static void add_header(struct buf *text, struct buf *out, const struct record *record)
{
	for (size_t id = 0; id < COUNT_OF(column_names); id++)
		buf_printf(out, "%s%s", id > 0 ? "," : "", column_names[id]);
	for (int id = 0; id < FIRST_AFTER_EVENTS; id++)
		buf_printf(out, ",%s", metric_info[id].name);
	for (size_t i = 0; i < record->counter_count; i++) {
		buf_putc(out, ',');
		csv_text(out, record->counters[i].name);
	}
	for (int id = FIRST_AFTER_EVENTS; id < METRIC_COUNT; id++)
		buf_printf(out, ",%s", metric_info[id].name);
	csv_attribute_names(out, record);
	buf_putc(out, '\n');
	buf_puts(text, buf_text(out));
	text->failed |= out->failed;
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

static bool has_column(const char *header, const char *name)
{
	char column[COUNTER_NAME_SIZE];

	while (header) {
		header = take_name(header, column);
		if (strcasecmp(column, name) == 0)
			return true;
	}
	return false;
}

void csv_number(struct buf *out, double value, int decimals)
{
	if (measured(value))
		buf_puts(out, units_plain(value, decimals).text);
}

/* Only by its whole name: a column "user" that someone has added is not for user_s. */
static void add_figure(struct buf *out, const char *column, const struct record *run)
{
	for (size_t i = 0; i < figure_count(run); i++) {
		struct figure figure = figure_at(run, i);
		if (strcasecmp(column, figure.name) == 0) {
			csv_number(out, figure.value, unit_decimals(figure.unit));
			return;
		}
	}
}

/* A tag of -5 is a number, and no formula. */
static void add_attribute(struct buf *out, const char *value)
{
	double number;

	if (value[0] == '-' && units_parse_number(value + 1, &number))
		buf_puts(out, value);
	else
		csv_text(out, value);
}

void csv_cells(struct buf *out, const char *header, const struct record *run)
{
	const struct ranks *ranks = &run->ranks;
	struct date_text started = calendar_rfc3339(run->started_ns);
	struct buf command = { 0 }, value = { 0 };
	char column[COUNTER_NAME_SIZE];

	record_add_command(&command, run, SIZE_MAX);
	const char *texts[] = { buf_text(&command), run->host,
				run->started_ns ? started.text : "" };
	double numbers[] = {
		run->pid ? run->pid : UNMEASURED,
		run->exit.status,
		run->exit.signal ? run->exit.signal : UNMEASURED,
		ranks->size ? ranks->size : UNMEASURED,
		ranks->size ? (double)excess(ranks->size, ranks->count) : UNMEASURED,
	};
	while (header) {
		size_t id = 0;
		header = take_name(header, column);
		while (id < COUNT_OF(column_names) && strcasecmp(column, column_names[id]) != 0)
			id++;
		if (id < COUNT_OF(texts))
			csv_text(out, texts[id]);
		else if (id < COUNT_OF(column_names))
			csv_number(out, numbers[id - COUNT_OF(texts)], 0);
		else if (attribute_value(&value, run, column))
			add_attribute(out, buf_text(&value));
		else
			add_figure(out, column, run);
		buf_puts(out, header ? "," : "");
	}
	buf_free(&value);
	buf_free(&command);
}

/* The header may be an earlier run's or an earlier version's. */
static void add_rows(struct buf *out, const char *header, const struct record *record)
{
	for (size_t i = 0; i < record_run_count(record); i++) {
		csv_cells(out, header, &record_runs(record)[i]);
		buf_putc(out, '\n');
	}
}

static bool lacks_column(const char *header, const struct counter *counter)
{
	return measured(counter->value) && !has_column(header, counter->name);
}

static const char *check_header(const char *header)
{
	return has_column(header, metric_info[METRIC_WALL].name)
		       ? NULL
		       : "its first line is not a header of --csv, with commas";
}

struct csv_state {
	struct buf header;
	bool has_warned;
};

/* Rows are written as they come, so the first record decides on the columns. */
static void add_record(struct output *output, const struct record *record)
{
	struct csv_state *state = output->state;

	if (state->header.len == 0) {
		add_header(&output->text, &state->header, record);
	} else {
		for (size_t i = 0; i < record->counter_count && !state->has_warned; i++)
			if ((state->has_warned =
				     lacks_column(state->header.data, &record->counters[i])))
				buf_printf(&output->warning,
					   "the CSV has columns for the events of the first record "
					   "only, and so lacks %s",
					   record->counters[i].name);
	}
	add_rows(&output->text, buf_text(&state->header), record);
}

static void end_records(struct output *output)
{
	buf_free(&((struct csv_state *)output->state)->header);
}

static void write_record(struct output *output, const struct record *record)
{
	struct buf own = { 0 };

	if (!output->header)
		add_header(&output->text, &own, record);
	add_rows(&output->text, output->header ? output->header : buf_text(&own), record);
	buf_free(&own);
	for (size_t i = 0; output->header && i < record->counter_count; i++)
		if (lacks_column(output->header, &record->counters[i]))
			buf_printf(&output->warning, "%s%s",
				   output->warning.len ? ", " : "has no column for ",
				   record->counters[i].name);
}

const struct output_format csv_output = {
	.needs = NEED_REPORT | NEED_CONTEXT,
	.can_append = true,
	.write = write_record,
	.check_header = check_header,
	.state_size = sizeof(struct csv_state),
	.add = add_record,
	.end = end_records,
};
