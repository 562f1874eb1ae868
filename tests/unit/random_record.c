#include "config.h"

#include "random_record.h"

#include "base/clock.h"
#include "base/words.h"
#include "record/merge/merge.h"
#include "record/profile_sum.h"
#include "unit.h"

#include <stdio.h>

/* A zeroed element at the end of a list. */
#define NEW(list, count) \
	(((list) = present(array_grow(list, count, sizeof(*(list))))), &(list)[(count)++])
#define NAME(to) random_name(to, sizeof(to), -1)

static uint64_t generator;

static void *present(void *memory)
{
	if (!memory)
		abort();
	return memory;
}

static int below(int end)
{
	return (int)(seeded_random(&generator) % (uint32_t)end);
}

static bool toss(void)
{
	return below(2);
}

/* Of any size up to `most`, and often zero. */
static double amount(double most)
{
	for (int steps = below(9); steps > 0; steps--)
		most /= 10;
	return below(8) ? most * below(1 << 30) / (1 << 30) : 0;
}

static double whole(double most)
{
	return (double)(uint64_t)amount(most);
}

static double maybe(double value)
{
	return below(5) ? value : UNMEASURED;
}

static double figure(enum unit unit)
{
	return maybe(amount(unit_decimals(unit) == 0 ? 1e14 : 1e6));
}

/* As the kernel cuts a name, this may end within a character. A `number` makes it unique. */
static void random_name(char *to, size_t size, int number)
{
	static const char *const pieces[] = {
		"a",    "Z9",   " ",     "\"",       "\\",           "'",
		"\n",   "\t",   "\x7f",  "\033[31m", "</script>",    "%s",
		"\xff", "\xc3", "\x80",  "\xc3\xa9", "\xe2\x80\xa8", "\xf0\x9f\x98\x80",
		"=1+1", "/",    "\\x41", "\xc2\x9b", "\xed\xa0\x80", "\xef\xbb\xbf",
	};
	struct buf text = { 0 };

	if (number >= 0)
		buf_printf(&text, "%d.", number);
	for (int count = below(10); count > 0; count--)
		buf_puts(&text, pieces[below(COUNT_OF(pieces))]);
	snprintf(to, size, "%s", buf_text(&text));
	buf_free(&text);
}

static char *new_name(int number)
{
	char name[64];

	random_name(name, sizeof(name), number);
	return present(strdup(name));
}

static void add_command(struct record *record)
{
	struct buf words = { 0 };
	char word[64];

	for (int count = 1 + below(4); count > 0; count--) {
		NAME(word);
		/* This is also how a stray byte is written. */
		buf_printf(&words, "%s%s", word, below(4) ? "" : "\\xff");
		buf_putc(&words, '\0');
	}
	record->command = record->own_command = present(words_split(words.data, words.len));
	buf_free(&words);
}

static struct exit_info random_exit_info(void)
{
	struct exit_info exit_info = { .code = below(3) ? 0 : below(256) };

	exit_info.status = exit_info.code;
	if (below(3))
		return exit_info;
	exit_info.signal = below(32);
	exit_info.code = exit_info.signal ? -1 : below(3) - 1;
	exit_info.status = below(256);
	exit_info.core_dumped = toss();
	exit_info.timed_out = toss();
	exit_info.timeout_s = exit_info.timed_out ? below(1000000) / 1000.0 : 0;
	exit_info.oom_victim = below(OOM_VICTIMS);
	exit_info.exec_error = below(4) ? 0 : below(40);
	exit_info.still_running = !below(4);
	return exit_info;
}

static void fill_metrics(double *metrics)
{
	for (int id = 0; id < METRIC_COUNT; id++)
		metrics[id] = figure(metric_info[id].unit);
	metrics[METRIC_WALL] = 1e-3 + amount(1e5);
	metrics[METRIC_CPU] = metrics[METRIC_USER] + metrics[METRIC_SYS];
}

static struct limits random_limits(void)
{
	struct limits limits = { .memory_bytes = maybe(whole(1e12)) };

	limits.cpus = maybe(amount(1e3));
	limits.memory_source = below(LIMIT_SOURCES);
	limits.cpus_source = below(LIMIT_SOURCES);
	limits.slurm_memory_bytes = maybe(whole(1e12));
	limits.slurm_cpus = maybe(below(256));
	limits.time_s = maybe(whole(1e6));
	limits.time_left_s = maybe(whole(1e3));
	return limits;
}

static char *maybe_name(void)
{
	return toss() ? new_name(below(100)) : NULL;
}

