#include "config.h"

#include "sources/preload/kernels.h"

#include "abi/preload_shm.h"
#include "base/clock.h"
#include "base/segment.h"
#include "sources/preload/demangler.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Without --trace. Each adds about 75 bytes to a saved record. */
#define FEW_SPANS 1000

static const char runtime_names[DEVICE_RUNTIMES][8] = {
	[RUNTIME_OPENCL] = "opencl",
	[RUNTIME_CUDA] = "cuda",
	[RUNTIME_HIP] = "hip",
};

static const char *const copy_names[ENTRY_KINDS] = {
	[ENTRY_HOST_TO_DEVICE] = "host_to_device",
	[ENTRY_DEVICE_TO_HOST] = "device_to_host",
	[ENTRY_DEVICE_TO_DEVICE] = "device_to_device",
	[ENTRY_HOST_TO_HOST] = "host_to_host",
	[ENTRY_PEER_TO_PEER] = "peer_to_peer",
	[ENTRY_FILL] = "fill",
	[ENTRY_OTHER_COPY] = "other",
};

struct kernels_shm *kernels_create(struct job *job, uint64_t token, struct buf *settings)
{
	int id;
	struct kernels_shm *shm = segment_create(sizeof(*shm), &id);

	if (!shm) {
		record_warn(job->record, "kernels", REASON_FAILED,
			    "not measured: cannot make shared memory: %s", strerror(errno));
		return NULL;
	}
	shm->version = KERNELS_VERSION;
	shm->token = token;
	shm->spans_wanted = job->plan->for_trace ? KERNELS_SPANS : FEW_SPANS;
	job->record->preload.device_work.span_limit = shm->spans_wanted;
	shm->entry_count = 1;
	buf_printf(settings, KERNELS_VARIABLE "=" SEGMENT_ADDRESS_FORMAT, id, token);
	buf_putc(settings, '\0');
	return shm;
}

static void add_module(struct buf *settings, const char *variable, const char *directory)
{
	/* A runtime may open the file itself, and only the loader expands $PLATFORM. */
	const char *platform = strstr(directory, "/platform/$PLATFORM");
	int len = (int)(platform ? (size_t)(platform - directory) : strlen(directory));

	buf_printf(settings, "%s=%.*s" KERNELS_MODULE_FILE, variable, len, directory);
}

void kernels_set_cuda_variable(struct buf *settings, const char *directory)
{
	const char *tool = getenv(KERNELS_CUDA_VARIABLE);

	/* CUDA takes one tool. The user's own stays, and the module then says so. */
	if (!tool || !*tool || kernels_module_is_in(tool)) {
		add_module(settings, KERNELS_CUDA_VARIABLE, directory);
		buf_putc(settings, '\0');
	}
}

void kernels_set_variables(struct buf *settings, const char *directory)
{
	kernels_set_cuda_variable(settings, directory);
	/* The first layer is the nearest to the driver, so the user's see the program's own calls.
	 */
	add_module(settings, KERNELS_OPENCL_VARIABLE, directory);
	for (const char *next = getenv(KERNELS_OPENCL_VARIABLE);
	     next && *(next += strspn(next, ":")); next += strcspn(next, ":")) {
		size_t before = settings->len;
		buf_printf(settings, ":%.*s", (int)strcspn(next, ":"), next);
		if (kernels_module_is_in(buf_text(settings) + before))
			buf_truncate(settings, before);
	}
	buf_putc(settings, '\0');
}

struct reader {
	struct record *record;
	const struct kernels_shm *shm;
	const uint32_t *region_ids;
	char **paths;               /* of the regions, by their numbers */
	struct device_span *places; /* where in the record each entry went */
	struct demangler demangler;
};

static void keep_path(void *context, const struct call_node *node, const struct frame *frame UNUSED,
		      const char *path)
{
	struct reader *reader = context;
	const struct region *first = reader->record->preload.regions.nodes;

	reader->paths[1 + ((const struct region *)node - first)] = strdup(path);
}

/* NULL for an empty name. */
static char *copy_name(const struct kernels_shm *shm, const struct kernels_entry *entry)
{
	const char *name = kernels_name(shm, entry);

	return *name ? strndup(name, KERNELS_NAME_SIZE - 1) : NULL;
}

static char *name_of_kernel(struct reader *reader, const struct kernels_entry *entry)
{
	char *symbol = copy_name(reader->shm, entry);

	return symbol ? demangler_take(&reader->demangler, symbol) : strdup("(unknown)");
}

static struct device_use read_figures(const struct kernels_entry *entry)
{
	/* In this order, since a survivor may be adding to them. */
	uint64_t timed = entry->timed, count = entry->count;
	double second = timed > 0 ? SECOND : UNMEASURED;

	return (struct device_use){ .count = (double)count,
				    .bytes = (double)entry->bytes,
				    .untimed = (double)excess(count, timed),
				    .device_s = (double)entry->total_ns / second,
				    .min_s = (double)~entry->least_ns_complement / second,
				    .max_s = (double)entry->most_ns / second,
				    .longest_device_s = UNMEASURED };
}

