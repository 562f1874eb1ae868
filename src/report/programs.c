#include "config.h"

#include "report/programs.h"

#include "base/quote.h"
#include "base/units.h"

#include <stdio.h>

#define MOST_ROWS 15
/* CPU time that no sample saw gets a row from this share of the whole. */
#define NOTABLE_REMAINDER 0.01

/* The name comes last, where its width and its bytes cannot upset the columns. */
static void add_row(struct lines *lines, double cpu_s, double total_s, const char *memory,
		    const char *count)
{
	buf_printf(lines->out, "  %10s %5.0f%% %12s %10s  ", units_seconds(cpu_s).text,
		   total_s > 0 ? 100 * cpu_s / total_s : 0, memory, count);
}

static void add_program(struct lines *lines, const struct program_cost *program, double total_s)
{
	add_row(lines, program->cpu_s, total_s,
		measured(program->peak_memory_bytes) ? units_bytes(program->peak_memory_bytes).text
						     : "",
		units_plain((double)program->processes, 0).text);
}

void programs_text(struct lines *lines, const struct record *record)
{
	const struct costs *costs = &record->costs;
	double total_s = record->metrics[METRIC_CPU], seen_s = 0;
	struct program_cost others = { .peak_memory_bytes = UNMEASURED };
	char heading[64];

	snprintf(heading, sizeof(heading), "  %10s %6s %12s %10s  %s", "cpu", "share", "largest",
		 "processes", "program");
	lines_styled(lines, EMPHASIS_FAINT, heading);
	line_end(lines);
	for (size_t i = 0; i < costs->program_count; i++) {
		const struct program_cost *program = &costs->programs[i];
		seen_s += program->cpu_s;
		if (i < MOST_ROWS) {
			add_program(lines, program, total_s);
			quote_shell(lines->out, program->name);
			line_end(lines);
			continue;
		}
		others.processes += program->processes;
		others.cpu_s += program->cpu_s;
		others.peak_memory_bytes =
			fold(FOLD_MAX, others.peak_memory_bytes, program->peak_memory_bytes);
	}
	if (costs->program_count > MOST_ROWS) {
		add_program(lines, &others, total_s);
		buf_printf(lines->out, "(%zu more)\n", costs->program_count - MOST_ROWS);
	}
	if (total_s - seen_s > NOTABLE_REMAINDER * total_s) {
		add_row(lines, total_s - seen_s, total_s, "", "");
		buf_puts(lines->out, "(processes that ended between samples)\n");
	}
}
