#include "config.h"

#include "record/json/write_preload.h"

#include "output/text/counters.h"

/* A deep tree of long names would otherwise make the record grow with the square of its size. */
#define LONGEST_PATH 2048

static void add_heaps(struct json *j, const struct preload_data *preload,
		      const struct heap_use *uses)
{
	for (int heap = 0; preload_has(preload, MODULE_HEAP) && heap < HEAP_KINDS; heap++) {
		/* With none seen in the whole job, there may have been some that were not seen. */
		if (!(preload->heap[heap].allocations > 0)) {
			json_nothing(j, heap_names[heap]);
			continue;
		}
		json_begin_object(j, heap_names[heap]);
		json_number(j, "allocations", uses[heap].allocations, 0);
		json_number(j, "allocated_bytes", uses[heap].allocated_bytes, 0);
		json_number(j, "peak_bytes", uses[heap].peak_bytes, 0);
		json_end_object(j);
	}
}

static void add_threads(struct json *j, const struct record *record)
{
	json_begin_array(j, "threads");
	for (size_t i = 0; i < record->preload.thread_count; i++) {
		const struct thread_use *thread = &record->preload.threads[i];
		json_begin_object(j, NULL);
		if (record->ranks.size > 0)
			json_whole(j, "rank", thread->rank);
		json_whole(j, "pid", thread->pid);
		json_whole(j, "tid", thread->tid);
		json_text(j, "name", thread->name);
		json_number(j, "cpu_s", thread->cpu_s, 6);
		counters_json(j, record, thread->counts);
		json_end_object(j);
	}
	json_end_array(j);
}

static void add_region(struct json *j, const struct record *record, const struct region *region,
		       const char *path)
{
	const struct preload_data *preload = &record->preload;

	json_begin_object(j, NULL);
	json_text(j, "name", region->name);
	json_text(j, "path", path);
	json_whole(j, "depth", region->depth);
	json_text(j, "kind", frame_kind_names[region->kind]);
	if (record->ranks.size > 0) {
		json_number(j, "ranks", region->ranks, 0);
		json_number(j, "longest_wall_s", region->longest_wall_s, 9);
	}
	json_number(j, "calls", region->calls, 0);
	json_number(j, "wall_s", region->wall_s, 9);
	json_number(j, "cpu_s", region->cpu_s, 9);
	if (preload_has(preload, MODULE_OPENMP))
		json_number(j, "barrier_wait_s", region->barrier_wait_s, 9);
	counters_json(j, record, region->counts);
	json_number(j, "gpu_energy_j", region->gpu_energy_j, 6);
	json_number(j, "gpu_mean_power_w", region->gpu_mean_power_w, 6);
	json_number(j, "gpu_peak_memory_bytes", region->gpu_peak_memory_bytes, 0);
	add_heaps(j, preload, region->heap);
	json_begin_object(j, "components");
	for (int i = 0; i < COMPONENTS_MOST; i++)
		if (preload->components[i].name[0])
			json_double(j, preload->components[i].name, region->components[i]);
	json_end_object(j);
	json_end_object(j);
}

static void add_regions(struct json *j, const struct record *record)
{
	size_t ends[DEPTH_MOST + 1] = { 0 }; /* of the path, at each depth */
	struct buf path = { 0 };

	json_begin_array(j, "regions");
	for (size_t i = 0; i < record->preload.region_count; i++) {
		const struct region *region = &record->preload.regions[i];
		buf_truncate(&path, ends[region->depth]);
		if (path.len > LONGEST_PATH && !has_suffix(path.data, "/..."))
			buf_puts(&path, "/...");
		ends[region->depth + 1] = path.len;
		bool is_cut = path.len > LONGEST_PATH;
		buf_printf(&path, "%s%s", region->depth > 0 ? "/" : "", region->name);
		if (!is_cut)
			ends[region->depth + 1] = path.len;
		add_region(j, record, region, buf_text(&path));
	}
	json_end_array(j);
	buf_free(&path);
}

static void add_call_sums(struct json *j, const struct preload_data *preload, enum frame_kind kind)
{
	json_begin_object(j, frame_kind_names[kind]);
	for (const struct call_sum *sum = preload->calls;
	     sum && sum < preload->calls + preload->call_count; sum++) {
		if (sum->kind != kind)
			continue;
		json_begin_object(j, sum->name);
		json_number(j, "calls", sum->calls, 0);
		json_number(j, "wall_s", sum->wall_s, 9);
		json_number(j, "bytes", sum->bytes, 0);
		json_end_object(j);
	}
	json_end_object(j);
}

static void add_components(struct json *j, const struct preload_data *preload)
{
	json_begin_array(j, "components");
	for (int i = 0; i < COMPONENTS_MOST; i++) {
		if (!preload->components[i].name[0])
			continue;
		json_begin_object(j, NULL);
		json_text(j, "name", preload->components[i].name);
		json_text(j, "unit", preload->components[i].unit);
		json_end_object(j);
	}
	json_end_array(j);
}

void preload_json(struct json *j, const struct record *record)
{
	const struct preload_data *preload = &record->preload;

	if (!preload->asked)
		return;
	json_begin_object(j, "helper");
	json_bool(j, "loaded", preload->loaded);
	json_begin_array(j, "modules");
	for (int module = 0; module < MODULE_COUNT; module++)
		if (preload_has(preload, module))
			json_text(j, NULL, module_names[module]);
	json_end_array(j);
	add_components(j, preload);
	json_end_object(j);

	add_regions(j, record);
	if (preload_has(preload, MODULE_THREADS))
		add_threads(j, record);
	add_heaps(j, preload, preload->heap);
	if (preload_has(preload, MODULE_NCCL))
		add_call_sums(j, preload, FRAME_NCCL);
	if (preload_has(preload, MODULE_MPI))
		add_call_sums(j, preload, FRAME_MPI);
}
