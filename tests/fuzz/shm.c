/*
 * The shared memory of the probe and of the helper. Each starts as a sound one, and the input is a
 * list of stray writes: a part, an offset of two bytes, a length, and so many bytes.
 */
#include "config.h"

#include "fuzz.h"

#include "base/clock.h"
#include "sources/gpu/gpu_monitor.h"
#include "sources/gpu/gpu_stats.h"
#include "sources/preload/collect.h"
#include "sources/preload/kernels.h"

#include <limits.h>
#include <stdlib.h>

#define START (100 * SECOND)
#define END (102 * SECOND)

/* The segments are too large to clear whole, and all but their first entries are alike. */
struct part {
	void *start;
	size_t size;
};

static void clear(const struct part *parts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		memset(parts[i].start, 0, parts[i].size);
}

static void scribble(const struct part *parts, size_t count, const struct input *input)
{
	for (size_t at = 0, len; at + 4 < input->size; at += 4 + len) {
		const uint8_t *write = input->bytes + at;
		const struct part *part = &parts[write[0] % count];
		size_t offset = (write[1] | write[2] << 8) % part->size;
		len = MIN(write[3], input->size - at - 4);
		memcpy((char *)part->start + offset, write + 4, MIN(len, part->size - offset));
	}
}

static void add_gpu(struct gpu_vendor_shm *vendor_shm)
{
	struct gpu_device *device = &vendor_shm->devices[vendor_shm->count++];
	struct gpu_stats stats = { 0 };

	for (int64_t time = START; time <= END; time += SECOND)
		gpu_stats_add(
			&stats,
			&(struct gpu_reading){
				time, { 100, GIB, GIB, MIB, 50, 40 }, time / 1000, 1e-4, true });
	gpu_device_publish(device, &stats);
	device->identity = (struct gpu_identity){ "A GPU", "0000:10:00.0", false };
	vendor_shm->wanted = true;
	vendor_shm->phase = PHASE_DONE;
}

void fuzz_gpu_shm(struct input *input)
{
	static struct gpu_shm shm;
	struct gpu_vendor_shm *vendor_shm = &shm.vendors[VENDOR_NVIDIA];
	const struct part parts[] = { { vendor_shm, offsetof(struct gpu_vendor_shm, devices) },
				      { &vendor_shm->devices[0], sizeof(struct gpu_device) },
				      { &vendor_shm->devices[1], sizeof(struct gpu_device) } };
	struct excluded_pids excluded = { 0 };
	struct record record;
	struct row row;
	struct gpu_monitor watch = {
		.record = &record,
		.excluded = &excluded,
		.shm = &shm,
		.probe = { .pid = INT_MAX, .channel = -1, .excluded = &excluded },
	};

	/* As reaped, so that nobody is waited for or signalled. */
	REQUIRE(excluded_pids_add(&excluded, watch.probe.pid, 0));
	excluded.list->reaped = true;
	input->taken = input->count;
	clear(parts, COUNT_OF(parts));
	add_gpu(vendor_shm);
	add_gpu(vendor_shm);
	scribble(parts, COUNT_OF(parts), input);
	record_of_a_run(&record);
	row = record_totals(&record);
	gpu_monitor_levels(&watch, &row);
	record.timeline.limit = 1;
	timeline_add(&record.timeline, &row);
	struct gpu_snapshot snapshot = gpu_monitor_snapshot(&watch);
	REQUIRE(!isinf(snapshot.energy_j) && !(snapshot.memory_bytes < 0));
	gpu_monitor_follow_memory(&watch, 1);
	gpu_monitor_finish(&watch, START, END);
	gpu_monitor_save_memory(&watch);
	REQUIRE(record.gpu_count <= GPUS_MOST);
	require_sound_outputs(&record);
	record_free(&record);
	free(excluded.list);
}

static void fill_shm(struct preload_shm *shm)
{
	static const char names[] = "\0outer\0inner\0MPI_Send";
	static const struct {
		uint32_t parent, kind, name;
	} nodes[] = { { 0, FRAME_MARKED, 1 }, { 1, FRAME_OPENMP, 7 }, { 0, FRAME_MPI, 13 } };

	memcpy(shm->names, names, sizeof(names));
	shm->active_modules = shm->modules = (1U << MODULE_COUNT) - 1;
	shm->node_count = 1;
	shm->components[0].loaded = shm->components[1].loaded = true;
	for (size_t i = 0; i < COUNT_OF(nodes); i++) {
		struct shm_node *node = &shm->nodes[shm->node_count++];
		node->parent = nodes[i].parent;
		node->kind = nodes[i].kind;
		node->name = nodes[i].name;
		node->calls = node->heap[HEAP_HOST].allocations = node->components[0].calls = 1;
		node->wall_ns = node->cpu_ns = node->counts[0].value = SECOND / 2;
		struct shm_thread *thread = &shm->threads[shm->thread_count++];
		thread->state = THREAD_RUNNING + i;
		thread->node = i + 1;
		thread->last = (struct shm_reading){ START, 1, true, { { 1, 1, 1 } } };
		thread->final = (struct shm_reading){ END, SECOND, true, { { 9, 9, 9 } } };
	}
}