static void add_to_regions(struct call_tree *regions, uint32_t id, double seconds)
{
	for (struct region *region; id; id = region->node.parent) {
		region = call_tree_node(regions, id);
		region->kernel_s = fold(FOLD_SUM, region->kernel_s, seconds);
	}
}

static void read_entry(struct reader *reader, uint32_t index)
{
	struct preload_data *preload = &reader->record->preload;
	const struct kernels_entry *entry = &reader->shm->entries[index];
	struct kernels_key key = entry->key;
	const struct kernels_entry *device = &reader->shm->entries[key.device % KERNELS_ENTRIES];
	struct kernels_key device_key = device->key;
	struct device_use use = read_figures(entry);
	bool is_kernel = key.kind == ENTRY_KERNEL;
	struct device_uses *uses =
		is_kernel ? &preload->device_work.kernels : &preload->device_work.copies;

	reader->places[index] = (struct device_span){ .kernel = -1, .copy = -1 };
	if (key.kind < ENTRY_KERNEL || key.kind >= ENTRY_KINDS || use.count == 0 ||
	    device_key.kind != ENTRY_DEVICE || device_key.runtime >= DEVICE_RUNTIMES)
		return;
	uint32_t region = key.region < SHM_NODES ? reader->region_ids[key.region] : 0;
	use.name = is_kernel ? name_of_kernel(reader, entry) : strdup(copy_names[key.kind]);
	use.region = reader->paths[region] ? strdup(reader->paths[region]) : NULL;
	use.device = device_key.number <= INT_MAX ? (int)device_key.number : -1;
	use.device_name = copy_name(reader->shm, device);
	memcpy(use.runtime, runtime_names[device_key.runtime], sizeof(use.runtime));
	if (!use.name || !APPEND(uses->list, uses->count, use)) {
		preload->device_work.dropped += use.count;
		fields_free(&kernel_schema, &use);
	} else if (is_kernel) {
		reader->places[index].kernel = (int)uses->count - 1;
		add_to_regions(&preload->regions, region, use.device_s);
	} else {
		reader->places[index].copy = (int)uses->count - 1;
	}
}

static void read_spans(const struct reader *reader, uint32_t entry_count, int64_t origin)
{
	struct device_work *work = &reader->record->preload.device_work;

	for (uint32_t i = 0; i < shm_at_most(reader->shm->span_count, KERNELS_SPANS); i++) {
		const struct kernels_span *from = &reader->shm->spans[i];
		uint32_t entry = from->entry;
		if (entry == 0 || entry >= entry_count)
			continue;
		struct device_span span = reader->places[entry];
		span.start_s = to_seconds(from->start_ns) - to_seconds(origin);
		span.end_s = to_seconds(from->end_ns) - to_seconds(origin);
		if (span.start_s >= 0 && span.end_s >= span.start_s && span.end_s < LONGEST_RUN_S)
			APPEND(work->spans, work->span_count, span);
	}
}

static void add_notes(struct record *record, const struct kernels_shm *shm)
{
	if (shm->no_room > 0)
		record_warn(record, "kernels", REASON_OVER_LIMIT,
			    "the table is full, at %d rows or 8 MiB of names", KERNELS_ENTRIES);
	if (shm->unflushed > 0)
		record_warn(record, "kernels", REASON_LOWER_BOUND,
			    "the last may be missing: a process was killed, skipped its exit "
			    "handlers or is still running");
}

void kernels_collect(struct job *job, const struct kernels_shm *shm, const uint32_t *region_ids)
{
	struct record *record = job->record;
	size_t region_count = record->preload.regions.count;
	uint32_t count = shm_at_most(shm->entry_count, KERNELS_ENTRIES);
	struct reader reader = { .record = record,
				 .shm = shm,
				 .region_ids = region_ids,
				 .paths = calloc(region_count + 1, sizeof(*reader.paths)),
				 .places = calloc(count + 1, sizeof(*reader.places)),
				 .demangler.excluded = &job->excluded };

	record->preload.device_work.dropped = (double)shm->dropped + (double)shm->no_room;
	if (region_ids && reader.paths && reader.places &&
	    call_tree_walk(&record->preload.regions, keep_path, &reader)) {
		for (uint32_t i = 1; i < count; i++)
			read_entry(&reader, i);
		read_spans(&reader, count, job->start);
	} else {
		record_warn(record, "kernels", REASON_OUT_OF_MEMORY, "timem ran out of memory");
	}
	if (!demangler_close(&reader.demangler))
		record_note(record, "kernel_names", REASON_FAILED,
			    "C++ names are mangled: that takes timem-probe, and libstdc++ or "
			    "libc++abi");
	add_notes(record, shm);
	device_work_settle(record);
	for (size_t i = 0; reader.paths && i <= region_count; i++)
		free(reader.paths[i]);
	free(reader.paths);
	free(reader.places);
}