static void add_job_and_context(struct record *run)
{
	for (int i = below(4); i > 0; i--) {
		char key[TAG_KEY_SIZE], *value = maybe_name();
		random_name(key, sizeof(key), i);
		present(tags_set(&run->tags, key, value ? value : "") ? run : NULL);
		free(value);
	}
	run->context =
		(struct context){ maybe_name(), maybe_name(), maybe(amount(100)), maybe_name() };
	if (toss())
		return;
	run->job = (struct batch_job){
		1 + below(SCHEDULERS - 1), maybe_name(), maybe_name(), maybe_name(), maybe_name(),
		maybe(below(1000))
	};
	run->request = (struct request){
		maybe(whole(1e12)), maybe(below(256)), maybe(below(8)), maybe(below(3)),
		maybe(below(3)),    maybe(below(99)),  toss()
	};
}

/* From 1e18 on, the JSON has 15 digits only. */
static struct count random_count(void)
{
	return below(5) ? (struct count){ amount(1e18), below(100001) / 1e5 }
			: (struct count){ UNMEASURED, 0 };
}

static struct count *random_counts(const struct record *record)
{
	struct count *counts = present(calloc(record->counter_count + 1, sizeof(*counts)));

	for (size_t i = 0; i < record->counter_count; i++)
		counts[i] = random_count();
	return counts;
}

static void add_counters(struct record *record)
{
	for (int i = below(4); i > 0; i--) {
		struct counter *counter = NEW(record->counters, record->counter_count);
		struct count count = random_count();
		random_name(counter->name, sizeof(counter->name), i);
		counter->value = below(10) ? count.value : -count.value;
		counter->coverage = count.coverage;
		counter->user_only = measured(count.value) && toss();
	}
}

static void add_gpus(struct record *record)
{
	for (int i = below(3); i > 0; i--) {
		struct gpu *gpu = NEW(record->gpus, record->gpu_count);
		NAME(gpu->vendor);
		NAME(gpu->name);
		NAME(gpu->pci);
		if (record->ranks.count > 0)
			memcpy(gpu->host, record->ranks.list->host, sizeof(gpu->host));
		for (int id = 0; id < FIGURE_COUNT; id++)
			gpu->figure[id] = figure(gpu_figure_info[id].unit);
	}
}

static void add_timeline(struct timeline *timeline)
{
	double time = 0;

	for (int i = below(4); i > 0; i--) {
		struct row *row = NEW(timeline->rows, timeline->count);
		for (int id = 0; id < COLUMN_COUNT; id++)
			row->value[id] = column_info[id].flags & IS_AMOUNT
						 ? amount(1e3)
						 : figure(column_info[id].unit);
		row->value[COLUMN_TIME] = time += amount(1e3);
	}
}

static int some_rank(const struct record *record)
{
	return record->ranks.size > 0 ? below(record->ranks.size) : 0;
}

static void add_costs(struct record *record)
{
	struct costs *costs = &record->costs;

	for (int i = below(4); i > 0; i--) {
		struct process_cost *process = NEW(costs->processes, costs->process_count);
		NAME(process->name);
		process->rank = some_rank(record);
		process->pid = below(1 << 22);
		process->parent = below(1 << 22);
		process->cpu_s = amount(1e6);
		process->peak_memory_bytes = maybe(whole(1e12));
		process->start_s = amount(1e5);
		process->end_s = process->start_s + amount(1e5);
	}
	for (int i = below(4); i > 0; i--) {
		struct program_cost *program = NEW(costs->programs, costs->program_count);
		NAME(program->name);
		program->processes = below(100000);
		program->cpu_s = amount(1e6);
		program->peak_memory_bytes = maybe(whole(1e12));
	}
}

/* A kind of heap that the job as a whole did not use is null in its regions too. */
static struct heap_use random_heap(bool is_used)
{
	struct heap_use use = { 0, 0, UNMEASURED };

	if (!is_used)
		return use;
	use.allocations = 1 + whole(1e9);
	use.allocated_bytes = whole(1e14);
	use.peak_bytes = maybe(whole(1e12));
	return use;
}

static void *add_node(struct call_tree *tree, uint32_t parent, struct frame frame)
{
	uint32_t id = call_tree_add(tree, parent, &frame);

	free(frame.name);
	free(frame.file);
	return present(id ? call_tree_node(tree, id) : NULL);
}

