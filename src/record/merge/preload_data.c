#include "config.h"

#include "record/merge/merge.h"

#include "base/buf.h"

#include <stdlib.h>

#define NOWHERE SIZE_MAX

static void add_heaps(struct heap_use *sums, const struct heap_use *more)
{
	for (int heap = 0; heap < HEAP_KINDS; heap++) {
		sums[heap].allocations += more[heap].allocations;
		sums[heap].allocated_bytes += more[heap].allocated_bytes;
		sums[heap].peak_bytes =
			fold(FOLD_MAX, sums[heap].peak_bytes, more[heap].peak_bytes);
	}
}

static void add_region(struct region *sum, const struct region *more, size_t counter_count,
		       bool same_gpus)
{
	enum fold of_gpus = same_gpus ? FOLD_MAX : FOLD_SUM;

	sum->ranks += more->ranks;
	sum->longest_wall_s = MAX(sum->longest_wall_s, more->longest_wall_s);
	sum->calls += more->calls;
	sum->wall_s += more->wall_s;
	sum->cpu_s += more->cpu_s;
	sum->barrier_wait_s += more->barrier_wait_s;
	sum->gpu_energy_j = fold(of_gpus, sum->gpu_energy_j, more->gpu_energy_j);
	sum->gpu_mean_power_w = fold(of_gpus, sum->gpu_mean_power_w, more->gpu_mean_power_w);
	sum->gpu_peak_memory_bytes =
		fold(of_gpus, sum->gpu_peak_memory_bytes, more->gpu_peak_memory_bytes);
	add_heaps(sum->heap, more->heap);
	for (int i = 0; i < COMPONENTS_MOST; i++)
		sum->components[i] = fold(FOLD_SUM, sum->components[i], more->components[i]);
	for (size_t i = 0; sum->counts && more->counts && i < counter_count; i++) {
		struct count *count = &sum->counts[i];
		if (!measured(more->counts[i].value))
			continue;
		count->coverage = fold(measured(count->value) ? FOLD_MIN : FOLD_LAST,
				       count->coverage, more->counts[i].coverage);
		count->value = fold(FOLD_SUM, count->value, more->counts[i].value);
	}
}

/* Where the subtree of a region ends; for NOWHERE, the whole list. */
static size_t end_of(const struct preload_data *preload, size_t index)
{
	size_t end = index + 1;

	if (index == NOWHERE)
		return preload->region_count;
	while (end < preload->region_count &&
	       preload->regions[end].depth > preload->regions[index].depth)
		end++;
	return end;
}

static bool matches(const struct region *a, const struct region *b)
{
	return a->depth == b->depth && a->kind == b->kind && same(a->name, b->name);
}

/*
 * The child of `parent` that is like `region`. Ranks mostly have the same regions in the same
 * order, so the one at `likely` is tried first.
 */
static size_t find_child(const struct preload_data *job, size_t parent, const struct region *region,
			 size_t likely)
{
	if (likely < job->region_count && matches(&job->regions[likely], region))
		return likely;
	for (size_t i = parent + 1, end = end_of(job, parent); i < end; i++)
		if (matches(&job->regions[i], region))
			return i;
	return NOWHERE;
}

static size_t insert_region(struct preload_data *job, size_t parent, struct region *region)
{
	size_t place = end_of(job, parent);
	struct region *regions =
		job->region_count < REGIONS_MOST
			? array_grow(job->regions, job->region_count, sizeof(*regions))
			: NULL;

	if (!regions)
		return NOWHERE;
	job->regions = regions;
	memmove(&regions[place + 1], &regions[place],
		(job->region_count++ - place) * sizeof(*regions));
	regions[place] = *region;
	region->name = NULL;
	region->counts = NULL;
	return place;
}

/* False if some had to be dropped. */
static bool merge_regions(struct preload_data *job, struct preload_data *part, size_t counter_count,
			  bool same_gpus)
{
	size_t path[DEPTH_MOST + 1] = { NOWHERE }; /* the job's region above each depth */
	size_t last = NOWHERE;
	bool whole = true;

	for (size_t i = 0; i < part->region_count; i++) {
		struct region *region = &part->regions[i];
		size_t parent = path[region->depth];
		size_t index = find_child(job, parent, region, last + 1);
		if (index != NOWHERE)
			add_region(&job->regions[index], region, counter_count, same_gpus);
		else
			index = insert_region(job, parent, region);
		if (index == NOWHERE) {
			whole = false;
			i = end_of(part, i) - 1;
			continue;
		}
		last = path[region->depth + 1] = index;
	}
	return whole;
}

static void merge_calls(struct preload_data *job, struct preload_data *part)
{
	for (struct call_sum *more = part->calls; more && more < part->calls + part->call_count;
	     more++) {
		size_t i = 0;
		while (i < job->call_count &&
		       !(job->calls[i].kind == more->kind && same(job->calls[i].name, more->name)))
			i++;
		if (i < job->call_count) {
			job->calls[i].calls += more->calls;
			job->calls[i].wall_s += more->wall_s;
			job->calls[i].bytes = fold(FOLD_SUM, job->calls[i].bytes, more->bytes);
			continue;
		}
		struct call_sum *calls = array_grow(job->calls, i, sizeof(*calls));
		if (!calls)
			return;
		(job->calls = calls)[job->call_count++] = *more;
		more->name = NULL;
	}
}

/* False if some had to be dropped. */
static bool move_threads(struct preload_data *job, struct preload_data *part)
{
	for (size_t i = 0; i < part->thread_count; i++) {
		struct thread_use *threads =
			job->thread_count < THREADS_MOST
				? array_grow(job->threads, job->thread_count, sizeof(*threads))
				: NULL;
		if (!threads)
			return false;
		(job->threads = threads)[job->thread_count++] = part->threads[i];
		part->threads[i].counts = NULL;
	}
	return true;
}

void merge_preload(struct record *job, struct record *part, bool same_gpus)
{
	struct preload_data *sum = &job->preload, *more = &part->preload;

	sum->asked |= more->asked;
	sum->loaded |= more->loaded;
	sum->modules |= more->modules;
	for (int i = 0; i < COMPONENTS_MOST; i++)
		if (!sum->components[i].name[0])
			sum->components[i] = more->components[i];
	add_heaps(sum->heap, more->heap);
	merge_calls(sum, more);
	if (!merge_regions(sum, more, job->counter_count, same_gpus) &&
	    !record_find_note(job, "regions"))
		record_warn(job, "regions", REASON_OVER_LIMIT,
			    "those beyond %d in all ranks together were dropped", REGIONS_MOST);
	if (!move_threads(sum, more) && !record_find_note(job, "threads"))
		record_warn(job, "threads", REASON_OVER_LIMIT,
			    "those beyond %d in all ranks together are not listed", THREADS_MOST);
}
