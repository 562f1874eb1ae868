#include "config.h"

#include "output/csv/timeline.h"

#include "base/units.h"

void progress_csv_header(struct buf *out)
{
	for (int id = 0; id < COLUMN_COUNT; id++)
		buf_printf(out, "%s%c", column_info[id].name, id + 1 < COLUMN_COUNT ? ',' : '\n');
}

void progress_csv_row(struct buf *out, const struct row *row)
{
	for (int id = 0; id < COLUMN_COUNT; id++) {
		if (measured(row->value[id]))
			buf_puts(out,
				 units_plain(row->value[id], unit_decimals(column_info[id].unit))
					 .text);
		buf_putc(out, id + 1 < COLUMN_COUNT ? ',' : '\n');
	}
}

void progress_line(struct buf *out, const struct record *record, const struct row *row)
{
	const double *value = row->value;

	buf_printf(out, "timem: %s", units_seconds(value[COLUMN_TIME]).text);
	if (measured(value[COLUMN_CPU_PERCENT]))
		buf_printf(out, "  cpu %.0f%%", value[COLUMN_CPU_PERCENT]);
	if (measured(value[COLUMN_MEMORY]))
		buf_printf(out, "  memory %s (peak %s)", units_bytes(value[COLUMN_MEMORY]).text,
			   units_bytes(fold(FOLD_MAX, record->metrics[METRIC_PEAK_MEMORY],
					    value[COLUMN_MEMORY]))
				   .text);
	if (value[COLUMN_PROCESSES] > 1)
		buf_printf(out, "  %.0f processes", value[COLUMN_PROCESSES]);
	if (measured(value[COLUMN_GPU_POWER]))
		buf_printf(out, "  gpu %.0f W", value[COLUMN_GPU_POWER]);
	if (value[COLUMN_READ] > 0)
		buf_printf(out, "  read %s", units_bytes(value[COLUMN_READ]).text);
	if (value[COLUMN_WRITTEN] > 0)
		buf_printf(out, "  wrote %s", units_bytes(value[COLUMN_WRITTEN]).text);
}