static void add_region(struct record *record)
{
	struct preload_data *preload = &record->preload;
	struct frame frame = { .name = new_name(-1) };
	uint32_t parent = preload->regions.count;

	frame.kind = below(FRAME_REGION_KINDS);
	frame.file = below(4) ? NULL : new_name(1);
	frame.line = frame.file ? below(1000) : 0;
	while (parent && toss())
		parent = ((struct call_node *)call_tree_node(&preload->regions, parent))->parent;
	struct region *region = add_node(&preload->regions, parent, frame);
	region->calls = whole(1e12);
	region->wall_s = amount(1e5);
	region->cpu_s = amount(1e5);
	region->barrier_wait_s = preload_has(preload, MODULE_OPENMP) ? amount(1e5) : 0;
	region->kernel_s = preload_has(preload, MODULE_KERNELS) ? amount(1e5) : 0;
	region->ranks = some_rank(record);
	region->longest_wall_s = record->ranks.size > 0 ? amount(1e5) : 0;
	region->gpu_energy_j = maybe(amount(1e6));
	region->gpu_mean_power_w = maybe(amount(1e3));
	region->gpu_peak_memory_bytes = maybe(whole(1e11));
	region->counters = random_counts(record);
	region->heap = random_heap(preload->heap.allocations > 0);
	region->device_heap = random_heap(preload->device_heap.allocations > 0);
	for (int i = 0; i < COMPONENTS_MOST; i++)
		region->components[i] = preload->components[i].name[0]
						? maybe((below(2000001) - 1e6) / 64)
						: UNMEASURED;
}

static void add_calls(struct preload_data *preload, enum module module, enum frame_kind kind)
{
	for (int i = preload_has(preload, module) ? below(3) : 0; i > 0; i--) {
		struct library_call *call = add_node(
			&preload->calls, 0, (struct frame){ .name = new_name(i), .kind = kind });
		call->calls = whole(1e9);
		call->wall_s = amount(1e5);
		call->bytes = maybe(whole(1e14));
	}
}

static void add_device_uses(struct record *record, struct device_uses *uses, bool are_copies)
{
	for (int i = below(4); i > 0; i--) {
		struct device_use *use = NEW(uses->list, uses->count);
		use->name = new_name(i);
		use->count = whole(1e9);
		use->bytes = are_copies ? whole(1e14) : 0;
		use->device_s = maybe(amount(1e5));
		use->min_s = maybe(amount(1));
		use->max_s = maybe(amount(1e3));
		use->untimed = whole(1e3);
		NAME(use->runtime);
		use->device = below(9) - 1;
		use->device_name = toss() ? new_name(1) : NULL;
		use->region = toss() ? new_name(1) : NULL;
		use->ranks = some_rank(record);
		use->longest_device_s = record->ranks.size > 0 ? amount(1e5) : UNMEASURED;
	}
}

static void add_device_work(struct record *record)
{
	struct device_work *work = &record->preload.device_work;

	add_device_uses(record, &work->kernels, false);
	add_device_uses(record, &work->copies, true);
	work->dropped = whole(1e6);
	for (int i = below(4); i > 0; i--) {
		struct device_span *span = NEW(work->spans, work->span_count);
		span->kernel = below(4) - 1;
		span->copy = span->kernel < 0 ? below(3) : -1;
		span->rank = some_rank(record);
		span->start_s = amount(1e5);
		span->end_s = amount(1e5);
	}
}

static void add_preload(struct record *record)
{
	struct preload_data *preload = &record->preload;

	preload->asked = toss();
	preload->loaded = preload->asked && toss();
	preload->modules = preload->asked ? below(1 << MODULE_COUNT) : 0;
	preload->heap = random_heap(preload_has(preload, MODULE_HEAP) && toss());
	preload->device_heap = random_heap(preload_has(preload, MODULE_HEAP) && toss());
	if (!preload->asked)
		return;
	for (int i = below(COMPONENTS_MOST + 1) - 1; i >= 0; i--) {
		random_name(preload->components[i].name, COMPONENT_LABEL_SIZE, i);
		NAME(preload->components[i].unit);
	}
	for (int i = below(5); i > 0; i--)
		add_region(record);
	for (int i = preload_has(preload, MODULE_THREADS) ? below(4) : 0; i > 0; i--) {
		struct thread_use *thread = NEW(preload->threads, preload->thread_count);
		NAME(thread->name);
		thread->rank = some_rank(record);
		thread->pid = below(1 << 22);
		thread->tid = below(1 << 22);
		thread->cpu_s = amount(1e6);
		thread->counters = random_counts(record);
	}
	add_calls(preload, MODULE_NCCL, FRAME_NCCL);
	add_calls(preload, MODULE_MPI, FRAME_MPI);
	if (preload_has(preload, MODULE_KERNELS))
		add_device_work(record);
}

static struct frame random_frame(int number, bool is_program)
{
	if (is_program)
		return (struct frame){ .name = new_name(number), .kind = FRAME_PROGRAM };
	struct frame frame = { .name = new_name(number) };
	frame.module = toss() ? new_name(0) : NULL;
	frame.file = toss() ? new_name(0) : NULL;
	frame.line = below(3);
	frame.kind = FRAME_NATIVE_CODE + below(FRAME_ALL_KINDS - FRAME_NATIVE_CODE);
	return frame;
}

