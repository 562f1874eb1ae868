#include "config.h"

#include "record/json/read.h"

#include "base/words.h"
#include "record/json/arena.h"
#include "record/json/check.h"
#include "record/json/values.h"

#include <errno.h>
#include <stdlib.h>

/* Bounds what a damaged record can make the list of missing ranks cost. */
#define MOST_RANKS 50000000

static void add_bytes(struct buf *out, const char *hex)
{
	for (; hex[0] && hex[1]; hex += 2) {
		const char digits[] = { hex[0], hex[1], '\0' };
		char byte = (char)strtol(digits, NULL, 16);
		if (byte)
			buf_putc(out, byte);
	}
}

bool read_words(struct record *record, const json_t *list, size_t first,
		void (*add)(struct buf *out, const char *word))
{
	struct buf words = { 0 };

	for (size_t i = first; i < json_array_size(list); i++) {
		const char *word = json_string_value(json_array_get(list, i));
		add(&words, word ? word : "");
		buf_putc(&words, '\0');
	}
	record->command = record->own_command =
		words.failed ? NULL : words_split(buf_text(&words), words.len);
	buf_free(&words);
	return record->command != NULL;
}

static bool read_command(struct record *record, const json_t *top)
{
	const json_t *hex = json_object_get(top, "command_hex");

	return json_is_array(hex)
		       ? read_words(record, hex, 0, add_bytes)
		       : read_words(record, json_object_get(top, "command"), 0, buf_puts);
}

static struct exit_info read_exit_info(const json_t *owner)
{
	const json_t *exit = json_object_get(owner, "exit");
	int victim = place_of(member_text(exit, "oom_victim"), oom_victim_names, OOM_VICTIMS);

	return (struct exit_info){
		.status = member_int(exit, "status", 0),
		.code = member_int(exit, "code", -1),
		.signal = member_int(exit, "signal", 0),
		.core_dumped = member_flag(exit, "core_dumped"),
		.timed_out = member_flag(exit, "timed_out"),
		.timeout_s = member_amount(exit, "timeout_s"),
		.oom_victim = victim >= 0 ? victim : OOM_NOBODY,
		.exec_error = member_int(exit, "exec_errno", 0),
		.still_running = member_flag(exit, "still_running"),
	};
}

static void read_metrics(double *metrics, const json_t *owner)
{
	const json_t *object = json_object_get(owner, "metrics");

	for (int id = 0; id < METRIC_COUNT; id++)
		metrics[id] = within_reason(member_number(object, metric_info[id].name),
					    most_of_metric(id));
}

static enum limit_source read_source(const json_t *limits, const char *key)
{
	return MAX(place_of(member_text(limits, key), limit_source_names, LIMIT_SOURCES), 0);
}

static struct limits read_limits(const json_t *limits)
{
	return (struct limits){
		.memory_bytes = member_number(limits, "memory_bytes"),
		.cpus = member_number(limits, "cpus"),
		.memory_source = read_source(limits, "memory_source"),
		.cpus_source = read_source(limits, "cpus_source"),
		.slurm_memory_bytes = member_number(limits, "slurm_memory_bytes"),
		.slurm_cpus = member_number(limits, "slurm_cpus"),
	};
}

static bool read_counters(struct record *record, const json_t *top)
{
	json_t *counters = json_object_get(top, "counters"), *ordered = json_object(), *item;
	const char *name;
	size_t i;

	json_array_foreach(json_object_get(top, "events"), i, item)
		if ((name = json_string_value(item)) && json_object_get(counters, name))
			json_object_set(ordered, name, json_object_get(counters, name));
	if (json_is_object(counters) && json_object_update_missing(ordered, counters) < 0)
		return false;
	json_object_foreach(ordered, name, item) {
		struct counter *counter = NEW_ELEMENT(record->counters, record->counter_count);
		if (!counter)
			return false;
		record->counter_count++;
		snprintf(counter->name, sizeof(counter->name), "%s", text_bytes(name));
		counter->value = member_count(item, "value");
		counter->coverage = member_amount(item, "coverage");
		counter->user_only = member_flag(item, "user_only");
	}
	return true;
}

/* Warnings go by the order of their list, since tools that sort members leave lists alone. */
static void read_notes(struct record *record, const json_t *top)
{
	const json_t *warnings = json_object_get(top, "warnings"), *text, *item;
	json_t *notes = json_object_get(top, "notes"), *warned = json_object();
	const char *name;
	size_t i;

	json_array_foreach(warnings, i, item)
		if (json_is_string(item) &&
		    json_is_string(json_object_get(notes, json_string_value(item))))
			json_object_set_new(warned, json_string_value(item), json_true());
	void *turn = json_object_iter(warned);
	json_object_foreach(notes, name, text) {
		bool is_warning = turn && json_object_get(warned, name);
		const char *due = is_warning ? json_object_iter_key(turn) : name;
		if (json_is_string(text))
			(is_warning ? record_warn
				    : record_note)(record, text_bytes(due), REASON_NONE, "%s",
						   text_bytes(member_text(notes, due)));
		if (is_warning)
			turn = json_object_iter_next(warned, turn);
	}
}

