/* The table of --processes. */
#include "config.h"

#include "output/view/tables.h"

#include "base/quote.h"

/* CPU time that no sample saw gets a row from this share of the whole. */
#define NOTABLE_REMAINDER 0.01

static struct buf *add_row(struct table *table, const struct program_cost *program, double total_s)
{
	struct buf *name = table_row(table);

	if (name) {
		table_cell(table, "cpu", program->cpu_s, units_seconds);
		table_cell(table, "share", 100 * program->cpu_s / total_s, table_percent);
		table_cell(table, "largest", program->peak_memory_bytes, units_bytes);
		table_cell(table, "processes",
			   program->processes > 0 ? program->processes : UNMEASURED, table_whole);
	}
	return name;
}

void programs_table(struct table *table, const struct record *record, size_t most)
{
	const struct costs *costs = &record->costs;
	double total_s = record->metrics[METRIC_CPU];
	struct program_cost others = { .peak_memory_bytes = UNMEASURED };
	struct program_cost unseen = { .cpu_s = total_s, .peak_memory_bytes = UNMEASURED };
	struct buf *name;

	for (size_t i = 0; i < costs->program_count; i++) {
		const struct program_cost *program = &costs->programs[i];
		unseen.cpu_s -= program->cpu_s;
		if (i >= most) {
			others.processes += program->processes;
			others.cpu_s += program->cpu_s;
			others.peak_memory_bytes = fold(FOLD_MAX, others.peak_memory_bytes,
							program->peak_memory_bytes);
		} else if ((name = add_row(table, program, total_s))) {
			quote_shell(name, program->name);
		}
	}
	if (others.processes > 0 && (name = add_row(table, &others, total_s)))
		buf_printf(name, "(%zu more)", costs->program_count - most);
	if (unseen.cpu_s > NOTABLE_REMAINDER * total_s && (name = add_row(table, &unseen, total_s)))
		buf_puts(name, "(processes that ended between samples)");
}
