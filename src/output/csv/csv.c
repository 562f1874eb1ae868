/* --csv: one row a run, with columns named as in the record. */
#include "config.h"

#include "output/csv/csv.h"

#include "base/calendar.h"
#include "base/quote.h"
#include "base/units.h"
#include "output/output.h"
#include "record/figure.h"

#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum csv_column {
	CSV_COMMAND,
	CSV_HOST,
	CSV_STARTED,
	CSV_PID,
	CSV_STATUS,
	CSV_SIGNAL,
	CSV_SIZE,
	CSV_MISSING_RANKS,
	CSV_COLUMNS
};

static const char *const column_names[CSV_COLUMNS] = { "command", "host",         "started",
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

static void add_header(struct buf *out, const struct record *record)
{
	for (int id = 0; id < CSV_COLUMNS; id++)
		buf_printf(out, "%s%s", id > 0 ? "," : "", column_names[id]);
	for (int id = 0; id < METRIC_COUNT; id++)
		buf_printf(out, ",%s", metric_info[id].name);
	for (size_t i = 0; i < record->counter_count; i++) {
		buf_putc(out, ',');
		csv_text(out, record->counters[i].name);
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

static void add_number(struct buf *out, double value, int decimals)
{
	if (measured(value))
		buf_puts(out, units_plain(value, decimals).text);
}

static void add_command(struct buf *out, char *const *command)
{
	struct buf line = { 0 };

	quote_command(&line, command);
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
	int id = 0;

	while (id < CSV_COLUMNS && strcasecmp(column, column_names[id]) != 0)
		id++;
	switch (id) {
	case CSV_COMMAND:
		add_command(out, run->command);
		break;
	case CSV_HOST:
		csv_text(out, run->host);
		break;
	case CSV_STARTED:
		buf_puts(out, run->started_ns ? calendar_rfc3339(run->started_ns).text : "");
		break;
	case CSV_PID:
		add_number(out, run->pid ? run->pid : UNMEASURED, 0);
		break;
	case CSV_STATUS:
		add_number(out, run->exit.status, 0);
		break;
	case CSV_SIGNAL:
		add_number(out, run->exit.signal ? run->exit.signal : UNMEASURED, 0);
		break;
	case CSV_SIZE:
		add_number(out, run->ranks.size ? run->ranks.size : UNMEASURED, 0);
		break;
	case CSV_MISSING_RANKS:
		add_number(out,
			   run->ranks.size ? (double)excess(run->ranks.size, run->ranks.count)
					   : UNMEASURED,
			   0);
		break;
	default:
		add_figure(out, column, run);
	}
}

/* The header may be an earlier run's or an earlier version's. A column without a figure stays
 * empty. */
static void add_rows(struct buf *out, const char *header, const struct record *record)
{
	char column[COUNTER_NAME_SIZE];

	for (size_t i = 0; i < record_run_count(record); i++) {
		for (const char *rest = header; rest;) {
			rest = take_name(rest, column);
			add_cell(out, column, &record_runs(record)[i]);
			buf_putc(out, rest ? ',' : '\n');
		}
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
		add_header(&state->header, record);
		buf_puts(&output->text, buf_text(&state->header));
		output->text.failed |= state->header.failed;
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

	if (!output->header) {
		add_header(&own, record);
		buf_puts(&output->text, buf_text(&own));
		output->text.failed |= own.failed;
	}
	add_rows(&output->text, output->header ? output->header : buf_text(&own), record);
	buf_free(&own);
	for (size_t i = 0; output->header && i < record->counter_count; i++)
		if (lacks_column(output->header, &record->counters[i]))
			buf_printf(&output->warning, "%s%s",
				   output->warning.len ? ", " : "has no column for ",
				   record->counters[i].name);
}

const struct output_format csv_output = {
	.needs = NEED_REPORT,
	.can_append = true,
	.write = write_record,
	.check_header = check_header,
	.state_size = sizeof(struct csv_state),
	.add = add_record,
	.end = end_records,
};
