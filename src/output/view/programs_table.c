/* The tables of --processes. */
#include "config.h"

#include "output/view/tables.h"

#include "base/quote.h"

/* CPU time that no sample saw gets a row from this share of the whole. */
#define NOTABLE_REMAINDER 0.01
#define NOTABLE_WAIT 0.1
#define LONGEST_WORDS 60

static bool has_every_process(const struct record *record)
{
	return measured(record->metrics[METRIC_PROCESSES_STARTED]) &&
	       !record_find_note(record, metric_info[METRIC_PROCESSES_STARTED].name);
}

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
		buf_puts(name, has_every_process(record)
				       ? "(starting and ending processes)"
				       : "(processes that ended between samples)");
}

static double notable_wait(const struct process_cost *process)
{
	double waited = waits_total(&process->waits);

	return waited > NOTABLE_WAIT * (process->end_s - process->start_s) ? waited : UNMEASURED;
}

/* A fork has its parent's words. */
static bool is_worker(const struct costs *costs, const struct process_cost *process)
{
	for (size_t i = 0; process->command && i < costs->process_count; i++) {
		const struct process_cost *other = &costs->processes[i];
		if (other->pid == process->parent && other->rank == process->rank &&
		    other->command && same(other->command, process->command))
			return true;
	}
	return false;
}

static void add_process(struct table *table, const struct record *record,
			const struct process_cost *process)
{
	struct buf *name = table_row(table);

	if (!name)
		return;
	process_cost_describe(name, process, LONGEST_WORDS);
	if (is_worker(&record->costs, process))
		buf_printf(name, "  (worker of %d)", process->parent);
	if (measured(notable_wait(process)))
		buf_printf(name, "  (waited: %s)", wait_info[waits_longest(&process->waits)].name);
	table_cell(table, "rank", record->ranks.count > 1 ? process->rank : UNMEASURED,
		   table_whole);
	table_cell(table, "pid", process->pid, table_whole);
	table_cell(table, "cpu", process->cpu_s, units_seconds);
	table_cell(table, "waited", notable_wait(process), units_seconds);
	table_cell(table, "held up",
		   process->holdup_s > NOTABLE_REMAINDER * record->metrics[METRIC_WALL]
			   ? process->holdup_s
			   : UNMEASURED,
		   units_seconds);
	table_cell(table, "memory", process->peak_memory_bytes, units_bytes);
	table_cell(table, "read", process->read_bytes, units_bytes);
	table_cell(table, "wrote", process->written_bytes, units_bytes);
}

void processes_table(struct table *table, const struct record *record, size_t most)
{
	const struct costs *costs = &record->costs;

	for (size_t i = 0;
	     costs->process_count > 1 && i < costs->process_count && table->row_count < most; i++) {
		const struct process_cost *process = &costs->processes[i];
		if (process->cpu_s >= NOTABLE_REMAINDER * record->metrics[METRIC_CPU] ||
		    waits_total(&process->waits) >= NOTABLE_WAIT * record->metrics[METRIC_WALL])
			add_process(table, record, process);
	}
}
