#include "config.h"

#include "record/json/values.h"

#include <stdlib.h>

struct count *read_counts(const struct record *record, const json_t *owner)
{
	const json_t *counters = json_object_get(owner, "counters");
	struct count *counts = calloc(record->counter_count + 1, sizeof(*counts));

	for (size_t i = 0; counts && i < record->counter_count; i++) {
		const json_t *count = member_named(counters, record->counters[i].name);
		counts[i] = (struct count){ member_count(count, "value"),
					    member_amount(count, "coverage") };
	}
	return counts;
}

static void read_heaps(struct heap_use *uses, const json_t *owner)
{
	for (int heap = 0; heap < HEAP_KINDS; heap++) {
		const json_t *use = json_object_get(owner, heap_names[heap]);
		uses[heap] = (struct heap_use){ member_amount(use, "allocations"),
						member_amount(use, "allocated_bytes"),
						member_number(use, "peak_bytes") };
	}
}

static void read_helper(struct preload_data *preload, const json_t *helper)
{
	const json_t *item;
	size_t i;

	preload->asked = json_is_object(helper);
	preload->loaded = member_flag(helper, "loaded");
	json_array_foreach(json_object_get(helper, "modules"), i, item) {
		int module = json_is_string(item)
				     ? place_of(json_string_value(item), module_names, MODULE_COUNT)
				     : -1;
		preload->modules |= module >= 0 ? 1U << module : 0;
	}
	json_array_foreach(json_object_get(helper, "components"), i, item) {
		if (i < COMPONENTS_MOST) {
			COPY_MEMBER(preload->components[i].name, item, "name");
			COPY_MEMBER(preload->components[i].unit, item, "unit");
		}
	}
}

static bool read_region(struct record *record, const json_t *item)
{
	struct preload_data *preload = &record->preload;
	unsigned deepest =
		preload->region_count ? preload->regions[preload->region_count - 1].depth + 1 : 0;
	struct region *region = NEW_ELEMENT(preload->regions, preload->region_count);
	int kind = place_of(member_text(item, "kind"), frame_kind_names, FRAME_REGION_KINDS);

	if (!region)
		return false;
	preload->region_count++;
	*region = (struct region){
		.name = strdup(text_bytes(member_text(item, "name"))),
		.kind = kind >= 0 ? kind : FRAME_MARKED,
		/* Whatever the text says, the list must be a tree. */
		.depth = MIN((unsigned)member_int(item, "depth", 0), MIN(deepest, DEPTH_MOST - 1)),
		.ranks = member_amount(item, "ranks"),
		.longest_wall_s = member_amount(item, "longest_wall_s"),
		.calls = member_amount(item, "calls"),
		.wall_s = member_amount(item, "wall_s"),
		.cpu_s = member_amount(item, "cpu_s"),
		.barrier_wait_s = member_amount(item, "barrier_wait_s"),
		.gpu_energy_j = member_number(item, "gpu_energy_j"),
		.gpu_mean_power_w = member_number(item, "gpu_mean_power_w"),
		.gpu_peak_memory_bytes = member_number(item, "gpu_peak_memory_bytes"),
		.counts = read_counts(record, item),
	};
	read_heaps(region->heap, item);
	/* Their units are not known, so any number may be right. */
	for (int i = 0; i < COMPONENTS_MOST; i++)
		region->components[i] = value_number(member_named(
			json_object_get(item, "components"), preload->components[i].name));
	return region->name && region->counts;
}

static bool read_thread(struct record *record, const json_t *item)
{
	struct preload_data *preload = &record->preload;
	struct thread_use *thread = NEW_ELEMENT(preload->threads, preload->thread_count);

	if (!thread)
		return false;
	preload->thread_count++;
	thread->rank = member_int(item, "rank", 0);
	thread->pid = member_int(item, "pid", 0);
	thread->tid = member_int(item, "tid", 0);
	COPY_MEMBER(thread->name, item, "name");
	thread->cpu_s = member_amount(item, "cpu_s");
	thread->counts = read_counts(record, item);
	return thread->counts != NULL;
}

static bool read_calls(struct preload_data *preload, json_t *sums, enum frame_kind kind)
{
	const char *name;
	const json_t *item;

	json_object_foreach(sums, name, item) {
		struct call_sum *sum = NEW_ELEMENT(preload->calls, preload->call_count);
		if (!sum || !(sum->name = strdup(text_bytes(name))))
			return false;
		preload->call_count++;
		sum->kind = kind;
		sum->calls = member_amount(item, "calls");
		sum->wall_s = member_amount(item, "wall_s");
		sum->bytes = member_number(item, "bytes");
	}
	return true;
}

bool read_preload(struct record *record, const json_t *top)
{
	const json_t *item;
	size_t i;

	read_helper(&record->preload, json_object_get(top, "helper"));
	read_heaps(record->preload.heap, top);
	json_array_foreach(json_object_get(top, "regions"), i, item)
		if (!read_region(record, item))
			return false;
	json_array_foreach(json_object_get(top, "threads"), i, item)
		if (!read_thread(record, item))
			return false;
	for (int kind = FRAME_REGION_KINDS; kind < FRAME_KINDS; kind++)
		if (!read_calls(&record->preload, json_object_get(top, frame_kind_names[kind]),
				kind))
			return false;
	return true;
}
