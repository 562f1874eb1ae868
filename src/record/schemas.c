/* The rows of every schema. field.h says what they mean. */
#include "config.h"

#include "record/record.h"

/* A record takes more memory than its text, and some lists are searched for each element. */
#define MOST_NAMES 2000
#define MOST_ELEMENTS 2000000

/* clang-format off */
#define SIZE_OF(member) sizeof(__typeof__(((OWNER *)0)->member))
/* A 64-bit integer does not compile: such a figure is a double, which can be unmeasured. */
#define TYPE_OF(member) _Generic(&((OWNER *)0)->member,		\
	double *: FIELD_NUMBER,					\
	int *: FIELD_INT,					\
	bool *: FIELD_FLAG,					\
	unsigned *: FIELD_CHOICE,				\
	char (*)[SIZE_OF(member)]: FIELD_NAME,			\
	char **: FIELD_TEXT,					\
	struct count **: FIELD_COUNTS,				\
	double (*)[COMPONENTS_MOST]: FIELD_COMPONENTS,		\
	struct call_tree *: FIELD_TREE,				\
	int64_t *: (void)0, uint64_t *: (void)0,		\
	default: FIELD_OBJECT)

/* Each makes a row for the struct that OWNER names at the time. */
#define NAMED(key, member, ...) \
	{ key, .type = TYPE_OF(member), .offset = offsetof(OWNER, member), \
	  .size = SIZE_OF(member), __VA_ARGS__ }
#define MEMBER(member, ...) NAMED(#member, member, __VA_ARGS__)
#define LIST(key, member, count, elements, ...) \
	{ key, .type = FIELD_LIST, .offset = offsetof(OWNER, member), \
	  .count_offset = offsetof(OWNER, count), .schema = &(elements), __VA_ARGS__ }
#define ELEMENT(key, array, index, ...) \
	{ key, .type = FIELD_NUMBER, .offset = (array) + (index) * sizeof(double), __VA_ARGS__ },
#define SPECIAL(key, ...) { key, .type = FIELD_NONE, __VA_ARGS__ }

#undef FIELD
#undef DERIVED
#undef TABLE_COLUMN
#undef HISTORY
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a member */
#define HISTORY(member) LIST(#member, member.points, member.count, point_schema, .flags = IS_SPARSE),
#define FIELD(type, member, ...) MEMBER(member, __VA_ARGS__),
#define DERIVED(name, ...) { #name, .type = FIELD_NONE, __VA_ARGS__ },
#define TABLE_COLUMN(member, ...) NAMED(NULL, member, __VA_ARGS__),

#define SCHEMA(fields) { sizeof(OWNER), fields, COUNT_OF(fields) }
#define SCHEMA_OF(...) SCHEMA(((const struct field[]){ __VA_ARGS__ }))
#define CHOICES(names, count) .choices = (names), .choice_count = (count)
/* With no allocation seen in the whole job, there may have been some that the module missed. */
#define HEAP(allocations) .schema = &heap_schema, .when = WITH_MODULE(HEAP), \
	  .null_unless = (allocations)

static double was_oom_killed(const void *info)
{
	return ((const struct exit_info *)info)->oom_victim != OOM_NOBODY;
}

static double timeout_if_reached(const void *item)
{
	const struct exit_info *info = item;
	return info->timed_out ? info->timeout_s : UNMEASURED;
}

static double mpi_percent(const void *rank)
{
	return rank_figure(rank, FIGURE_MPI_PERCENT);
}

static double compute_s(const void *rank)
{
	return rank_figure(rank, FIGURE_COMPUTE);
}

static double budget_value(const void *item)
{
	const struct budget *budget = item;
	return round_as_saved(budget->value, unit_decimals(budget_unit(budget)));
}

static double budget_met(const void *budget)
{
	return budget_is_met(budget);
}

static double budget_uncertain(const void *budget)
{
	return budget_is_uncertain(budget);
}

#define OWNER struct exit_info
static const struct field exit_fields[] = {
	MEMBER(status),
	MEMBER(code, .flags = IS_NULLABLE, .absent = -1),
	MEMBER(signal, .flags = IS_NULLABLE),
	MEMBER(core_dumped),
	DERIVED(oom_killed, .flags = IS_BOOLEAN, .derive = was_oom_killed)
	MEMBER(oom_victim, CHOICES(oom_victim_names, OOM_VICTIMS)),
	MEMBER(timed_out),
	MEMBER(timeout_s, .unit = UNIT_SECONDS, .flags = IS_AMOUNT, .derive = timeout_if_reached),
	NAMED("exec_errno", exec_error, .flags = IS_NULLABLE),
	MEMBER(still_running),
};
static const struct schema exit_schema = SCHEMA(exit_fields);
#undef OWNER