static void collect_shm(const struct preload_shm *shm, struct record *record)
{
	struct event event = { .status = EVENT_FOUND, .term_count = 1, .formula = "N0|" };
	struct counters_state source = { &event, .set = { .entries = &(struct counter_entry){ 0 },
							  .count = 1 } };
	struct counts counts = { &source, 1, { { source.set.entries, 0 } } };
	struct job job = { .plan = &(struct plan){ .component_count = 2 }, .record = record };
	struct thread_monitor monitor = { 0 };
	struct gpu_share share = { 0 };
	struct collector collector = { &job, shm, &counts, &monitor, &share, false };

	gpu_share_update(&share, shm, &monitor, &(struct gpu_snapshot){ START, 0, GIB }, START);
	thread_monitor_sample(&monitor, shm, 0);
	gpu_share_update(&share, shm, &monitor, &(struct gpu_snapshot){ END, 200, GIB }, END);
	free(collect_regions(&collector));
	collect_job_data(&collector);
	thread_monitor_free(&monitor);
	free(share.nodes);
}

void fuzz_preload_shm(struct input *input)
{
	static struct preload_shm shm;
	const struct part parts[] = {
		{ &shm.loads,
		  offsetof(struct preload_shm, notes[2]) - offsetof(struct preload_shm, loads) },
		{ shm.nodes, 6 * sizeof(*shm.nodes) },
		{ shm.threads, 4 * sizeof(*shm.threads) },
		{ shm.names, SHM_NAME_SIZE + 32 },
		{ shm.components[0].name, 2 * SHM_LABEL_SIZE + sizeof(uint32_t) },
		{ shm.components[1].name, 2 * SHM_LABEL_SIZE + sizeof(uint32_t) },
		{ shm.heap_peak, sizeof(shm.heap_peak) },
		{ shm.stripes, sizeof(*shm.stripes) },
	};
	struct record record;

	input->taken = input->count;
	clear(parts, COUNT_OF(parts));
	fill_shm(&shm);
	scribble(parts, COUNT_OF(parts), input);
	record_of_a_run(&record);
	record.preload.asked = record.preload.loaded = true;
	record.preload.modules = shm.modules;
	record.counters = calloc(1, sizeof(*record.counters));
	REQUIRE(record.counters);
	record.counters[record.counter_count++] = (struct counter){ "cycles", 1e9, 1, false };
	collect_shm(&shm, &record);
	for (uint32_t id = 0, deepest = 0; (id = call_tree_next(&record.preload.regions, id));) {
		const struct call_node *node = call_tree_node(&record.preload.regions, id);
		REQUIRE(node->depth <= deepest);
		deepest = node->depth + 1;
	}
	require_sound_outputs(&record);
	record_free(&record);
}

static void fill_kernels_shm(struct kernels_shm *shm)
{
	static const char names[] = "\0A GPU\0void f<int>(int)";
	static const struct kernels_key keys[] = {
		{ ENTRY_DEVICE, .runtime = RUNTIME_HIP },
		{ ENTRY_KERNEL, .device = 1 },
		{ ENTRY_KERNEL, .device = 1, .region = 1 },
		{ ENTRY_FILL, .device = 1, .region = 1 },
	};

	memcpy(shm->names, names, sizeof(names));
	shm->entry_count = 1;
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		struct kernels_span *span = &shm->spans[shm->span_count++];
		span->start_ns = START;
		span->end_ns = END;
		span->entry = shm->entry_count;
		struct kernels_entry *entry = &shm->entries[shm->entry_count++];
		entry->key = keys[i];
		entry->name = i == 0 ? 1 : 7;
		entry->count = entry->timed = entry->bytes = 2;
		entry->total_ns = entry->most_ns = SECOND;
		entry->least_ns_complement = ~UINT64_C(1);
	}
}

void fuzz_kernels_shm(struct input *input)
{
	static struct kernels_shm shm;
	static uint32_t region_ids[SHM_NODES];
	const struct part parts[] = {
		{ &shm, offsetof(struct kernels_shm, entry_table) },
		{ shm.entries, 6 * sizeof(*shm.entries) },
		{ shm.spans, 5 * sizeof(*shm.spans) },
		{ shm.names, KERNELS_NAME_SIZE + 32 },
	};
	struct record record;
	struct job job = { .record = &record, .start = START };

	input->taken = input->count;
	clear(parts, COUNT_OF(parts));
	fill_kernels_shm(&shm);
	scribble(parts, COUNT_OF(parts), input);
	record_of_a_run(&record);
	record.preload.asked = record.preload.loaded = true;
	record.preload.modules = 1U << MODULE_KERNELS;
	region_ids[1] =
		call_tree_add(&record.preload.regions, 0, &(struct frame){ .name = "solve" });
	kernels_collect(&job, &shm, region_ids);
	require_sound_outputs(&record);
	record_free(&record);
	free(job.excluded.list);
}
