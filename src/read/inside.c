#include "config.h"

#include "read/values.h"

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

static void read_helper(struct inside *inside, const json_t *helper)
{
	const json_t *item;
	size_t i;

	inside->asked = json_is_object(helper);
	inside->loaded = member_flag(helper, "loaded");
	json_array_foreach(json_object_get(helper, "modules"), i, item) {
		int module = json_is_string(item)
				     ? place_of(json_string_value(item), module_names, MODULE_COUNT)
				     : -1;
		inside->modules |= module >= 0 ? 1U << module : 0;
	}
	json_array_foreach(json_object_get(helper, "components"), i, item) {
		if (i < BOARD_COMPONENTS) {
			COPY_MEMBER(inside->components[i].name, item, "name");
			COPY_MEMBER(inside->components[i].unit, item, "unit");
		}
	}
}

static bool read_region(struct record *record, const json_t *item)
{
	struct inside *inside = &record->inside;
	unsigned deepest =
		inside->region_count ? inside->regions[inside->region_count - 1].depth + 1 : 0;
	struct region *region = NEW_ELEMENT(inside->regions, inside->region_count);
	int kind = place_of(member_text(item, "kind"), node_kind_names, NODE_REGION_KINDS);

	if (!region)
		return false;
	inside->region_count++;
	*region = (struct region){
		.name = strdup(text_bytes(member_text(item, "name"))),
		.kind = kind >= 0 ? kind : NODE_MARKED,
		/* Whatever the text says, the list must be a tree. */
		.depth = MIN((unsigned)member_int(item, "depth", 0), MIN(deepest, BOARD_DEPTH - 1)),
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
	for (int i = 0; i < BOARD_COMPONENTS; i++)
		region->components[i] = value_number(member_named(
			json_object_get(item, "components"), inside->components[i].name));
	return region->name && region->counts;
}

static bool read_thread(struct record *record, const json_t *item)
{
	struct inside *inside = &record->inside;
	struct thread_use *thread = NEW_ELEMENT(inside->threads, inside->thread_count);

	if (!thread)
		return false;
	inside->thread_count++;
	thread->rank = member_int(item, "rank", 0);
	thread->pid = member_int(item, "pid", 0);
	thread->tid = member_int(item, "tid", 0);
	COPY_MEMBER(thread->name, item, "name");
	thread->cpu_s = member_amount(item, "cpu_s");
	thread->counts = read_counts(record, item);
	return thread->counts != NULL;
}

static bool read_calls(struct inside *inside, json_t *sums, enum node_kind kind)
{
	const char *name;
	const json_t *item;

	json_object_foreach(sums, name, item) {
		struct call_sum *sum = NEW_ELEMENT(inside->calls, inside->call_count);
		if (!sum || !(sum->name = strdup(text_bytes(name))))
			return false;
		inside->call_count++;
		sum->kind = kind;
		sum->calls = member_amount(item, "calls");
		sum->wall_s = member_amount(item, "wall_s");
		sum->bytes = member_number(item, "bytes");
	}
	return true;
}

bool read_inside(struct record *record, const json_t *top)
{
	const json_t *item;
	size_t i;

	read_helper(&record->inside, json_object_get(top, "helper"));
	read_heaps(record->inside.heap, top);
	json_array_foreach(json_object_get(top, "regions"), i, item)
		if (!read_region(record, item))
			return false;
	json_array_foreach(json_object_get(top, "threads"), i, item)
		if (!read_thread(record, item))
			return false;
	for (int kind = NODE_REGION_KINDS; kind < NODE_KINDS; kind++)
		if (!read_calls(&record->inside, json_object_get(top, node_kind_names[kind]), kind))
			return false;
	return true;
}
