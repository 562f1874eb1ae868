#include "config.h"

#include "record/costs.h"

#include "base/quote.h"
#include "base/shorten.h"

#include <stdlib.h>

static int costlier_first(double cpu_a, double memory_a, double cpu_b, double memory_b)
{
	if (cpu_a != cpu_b)
		return cpu_a > cpu_b ? -1 : 1;
	return (memory_a < memory_b) - (memory_a > memory_b);
}

static int compare_processes(const void *left, const void *right)
{
	const struct process_cost *a = left, *b = right;
	return costlier_first(a->cpu_s, a->peak_memory_bytes, b->cpu_s, b->peak_memory_bytes);
}

static int compare_programs(const void *left, const void *right)
{
	const struct program_cost *a = left, *b = right;
	return costlier_first(a->cpu_s, a->peak_memory_bytes, b->cpu_s, b->peak_memory_bytes);
}

/* Defines a function that removes the cheapest of `count` entries, sparing the largest. */
#define DEFINE_DROP(function, type, compare, schema)                                \
	static void function(struct type *list, size_t count)                       \
	{                                                                           \
		size_t largest = 0;                                                 \
		for (size_t i = 1; i < count; i++)                                  \
			if (list[i].peak_memory_bytes >                             \
			    fold(FOLD_MAX, 0, list[largest].peak_memory_bytes))     \
				largest = i;                                        \
		size_t cheapest = largest == 0;                                     \
		for (size_t i = 0; i < count; i++)                                  \
			if (i != largest && compare(&list[i], &list[cheapest]) > 0) \
				cheapest = i;                                       \
		fields_free(schema, &list[cheapest]);                               \
		list[cheapest] = list[count - 1];                                   \
	}

DEFINE_DROP(drop_process, process_cost, compare_processes, &process_schema)
DEFINE_DROP(drop_program, program_cost, compare_programs, &program_schema)

static void add_process(struct costs *costs, struct process_cost process)
{
	if (!APPEND(costs->processes, costs->process_count, process))
		fields_free(&process_schema, &process);
	else if (costs->process_count > COSTS_MOST_PROCESSES)
		drop_process(costs->processes, costs->process_count--);
}

static void add_to_program(struct costs *costs, struct program_cost more)
{
	size_t i = 0;

	while (i < costs->program_count && !same(costs->programs[i].name, more.name))
		i++;
	if (i < costs->program_count)
		fields_merge(&program_schema, &costs->programs[i], &more,
			     (struct merge_scope){ 0 });
	else if (!APPEND(costs->programs, costs->program_count, more))
		return;
	if (costs->program_count > COSTS_MOST_PROGRAMS)
		drop_program(costs->programs, costs->program_count--);
}

void costs_add(struct costs *costs, const struct process_cost *process)
{
	struct program_cost program = { .processes = 1,
					.cpu_s = process->cpu_s,
					.peak_memory_bytes = process->peak_memory_bytes };

	memcpy(program.name, process->name, sizeof(program.name));
	add_process(costs, *process);
	add_to_program(costs, program);
}

void costs_merge(struct costs *costs, struct costs *more)
{
	/* Those of programs cannot be added up. */
	for (size_t i = 0; i < more->program_count; i++)
		history_free(&more->programs[i].history);
	for (size_t i = 0; i < more->process_count; i++)
		add_process(costs, more->processes[i]);
	more->process_count = 0;
	for (size_t i = 0; i < more->program_count; i++)
		add_to_program(costs, more->programs[i]);
}

void costs_drop_histories(struct costs *costs)
{
	for (size_t i = 0; i < costs->process_count; i++)
		history_free(&costs->processes[i].history);
}

void process_cost_describe(struct buf *out, const struct process_cost *process, size_t most)
{
	struct buf word = { 0 }, line = { 0 };
	const char *rest = process->command;

	/* A process may have renamed itself. */
	if (process->command && !strstr(process->command, process->name)) {
		quote_shell(&line, process->name);
		buf_puts(&line, ": ");
	}
	for (bool is_first = true; field_next_word(&word, &rest); is_first = false) {
		buf_puts(&line, is_first ? "" : " ");
		bool is_path = is_first && !strchr(buf_text(&word), ' ');
		quote_shell(&line, is_path ? base_name(buf_text(&word)) : buf_text(&word));
	}
	if (!process->command)
		quote_shell(&line, process->name);
	shorten(out, buf_text(&line), most);
	buf_free(&line);
	buf_free(&word);
}

void costs_sort(struct costs *costs)
{
	if (costs->processes)
		qsort(costs->processes, costs->process_count, sizeof(*costs->processes),
		      compare_processes);
	if (costs->programs)
		qsort(costs->programs, costs->program_count, sizeof(*costs->programs),
		      compare_programs);
}
