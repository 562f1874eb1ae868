#include "config.h"

#include "record/record.h"

#include "base/buf.h"

#include <stdlib.h>
#include <strings.h>

const char *const oom_victim_names[OOM_VICTIMS] = {
	[OOM_COMMAND] = "command",
	[OOM_DESCENDANT] = "descendant",
};

const char *const limit_source_names[LIMIT_SOURCES] = { NULL, "slurm", "cgroup", "affinity" };

void record_init(struct record *record)
{
	*record = (struct record){
		.exit = { .code = -1 },
		.limits = { .memory_bytes = UNMEASURED,
			    .cpus = UNMEASURED,
			    .slurm_memory_bytes = UNMEASURED,
			    .slurm_cpus = UNMEASURED },
	};
	metrics_clear(record->metrics);
}

void record_free(struct record *record)
{
	for (size_t i = 0; i < record->note_count; i++) {
		free(record->notes[i].name);
		free(record->notes[i].text);
	}
	free(record->notes);
	free(record->counters);
	free(record->gpus);
	free(record->timeline.rows);
	costs_free(&record->costs);
	preload_data_free(&record->preload);
	ranks_free(&record->ranks);
	series_free(&record->series);
	free(record->budgets.list);
	free(record->own_command);
}

void record_observe(struct record *record, enum metric metric, double value)
{
	record->metrics[metric] =
		fold(metric_info[metric].over_time, record->metrics[metric], value);
}

void record_derive(struct record *record)
{
	double *metrics = record->metrics;

	metrics[METRIC_CPU] = metrics[METRIC_USER] + metrics[METRIC_SYS];
	if (metrics[METRIC_WALL] > 0)
		metrics[METRIC_CPU_PERCENT] = 100 * metrics[METRIC_CPU] / metrics[METRIC_WALL];
}

uint64_t record_whole(const struct record *record, enum metric metric, double scale)
{
	double value = record->metrics[metric] * scale + 0.5;
	return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)value : 0;
}

struct row record_totals(const struct record *record)
{
	struct row row;

	row_clear(&row);
	row.value[COLUMN_TIME] = record->metrics[METRIC_WALL];
	row_set_totals(&row, record->metrics);
	return row;
}

static struct note *find_note(const struct record *record, const char *name)
{
	for (size_t i = 0; i < record->note_count; i++)
		if (same(record->notes[i].name, name))
			return &record->notes[i];
	return NULL;
}

static struct note *new_note(struct record *record, const char *name)
{
	struct note *notes = array_grow(record->notes, record->note_count, sizeof(*notes));

	if (!notes)
		return NULL;
	record->notes = notes;
	notes[record->note_count].name = strdup(name);
	return notes[record->note_count].name ? &notes[record->note_count++] : NULL;
}

PRINTF_LIKE(5, 0)
static void add_note(struct record *record, const char *name, enum reason reason, bool warning,
		     const char *format, va_list args)
{
	struct note *note = find_note(record, name);
	struct buf text = { 0 };

	if (note)
		buf_printf(&text, "%s; ", note->text);
	buf_vprintf(&text, format, args);
	if (!note && !text.failed)
		note = new_note(record, name);
	if (!note || text.failed) {
		buf_free(&text);
		return;
	}
	free(note->text);
	note->text = text.data;
	note->reason = note->reason ? note->reason : reason;
	note->warning |= warning;
}

void record_note(struct record *record, const char *name, enum reason reason, const char *format,
		 ...)
{
	va_list args;

	va_start(args, format);
	add_note(record, name, reason, false, format, args);
	va_end(args);
}

void record_warn(struct record *record, const char *name, enum reason reason, const char *format,
		 ...)
{
	va_list args;

	va_start(args, format);
	add_note(record, name, reason, true, format, args);
	va_end(args);
}

void record_explain(struct record *record, unsigned needs, enum reason reason, const char *text)
{
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		const struct metric_info *info = &metric_info[metric];
		if (info->needs & needs && !measured(record->metrics[metric]) &&
		    !find_note(record, info->name))
			record_note(record, info->name, reason, "%s", text);
	}
}

const struct note *record_find_note(const struct record *record, const char *name)
{
	return find_note(record, name);
}

const struct counter *record_find_counter(const struct record *record, const char *name)
{
	for (size_t i = 0; i < record->counter_count; i++)
		if (strcasecmp(record->counters[i].name, name) == 0)
			return &record->counters[i];
	return NULL;
}