static bool read_gpu(struct record *record, const json_t *item)
{
	struct gpu *gpu = NEW_ELEMENT(record->gpus, record->gpu_count);

	if (!gpu)
		return false;
	record->gpu_count++;
	COPY_MEMBER(gpu->vendor, item, "vendor");
	COPY_MEMBER(gpu->name, item, "name");
	COPY_MEMBER(gpu->pci, item, "pci");
	COPY_MEMBER(gpu->host, item, "host");
	for (int figure = 0; figure < FIGURE_COUNT; figure++)
		gpu->figure[figure] = member_number(item, gpu_figure_info[figure].name);
	return true;
}

static bool read_process(struct record *record, const json_t *item)
{
	struct process_cost *process =
		NEW_ELEMENT(record->costs.processes, record->costs.process_count);

	if (!process)
		return false;
	record->costs.process_count++;
	process->rank = member_int(item, "rank", 0);
	process->pid = member_int(item, "pid", 0);
	process->parent = member_int(item, "parent", 0);
	COPY_MEMBER(process->name, item, "name");
	process->cpu_s = member_amount(item, "cpu_s");
	process->peak_memory_bytes = member_number(item, "peak_memory_bytes");
	process->start_s = MIN(member_amount(item, "start_s"), LONGEST_RUN_S);
	process->end_s = MIN(member_amount(item, "end_s"), LONGEST_RUN_S);
	return true;
}

static bool read_program(struct record *record, const json_t *item)
{
	struct program_cost *program =
		NEW_ELEMENT(record->costs.programs, record->costs.program_count);

	if (!program)
		return false;
	record->costs.program_count++;
	COPY_MEMBER(program->name, item, "name");
	program->processes = member_int(item, "processes", 0);
	program->cpu_s = member_amount(item, "cpu_s");
	program->peak_memory_bytes = member_number(item, "peak_memory_bytes");
	return true;
}

bool keep_row(struct timeline *timeline, const struct row *row)
{
	double time = within_reason(row->value[COLUMN_TIME], LONGEST_RUN_S);
	double earliest =
		timeline->count ? timeline->rows[timeline->count - 1].value[COLUMN_TIME] : 0;

	if (!(time >= earliest))
		return true;
	struct row *kept = NEW_ELEMENT(timeline->rows, timeline->count);
	if (!kept)
		return false;
	*kept = *row;
	timeline->count++;
	timeline->limit = MAX(timeline->count, TIMELINE_ROWS);
	return true;
}

static bool read_row(struct record *record, const json_t *item)
{
	struct row row;

	for (int id = 0; id < COLUMN_COUNT; id++)
		row.value[id] = member_number(item, column_info[id].name);
	return keep_row(&record->timeline, &row);
}

static char *copy_if_any(const char *text)
{
	return *text ? strdup(text) : NULL;
}

static bool read_rank(struct record *record, const json_t *item)
{
	const json_t *binding = json_object_get(item, "binding"),
		     *counters = json_object_get(item, "counters");
	int number = member_int(item, "rank", MOST_RANKS);

	if (number >= MOST_RANKS)
		return true;
	struct rank *rank = NEW_ELEMENT(record->ranks.list, record->ranks.count);
	if (!rank)
		return false;
	record->ranks.count++;
	record->ranks.size = MAX(record->ranks.size, number + 1);
	rank->rank = number;
	rank->pid = member_int(item, "pid", 0);
	COPY_MEMBER(rank->host, item, "host");
	rank->exit = read_exit_info(item);
	read_metrics(rank->metrics, item);
	rank->mpi_s = member_number(item, "mpi_s");
	rank->cpus = copy_if_any(member_text(binding, "cpus"));
	rank->cores = copy_if_any(member_text(binding, "cores"));
	rank->counts = calloc(record->counter_count + 1, sizeof(*rank->counts));
	for (size_t i = 0; rank->counts && i < record->counter_count; i++)
		rank->counts[i] =
			member_count(member_named(counters, record->counters[i].name), "value");
	return true;
}

static bool read_lists(struct record *record, const json_t *top)
{
	static const struct {
		const char *key;
		bool (*read)(struct record *record, const json_t *item);
	} lists[] = {
		{ "gpus", read_gpu },         { "processes", read_process },
		{ "programs", read_program }, { "timeline", read_row },
		{ "ranks", read_rank },
	};
	const json_t *item;
	size_t i;

	for (size_t list = 0; list < COUNT_OF(lists); list++)
		json_array_foreach(json_object_get(top, lists[list].key), i, item)
			if (!lists[list].read(record, item))
				return false;
	return true;
}

int read_top(struct record *record, const json_t *top, struct error *err)
{
	if (check_record(top, err) < 0)
		return -1;
	COPY_MEMBER(record->host, top, "host");
	record->pid = member_int(top, "pid", 0);
	record->started_ns = *member_text(top, "started") ? member_date(top, "started") : 0;
	record->exit = read_exit_info(top);
	record->limits = read_limits(json_object_get(top, "limits"));
	record->ranks.size = MIN(member_int(top, "size", 0), MOST_RANKS);
	read_metrics(record->metrics, top);
	read_notes(record, top);
	if (!read_command(record, top) || !read_counters(record, top) || !read_lists(record, top) ||
	    !read_preload(record, top) || !read_series(record, top))
		return error_set(err, ENOMEM, "cannot hold the record");
	return 0;
}

int read_record(struct record *record, const char *text, size_t len, struct error *err)
{
	json_error_t failure;

	arena_begin();
	const json_t *top = read_json(text, len, &failure);
	int result = top ? read_top(record, top, err)
			 : error_set(err, 0, "line %d: %s", failure.line, failure.text);
	arena_end();
	return result;
}
