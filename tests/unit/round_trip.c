/* Any record, written as JSON and read back, is the same record. */
#include "config.h"

#include "output/output.h"
#include "random_record.h"
#include "record/json/read.h"
#include "record/json/write.h"
#include "record/merge/merge.h"
#include "record/pack.h"
#include "unit.h"

#include <inttypes.h>

#define SEEDS 300

static uint64_t seed;

static void check(bool is_same, const char *member)
{
	if (!is_same)
		fail_msg("seed %" PRIu64 ": %s has changed", seed, member);
}

static bool same_numbers(const void *left, const void *right, size_t bytes)
{
	const double *a = left, *b = right;

	for (size_t i = 0; i < bytes / sizeof(double); i++)
		if (a[i] != b[i] && (measured(a[i]) || measured(b[i])))
			return false;
	return true;
}

/* Each compares a member of `a` and `b`. FIGURES takes one that is made of doubles alone. */
#define EQUAL(member) check(a->member == b->member, #member)
#define TEXT(member) check(same_or_none(a->member, b->member), #member)
#define FIGURES(member) check(same_numbers(&a->member, &b->member, sizeof(a->member)), #member)
#define COUNTS(member) \
	check(same_numbers(a->member, b->member, counters * sizeof(*a->member)), #member)
#define EACH(list, count, compare)                         \
	do {                                               \
		EQUAL(count);                              \
		for (size_t i = 0; i < a->count; i++)      \
			compare(&a->list[i], &b->list[i]); \
	} while (0)

#define EACH_NODE(tree, compare)                                                             \
	do {                                                                                 \
		check(a->tree.count == b->tree.count, #tree);                                \
		for (uint32_t id = 1; id <= a->tree.count; id++) {                           \
			compare_frames(call_tree_frame(&a->tree, id),                        \
				       call_tree_frame(&b->tree, id));                       \
			compare(call_tree_node(&a->tree, id), call_tree_node(&b->tree, id)); \
		}                                                                            \
	} while (0)

/* Of the run that is being compared. */
static size_t counters;

static bool same_or_none(const char *a, const char *b)
{
	return a && b ? same(a, b) : a == b;
}

static void compare_exit_info(const struct exit_info *a, const struct exit_info *b)
{
	EQUAL(status);
	EQUAL(code);
	EQUAL(signal);
	EQUAL(core_dumped);
	EQUAL(timed_out);
	FIGURES(timeout_s);
	EQUAL(oom_victim);
	EQUAL(exec_error);
	EQUAL(still_running);
}

static void compare_limits(const struct limits *a, const struct limits *b)
{
	FIGURES(memory_bytes);
	FIGURES(cpus);
	EQUAL(memory_source);
	EQUAL(cpus_source);
	FIGURES(slurm_memory_bytes);
	FIGURES(slurm_cpus);
	FIGURES(time_s);
	FIGURES(time_left_s);
}

static void compare_tags(const struct tag *a, const struct tag *b)
{
	TEXT(key);
	TEXT(value);
}

static void compare_job_and_context(const struct record *a, const struct record *b)
{
	EQUAL(job.scheduler);
	TEXT(job.id);
	TEXT(job.step);
	TEXT(job.name);
	TEXT(job.array_id);
	FIGURES(job.array_index);
	FIGURES(request.memory_bytes);
	FIGURES(request.tasks);
	EQUAL(request.torque);
	EACH(tags.list, tags.count, compare_tags);
	TEXT(context.directory);
	TEXT(context.cpu_model);
	FIGURES(context.load);
	TEXT(context.omp_num_threads);
}

static void compare_counters(const struct counter *a, const struct counter *b)
{
	TEXT(name);
	FIGURES(value);
	FIGURES(coverage);
	EQUAL(user_only);
}

static void compare_gpus(const struct gpu *a, const struct gpu *b)
{
	TEXT(vendor);
	TEXT(name);
	TEXT(pci);
	TEXT(host);
	FIGURES(figure);
}

static void compare_rows(const struct row *a, const struct row *b)
{
	FIGURES(value);
}

static void compare_processes(const struct process_cost *a, const struct process_cost *b)
{
	TEXT(name);
	EQUAL(rank);
	EQUAL(pid);
	EQUAL(parent);
	FIGURES(cpu_s);
	FIGURES(peak_memory_bytes);
	FIGURES(start_s);
	FIGURES(end_s);
}

static void compare_programs(const struct program_cost *a, const struct program_cost *b)
{
	TEXT(name);
	EQUAL(processes);
	FIGURES(cpu_s);
	FIGURES(peak_memory_bytes);
}

static void compare_threads(const struct thread_use *a, const struct thread_use *b)
{
	EQUAL(rank);
	EQUAL(pid);
	EQUAL(tid);
	TEXT(name);
	FIGURES(cpu_s);
	COUNTS(counters);
}

static void compare_frames(const struct frame *a, const struct frame *b)
{
	TEXT(name);
	TEXT(module);
	TEXT(file);
	EQUAL(line);
	EQUAL(kind);
}

static void compare_regions(const struct region *a, const struct region *b)
{
	EQUAL(node.depth);
	EQUAL(node.parent);
	FIGURES(calls);
	FIGURES(wall_s);
	FIGURES(cpu_s);
	FIGURES(barrier_wait_s);
	FIGURES(ranks);
	FIGURES(longest_wall_s);
	FIGURES(kernel_s);
	FIGURES(gpu_energy_j);
	FIGURES(gpu_mean_power_w);
	FIGURES(gpu_peak_memory_bytes);
	FIGURES(heap);
	FIGURES(device_heap);
	FIGURES(components);
	COUNTS(counters);
}

static void compare_calls(const struct library_call *a, const struct library_call *b)
{
	FIGURES(calls);
	FIGURES(wall_s);
	FIGURES(bytes);
}

static void compare_device_uses(const struct device_use *a, const struct device_use *b)
{
	TEXT(name);
	FIGURES(count);
	FIGURES(bytes);
	FIGURES(device_s);
	FIGURES(min_s);
	FIGURES(max_s);
	FIGURES(untimed);
	TEXT(runtime);
	EQUAL(device);
	TEXT(device_name);
	TEXT(region);
	FIGURES(ranks);
	FIGURES(longest_device_s);
}

static void compare_device_spans(const struct device_span *a, const struct device_span *b)
{
	EQUAL(kernel);
	EQUAL(copy);
	EQUAL(rank);
	FIGURES(start_s);
	FIGURES(end_s);
}

static void compare_device_work(const struct device_work *a, const struct device_work *b)
{
	EACH(kernels.list, kernels.count, compare_device_uses);
	EACH(copies.list, copies.count, compare_device_uses);
	EACH(spans, span_count, compare_device_spans);
	FIGURES(dropped);
}

static void compare_preload_data(const struct preload_data *a, const struct preload_data *b)
{
	EQUAL(asked);
	EQUAL(loaded);
	EQUAL(modules);
	EACH(threads, thread_count, compare_threads);
	EACH_NODE(regions, compare_regions);
	EACH_NODE(calls, compare_calls);
	compare_device_work(&a->device_work, &b->device_work);
	FIGURES(heap);
	FIGURES(device_heap);
	for (int i = 0; i < COMPONENTS_MOST; i++) {
		TEXT(components[i].name);
		TEXT(components[i].unit);
	}
}

static void compare_stacks(const struct profile_node *a, const struct profile_node *b)
{
	EQUAL(node.parent);
	FIGURES(self_s);
	FIGURES(self_wait_s);
}

static void compare_spreads(const struct function_spread *a, const struct function_spread *b)
{
	FIGURES(ranks);
	FIGURES(min_self_s);
	FIGURES(max_self_s);
	FIGURES(max_self_rank);
	FIGURES(min_total_s);
	FIGURES(max_total_s);
	FIGURES(max_total_rank);
}

static void compare_profiles(const struct profile *a, const struct profile *b)
{
	EQUAL(method);
	FIGURES(rate_hz);
	FIGURES(samples);
	FIGURES(whole_stacks_percent);
	FIGURES(ranks);
	EACH_NODE(tree, compare_stacks);
	EACH_NODE(spreads, compare_spreads);
}

static void compare_ranks(const struct rank *a, const struct rank *b)
{
	EQUAL(rank);
	EQUAL(pid);
	TEXT(host);
	compare_exit_info(&a->exit, &b->exit);
	FIGURES(metrics);
	FIGURES(mpi_s);
	FIGURES(kernel_s);
	COUNTS(counters);
	TEXT(binding.cpus);
	TEXT(binding.cores);
}

static void compare_nodes(const struct node *a, const struct node *b)
{
	TEXT(host);
	EQUAL(rank_count);
	FIGURES(metrics);
}

static void compare_jobs(const struct ranks *a, const struct ranks *b)
{
	EQUAL(size);
	EACH(list, count, compare_ranks);
	EACH(nodes, node_count, compare_nodes);
	EQUAL(failures);
	check((a->failed_rank ? a->failed_rank->rank : -1) ==
		      (b->failed_rank ? b->failed_rank->rank : -1),
	      "failed_rank");
}

static void compare_notes(const struct note *a, const struct note *b)
{
	TEXT(name);
	TEXT(text);
	EQUAL(warning);
	EQUAL(reason);
}

static void compare_budgets(const struct budget *a, const struct budget *b)
{
	TEXT(name);
	FIGURES(most);
	FIGURES(value);
	FIGURES(upper);
}

static void compare_runs(const struct record *a, const struct record *b)
{
	for (size_t i = 0; i == 0 || a->command[i - 1]; i++)
		TEXT(command[i]);
	EQUAL(pid);
	TEXT(host);
	EQUAL(started_ns);
	compare_exit_info(&a->exit, &b->exit);
	FIGURES(metrics);
	compare_limits(&a->limits, &b->limits);
	compare_job_and_context(a, b);
	EACH(counters, counter_count, compare_counters);
	counters = a->counter_count;
	EACH(gpus, gpu_count, compare_gpus);
	EACH(timeline.rows, timeline.count, compare_rows);
	EACH(costs.processes, costs.process_count, compare_processes);
	EACH(costs.programs, costs.program_count, compare_programs);
	compare_preload_data(&a->preload, &b->preload);
	compare_profiles(&a->profile, &b->profile);
	compare_jobs(&a->ranks, &b->ranks);
	EACH(notes, note_count, compare_notes);
}

static void compare_records(const struct record *a, const struct record *b)
{
	compare_runs(a, b);
	EACH(series.runs, series.count, compare_runs);
	EQUAL(series.counted);
	EQUAL(series.typical);
	EQUAL(series.planned);
	EQUAL(series.warmups);
	EQUAL(series.stopped_by);
	EACH(budgets.list, budgets.count, compare_budgets);
}

/* Its JSON and its fullest report. */
static struct buf outputs_of(const struct record *record)
{
	const struct output_options options = { LAYOUT_OWN, .each_rank = true, .programs = true };
	struct output output = { .options = &options };

	json_output.write(&output, record);
	text_output.write(&output, record);
	folded_output.write(&output, record);
	return output.text;
}

/* Nodes are sums over ranks, whose figures are rounded before they reach the job. */
static void make_record(struct record *record)
{
	random_record(record, seed);
	record_round(record);
	merge_reopen(record);
	record_round(record);
}

static void go_and_return(enum json_layout layout)
{
	struct record record, copy;
	struct buf json = { 0 };
	struct error err;
	bool is_part;

	make_record(&record);
	record_json(&json, &record, layout);
	record_init(&copy);
	if (read_saved(&copy, json.data, json.len, 1, &is_part, &err) < 0)
		fail_msg("seed %" PRIu64 ": %s", seed, err.text);
	check(is_part == (layout == JSON_PART && record.ranks.size > 0), "being a part");
	if (is_part) {
		merge_reopen(&copy);
		record_round(&copy);
	}
	compare_records(&record, &copy);

	struct buf before = outputs_of(&record), after = outputs_of(&copy);
	assert_string_equal(before.data, after.data);
	buf_free(&before);
	buf_free(&after);
	buf_free(&json);
	record_free(&record);
	record_free(&copy);
}

TEST(a_document_comes_back_whole)
{
	for (seed = 0; seed < SEEDS; seed++)
		go_and_return(JSON_DOCUMENT);
}

TEST(so_does_the_terse_form_of_ranks)
{
	for (seed = SEEDS; seed < 2 * SEEDS; seed++)
		go_and_return(JSON_PART);
}

TEST(so_does_a_packed_run)
{
	for (seed = 0; seed < SEEDS; seed++) {
		struct record record, copy;
		struct buf bytes = { 0 };

		make_record(&record);
		pack_record(&bytes, &record);
		const char *cursor = bytes.data;
		assert_true(unpack_record(&copy, &cursor));
		assert_ptr_equal(cursor, bytes.data + bytes.len);
		compare_runs(&record, &copy);
		buf_free(&bytes);
		record_free(&record);
		record_free(&copy);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_document_comes_back_whole),
		cmocka_unit_test(so_does_the_terse_form_of_ranks),
		cmocka_unit_test(so_does_a_packed_run),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