#define OWNER double[METRIC_COUNT]
static const struct field metrics_fields[] = {
#define METRIC(id, name, its_unit, needs, over_time, over_ranks, ...) \
	ELEMENT(name, 0, METRIC_##id, .unit = (its_unit), .fold = (over_ranks), \
	  .most = METRIC_##id == METRIC_WALL ? LONGEST_RUN_S : 0)
#include "record/metrics.def"
};
const struct schema metrics_schema = SCHEMA(metrics_fields);
#undef OWNER

#define OWNER struct row
const struct field column_info[] = {
#define COLUMN(id, name, its_unit, in_time, over_ranks) \
	ELEMENT(name, offsetof(OWNER, value), COLUMN_##id, .unit = (its_unit), \
	  .over_time = (in_time), .fold = (over_ranks), \
	  .flags = COLUMN_##id > COLUMN_CPU_WAIT ? IS_SPARSE | IS_AMOUNT : 0)
#include "record/columns.def"
};
const struct schema row_schema = SCHEMA(column_info);
#undef OWNER

#define POINT_TIME \
	MEMBER(time_s, .unit = UNIT_SECONDS, .decimals = 3, .flags = IS_AMOUNT, .most = LONGEST_RUN_S)
#define POINT_MEMORY MEMBER(memory_bytes, .unit = UNIT_BYTES, .flags = IS_AMOUNT)

#define OWNER struct history_point
static const struct schema gpu_point_schema = SCHEMA_OF(POINT_TIME, POINT_MEMORY);
#undef OWNER

#define OWNER struct gpu
static const struct field gpu_fields[] = {
	MEMBER(vendor),
	MEMBER(name),
	MEMBER(pci),
	MEMBER(host, .when = WITH_RANKS),
#define GPU_FIGURE(id, name, its_unit, over_ranks) \
	ELEMENT(name, offsetof(OWNER, figure), FIGURE_##id, .unit = (its_unit), \
	  .fold = (over_ranks))
#include "record/gpu.def"
	LIST("history", history.points, history.count, gpu_point_schema, .flags = IS_SPARSE),
};
static const struct schema gpu_schema = SCHEMA(gpu_fields);
const struct field *const gpu_figure_info = gpu_fields + COUNT_OF(gpu_fields) - 1 - FIGURE_COUNT;
#undef OWNER

#define OWNER struct counter
static const struct schema counter_schema = SCHEMA_OF(
	MEMBER(value),
	MEMBER(coverage, .decimals = COVERAGE_DECIMALS));
#undef OWNER

#define OWNER struct limits
static const struct schema limits_schema = SCHEMA_OF(
	MEMBER(memory_bytes, .unit = UNIT_BYTES),
	MEMBER(memory_source, CHOICES(limit_source_names, LIMIT_SOURCES)),
	MEMBER(cpus, .decimals = 3),
	MEMBER(cpus_source, CHOICES(limit_source_names, LIMIT_SOURCES)),
	MEMBER(slurm_memory_bytes, .unit = UNIT_BYTES),
	MEMBER(slurm_cpus),
	MEMBER(time_s, .unit = UNIT_SECONDS, .decimals = 1, .most = LONGEST_RUN_S),
	MEMBER(time_left_s, .unit = UNIT_SECONDS, .decimals = 1, .most = LONGEST_RUN_S));
#undef OWNER

#define OWNER struct batch_job
static const struct schema batch_job_schema = SCHEMA_OF(
	MEMBER(scheduler, CHOICES(limit_source_names, SCHEDULERS)),
	MEMBER(id),
	MEMBER(step),
	MEMBER(name),
	MEMBER(array_id),
	MEMBER(array_index));
#undef OWNER

#define OWNER struct request
static const struct schema request_schema = SCHEMA_OF(
	MEMBER(memory_bytes, .unit = UNIT_BYTES),
	MEMBER(cpus),
	MEMBER(cpus_per_task),
	MEMBER(nodes),
	MEMBER(tasks),
	MEMBER(array_tasks),
	MEMBER(torque));
#undef OWNER

#define OWNER struct tag
static const struct schema tag_schema = SCHEMA_OF(MEMBER(key), MEMBER(value));
#undef OWNER

#define OWNER struct context
static const struct schema context_schema = SCHEMA_OF(
	MEMBER(directory),
	MEMBER(cpu_model),
	MEMBER(load, .decimals = 2),
	MEMBER(omp_num_threads));
#undef OWNER

#define OWNER struct note
static const struct schema note_schema = SCHEMA_OF(MEMBER(name), MEMBER(text));
#undef OWNER

#define OWNER struct waits
static const struct field waits_fields[] = {
#define WAIT(id, name, ...) ELEMENT(name, 0, WAIT_##id, .unit = UNIT_SECONDS, .most = LONGEST_RUN_S)
#include "record/waits.def"
#undef WAIT
};
static const struct schema waits_schema = SCHEMA(waits_fields);
#undef OWNER

#define OWNER struct history_point
static const struct schema point_schema = SCHEMA_OF(
	POINT_TIME,
	MEMBER(cpu_s, .unit = UNIT_SECONDS, .decimals = 4, .flags = IS_AMOUNT),
	POINT_MEMORY);
#undef OWNER

#define OWNER struct process_cost
static const struct field process_fields[] = {
#include "record/fields/process.def"
};
const struct schema process_schema = SCHEMA(process_fields);
#undef OWNER

#define OWNER struct program_cost
static const struct field program_fields[] = {
#include "record/fields/program.def"
};
const struct schema program_schema = SCHEMA(program_fields);
#undef OWNER

#define OWNER struct heap_use
static const struct schema heap_schema = SCHEMA_OF(
	MEMBER(allocations, .flags = IS_AMOUNT, .fold = FOLD_SUM),
	MEMBER(allocated_bytes, .unit = UNIT_BYTES, .flags = IS_AMOUNT, .fold = FOLD_SUM),
	MEMBER(peak_bytes, .unit = UNIT_BYTES, .fold = FOLD_MAX));
#undef OWNER

#define OWNER struct frame
const struct schema frame_schema = SCHEMA_OF(MEMBER(name), MEMBER(module), MEMBER(file));
#undef OWNER

#define OWNER struct profile_node
const struct schema profile_node_schema = SCHEMA_OF(
	MEMBER(self_s, .unit = UNIT_SECONDS, .fold = FOLD_SUM),
	MEMBER(self_wait_s, .unit = UNIT_SECONDS, .fold = FOLD_SUM));
#undef OWNER

#define OWNER struct function_spread
const struct schema function_spread_schema = SCHEMA_OF(
	MEMBER(ranks, .fold = FOLD_SUM),
	MEMBER(min_self_s, .unit = UNIT_SECONDS, .fold = FOLD_MIN),
	MEMBER(max_self_s, .unit = UNIT_SECONDS, .fold = FOLD_MAX),
	MEMBER(max_self_rank),
	MEMBER(min_total_s, .unit = UNIT_SECONDS, .fold = FOLD_MIN),
	MEMBER(max_total_s, .unit = UNIT_SECONDS, .fold = FOLD_MAX),
	MEMBER(max_total_rank));
#undef OWNER

#define OWNER struct profile
const struct schema profile_schema = SCHEMA_OF(
	MEMBER(method, CHOICES(profile_method_names, PROFILE_METHODS)),
	MEMBER(rate_hz, .decimals = 3),
	MEMBER(samples, .flags = IS_AMOUNT),
	MEMBER(whole_stacks_percent, .unit = UNIT_PERCENT),
	MEMBER(ranks, .flags = IS_AMOUNT, .when = WITH_RANKS),
	MEMBER(tree, .schema = &profile_node_schema),
	MEMBER(spreads, .schema = &function_spread_schema));
#undef OWNER

#define OWNER struct region
static const struct field region_fields[] = {
#include "record/fields/region.def"
};
const struct schema region_schema = SCHEMA(region_fields);
#undef OWNER

#define OWNER struct refusal
static const struct schema refusal_schema = SCHEMA_OF(
	MEMBER(name),
	MEMBER(module),
	MEMBER(reason),
	MEMBER(counted));
#undef OWNER

#define OWNER struct patches
static const struct schema patches_schema = SCHEMA_OF(
	MEMBER(matched),
	MEMBER(timed),
	LIST("refused", refused, refused_count, refusal_schema));
#undef OWNER

#define OWNER struct visit
static const struct schema visit_schema = SCHEMA_OF(
	MEMBER(start_s, NANOSECONDS, .flags = IS_AMOUNT, .most = LONGEST_RUN_S),
	MEMBER(end_s, NANOSECONDS, .flags = IS_AMOUNT, .most = LONGEST_RUN_S));
#undef OWNER

#define OWNER struct region_spans
static const struct schema region_spans_schema = SCHEMA_OF(
	MEMBER(name),
	MEMBER(kind, CHOICES(frame_kind_names, FRAME_REGION_KINDS)),
	MEMBER(pid),
	MEMBER(tid),
	MEMBER(lane, .flags = IS_NULLABLE),
	MEMBER(rank, .when = WITH_RANKS),
	LIST("visits", visits, visit_count, visit_schema));
#undef OWNER

#define OWNER struct library_call
static const struct field library_call_fields[] = {
#include "record/fields/library_call.def"
};
const struct schema library_call_schema = SCHEMA(library_call_fields);
#undef OWNER

#define OWNER struct device_use
static const struct field kernel_fields[] = {
	MEMBER(name),
	NAMED("launches", count, .flags = IS_AMOUNT, .fold = FOLD_SUM),
#include "record/fields/device_use.def"
};
const struct schema kernel_schema = SCHEMA(kernel_fields);

static const struct field copy_fields[] = {
	NAMED("kind", name),
	MEMBER(count, .flags = IS_AMOUNT, .fold = FOLD_SUM),
	MEMBER(bytes, .unit = UNIT_BYTES, .flags = IS_AMOUNT, .fold = FOLD_SUM),
#include "record/fields/device_use.def" /* NOLINT(readability-duplicate-include) */
};
const struct schema copy_schema = SCHEMA(copy_fields);
#undef OWNER

#define OWNER struct device_span
static const struct schema device_span_schema = SCHEMA_OF(
	MEMBER(kernel, .flags = IS_NULLABLE, .absent = -1),
	MEMBER(copy, .flags = IS_NULLABLE, .absent = -1),
	MEMBER(rank, .when = WITH_RANKS),
	MEMBER(start_s, NANOSECONDS, .flags = IS_AMOUNT, .most = LONGEST_RUN_S),
	MEMBER(end_s, NANOSECONDS, .flags = IS_AMOUNT, .most = LONGEST_RUN_S));
#undef OWNER

#define OWNER struct thread_use
static const struct field thread_fields[] = {
#include "record/fields/thread.def"
};
const struct schema thread_schema = SCHEMA(thread_fields);
#undef OWNER

#define OWNER struct binding
static const struct schema binding_schema = SCHEMA_OF(MEMBER(cpus), MEMBER(cores));
#undef OWNER

#define OWNER struct node_memory
static const struct field node_memory_fields[] = {
#include "record/fields/node_memory.def"
};
const struct schema node_memory_schema = SCHEMA(node_memory_fields);
#undef OWNER

#define OWNER struct rank
static const struct field rank_fields[] = {
#include "record/fields/rank.def"
};
const struct schema rank_schema = SCHEMA(rank_fields);
#undef OWNER

#define OWNER struct node
static const struct schema node_schema = SCHEMA_OF(
	MEMBER(host),
	NAMED("ranks", rank_count),
	MEMBER(memory_limit_bytes, .unit = UNIT_BYTES, .flags = IS_SPARSE),
	MEMBER(cpus, .flags = IS_SPARSE),
	MEMBER(metrics, .schema = &metrics_schema));
#undef OWNER

#define OWNER struct budget
static const struct field budget_fields[] = {
	MEMBER(name),
	NAMED("max", most, .decimals = 6, .flags = IS_AMOUNT),
	MEMBER(value, .decimals = 6, .derive = budget_value),
	DERIVED(met, .flags = IS_BOOLEAN, .derive = budget_met)
	MEMBER(upper, .unit = UNIT_BYTES),
	DERIVED(uncertain, .flags = IS_BOOLEAN, .derive = budget_uncertain)
};
static const struct schema budget_schema = SCHEMA(budget_fields);
#undef OWNER

#define OWNER struct record
static const struct field record_fields[] = {
#define SECTION(storage, write, read, merge) storage,
#include "record/sections.def"
};
const struct schema record_schema = SCHEMA(record_fields);
/* clang-format on */