/* Each node is added below the last one or one above that, which is the order of the JSON. */
static void add_profile(struct record *record)
{
	struct profile *profile = &record->profile;
	struct frame frames[6];
	uint32_t id = 0;

	if (!(profile->method = below(PROFILE_METHODS)))
		return;
	profile->rate_hz = 1 + below(1000);
	profile->samples = whole(1e9);
	profile->whole_stacks_percent = maybe(amount(100));
	for (size_t i = 0; i < COUNT_OF(frames); i++)
		frames[i] = random_frame((int)i, i < 2);
	for (int left = below(30); left > 0; left--) {
		while (id && !below(3))
			id = profile_node(&profile->tree, id)->node.parent;
		const struct frame *frame = &frames[id ? 2 + below(4) : below(6)];
		double cpu_s = profile_round(amount(1e5)), wait_s = profile_round(amount(1e5));
		if (!call_tree_find(&profile->tree, id, frame))
			id = profile_add(&profile->tree, id, frame, cpu_s, wait_s);
	}
	for (size_t i = 0; i < COUNT_OF(frames); i++)
		fields_free(&frame_schema, &frames[i]);
	if (record->ranks.size > 0)
		profile_become_rank(profile, below(record->ranks.size));
}

/* Some are missing, but never the first. */
static void add_ranks(struct record *record)
{
	struct ranks *ranks = &record->ranks;

	for (int number = 0; number < ranks->size; number += 1 + !below(4)) {
		struct rank *rank = NEW(ranks->list, ranks->count);
		rank->rank = number;
		rank->pid = below(1 << 22);
		if (number == 0 || toss())
			NAME(rank->host);
		else
			memcpy(rank->host, ranks->list->host, sizeof(rank->host));
		rank->exit = random_exit_info();
		fill_metrics(rank->metrics);
		rank->node_limit_bytes = maybe(1 + whole(1e12));
		rank->node_cpus = maybe(1 + below(256));
		rank->mpi_s = maybe(amount(1e5));
		rank->kernel_s =
			preload_has(&record->preload, MODULE_KERNELS) ? amount(1e5) : UNMEASURED;
		rank->counters =
			present(calloc(record->counter_count + 1, sizeof(*rank->counters)));
		for (size_t i = 0; i < record->counter_count; i++)
			rank->counters[i].value = random_count().value;
		rank->binding.cpus = toss() ? present(strdup("0-3,8")) : NULL;
		rank->binding.cores = toss() ? present(strdup("1")) : NULL;
	}
}

static void add_notes(struct record *record)
{
	char name[32], text[64];

	for (int i = below(6); i > 0; i--) {
		random_name(name, sizeof(name), i);
		NAME(text);
		enum reason reason = below(REASONS);
		record_add_note(record, toss(), name, reason, "%s", toss() ? text : "alike");
	}
}

static void random_run(struct record *run, int size)
{
	record_init(run);
	add_command(run);
	NAME(run->host);
	run->pid = below(1 << 22);
	run->started_ns = below(INT32_MAX) * SECOND;
	run->started_ns += below(1000) * MILLISECOND;
	run->exit = random_exit_info();
	fill_metrics(run->metrics);
	run->limits = random_limits();
	add_job_and_context(run);
	run->ranks.size = size;
	add_counters(run);
	add_ranks(run);
	add_gpus(run);
	add_timeline(&run->timeline);
	add_costs(run);
	add_preload(run);
	add_profile(run);
	add_notes(run);
}

static void add_series(struct series *series, int size)
{
	for (int i = 1 + below(3); i > 0; i--)
		random_run(NEW(series->runs, series->count), size);
	series->counted = series->count - toss();
	series->typical = below((int)series->count);
	series->planned = (int)series->count + below(3);
	series->warmups = below(3);
	series->stopped_by = toss() ? below(32) : 0;
}

static void add_budgets(struct budgets *budgets)
{
	for (int i = below(3); i > 0; i--) {
		struct budget *budget = NEW(budgets->list, budgets->count);
		NAME(budget->name);
		budget->most = below(1000000) / 1000.0;
		budget->value = maybe(whole(1e12));
		budget->upper = maybe(whole(1e12));
	}
}

void random_record(struct record *record, uint64_t seed)
{
	generator = seed;
	int size = toss() ? 0 : 1 + below(5);

	random_run(record, size);
	if (!below(4))
		add_series(&record->series, size);
	add_budgets(&record->budgets);
	merge_reopen(record);
}
