/* --timeline: the rows as CSV. An unmeasured cell is empty. */
#include "config.h"

#include "output/csv/csv.h"
#include "output/output.h"

static void write_header(struct buf *out)
{
	for (int id = 0; id < CSV_COLUMNS; id++)
		buf_printf(out, "%s%c", column_info[id].name, id + 1 < CSV_COLUMNS ? ',' : '\n');
}

static void write_row(struct buf *out, const struct row *row)
{
	for (int id = 0; id < CSV_COLUMNS; id++) {
		csv_number(out, row->value[id], field_decimals(&column_info[id]));
		buf_putc(out, id + 1 < CSV_COLUMNS ? ',' : '\n');
	}
}

static void write_all(struct output *output, const struct record *record)
{
	write_header(&output->text);
	for (size_t i = 0; i < record->timeline.count; i++)
		write_row(&output->text, &record->timeline.rows[i]);
	if (record->timeline.count == 0)
		buf_puts(&output->warning,
			 "the record has no timeline; one made with -a never has");
}

const struct output_format timeline_output = {
	.needs = NEED_PROGRESS,
	.can_append = true,
	.write = write_all,
	.write_header = write_header,
	.write_row = write_row,
};
