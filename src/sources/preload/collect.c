#include "config.h"

#include "sources/preload/collect.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define STRINGIFY(number) #number
#define TEXT_OF(number) STRINGIFY(number)
#define MOST_NODES TEXT_OF(SHM_NODES)
#define MOST_DEPTH TEXT_OF(SHM_DEPTH)
#define MOST_LOOSE_RANGES TEXT_OF(SHM_LOOSE_RANGES)
#define MOST_THREADS TEXT_OF(SHM_THREADS)

static void add_thread(const struct collector *collector, size_t index)
{
	struct preload_data *preload = &collector->job->record->preload;
	const struct shm_thread *slot = &collector->shm->threads[index];
	struct shm_reading latest = thread_monitor_latest(collector->monitor, slot, index);
	struct thread_use thread = { .pid = slot->pid,
				     .tid = slot->tid,
				     .cpu_s = to_seconds(MAX(latest.cpu_ns, 0)) };
	bool ended = slot->state == THREAD_ENDED;

	SHM_TEXT(thread.name, slot->name);
	if (!ended && index < collector->monitor->count &&
	    collector->monitor->samples[index].name[0])
		SHM_TEXT(thread.name, collector->monitor->samples[index].name);
	thread.counters =
		counts_from_readings(collector->counts, collector->job,
				     ended && latest.has_counts ? latest.counts : NULL, 1);
	if (!APPEND(preload->threads, preload->thread_count, thread))
		free(thread.counters);
}

static void add_threads(const struct collector *collector)
{
	const struct preload_shm *shm = collector->shm;
	size_t unfinished = 0;

	for (size_t i = 0; i < shm_at_most(shm->thread_count, SHM_THREADS); i++) {
		uint32_t state = shm->threads[i].tid > 0 ? shm->threads[i].state : THREAD_BLANK;
		bool exact = i < collector->monitor->count && collector->monitor->samples[i].exact;
		if (state == THREAD_RUNNING || state == THREAD_ENDED)
			add_thread(collector, i);
		unfinished += state == THREAD_RUNNING && !(exact && collector->counts->count == 0);
	}
	if (unfinished > 0)
		record_note(collector->job->record, "threads", REASON_LOWER_BOUND,
			    "%zu took no last reading, being killed, replaced or still running: "
			    "CPU time is as last sampled, and counters are missing",
			    unfinished);
}

static void add_heaps(struct preload_data *preload, const struct preload_shm *shm)
{
	for (int heap = 0; heap < HEAP_KINDS; heap++) {
		struct heap_use *use = heap == HEAP_HOST ? &preload->heap : &preload->device_heap;
		for (int stripe = 0; stripe < SHM_STRIPES; stripe++) {
			use->allocations += (double)shm->stripes[stripe].allocations[heap];
			use->allocated_bytes += (double)shm->stripes[stripe].bytes[heap];
		}
		use->peak_bytes = (double)shm->heap_peak[heap];
	}
}

static void add_components(struct record *record, const struct preload_shm *shm, size_t count)
{
	struct component *components = record->preload.components;

	for (size_t i = 0; i < count; i++) {
		if (!shm->components[i].loaded)
			continue;
		SHM_TEXT(components[i].name, shm->components[i].name);
		SHM_TEXT(components[i].unit, shm->components[i].unit);
		/* Names are the keys of an object. */
		for (size_t earlier = 0; earlier < i; earlier++)
			if (same(components[earlier].name, components[i].name))
				snprintf(components[i].name, sizeof(components[i].name), "%.*s#%zu",
					 SHM_LABEL_SIZE - 4, shm->components[i].name, i + 1);
	}
}

static void note_errors(struct record *record, const struct preload_shm *shm)
{
	static const struct {
		enum reason reason;
		const char *name, *text;
	} error_counts[SHM_ERRORS] = {
		[SHM_ERROR_NO_NODE] = { REASON_OVER_LIMIT, "regions",
					"calls dropped beyond " MOST_NODES
					" regions or 4 MiB of names" },
		[SHM_ERROR_TOO_DEEP] = { REASON_OVER_LIMIT, "regions",
					 "calls dropped below a depth of " MOST_DEPTH },
		[SHM_ERROR_NO_THREAD_SLOT] = { REASON_OVER_LIMIT, "threads",
					       "dropped from the list beyond " MOST_THREADS },
		[SHM_ERROR_NO_LOOSE_RANGE] = { REASON_OVER_LIMIT, "regions",
					       "ranges dropped beyond " MOST_LOOSE_RANGES
					       " that were started and not ended" },
		[SHM_ERROR_STRAY_POP] = { REASON_UNBALANCED_REGIONS, "regions",
					  "unbalanced pops of a region that was not open" },
		[SHM_ERROR_MISSING_POP] = { REASON_UNBALANCED_REGIONS, "regions",
					    "unbalanced pushes, ended with the region "
					    "around them" },
		[SHM_ERROR_STRAY_RESUME] = { REASON_UNBALANCED_REGIONS, "regions",
					     "unbalanced resumes without a pause" },
		[SHM_ERROR_NO_COUNTERS] = { REASON_HELPER_WARNING, "helper",
					    "threads that could not open their counters, or "
					    "whose program closed them" },
		[SHM_ERROR_SANDBOXED] = { REASON_HELPER_WARNING, "helper",
					  "programs that it left alone once they prepared a "
					  "seccomp sandbox" },
		[SHM_ERROR_NO_ADDRESS_SPACE] = { REASON_HELPER_WARNING, "helper",
						 "programs in which it ran out of address space, "
						 "and stopped" },
	};

	for (int i = 0; i < SHM_ERRORS; i++) {
		uint64_t count = shm->error_counts[i];
		if (count > 0 && (i != SHM_ERROR_NO_THREAD_SLOT ||
				  preload_has(&record->preload, MODULE_THREADS)))
			record_warn(record, error_counts[i].name, error_counts[i].reason,
				    "%s: %" PRIu64, error_counts[i].text, count);
	}
}

static void note_pauses(struct record *record, const struct preload_shm *shm, bool started_paused)
{
	if (started_paused && shm->switches[false] == 0)
		record_warn(record, "paused", REASON_NOTHING_SEEN,
			    "no region or kernel was counted, since the program never called "
			    "cudaProfilerStart, roctxProfilerResume or timem_resume");
	else if (started_paused || shm->switches[true] > 0)
		record_warn(
			record, "paused", REASON_PART_OF_RUN,
			"regions and kernels leave out the pauses; the totals cover the whole run");
}

static void add_notes(struct record *record, const struct preload_shm *shm)
{
	static const char *const unseen[MODULE_COUNT] = {
#define MODULE(id, name, note) note,
#include "base/modules.def"
#undef MODULE
	};
	/* The ranges module also serves to hear of pauses. */
	uint32_t active = shm->active_modules |
			  (record_find_note(record, "paused") ? 1U << MODULE_RANGES : 0);
	char text[SHM_NOTE_SIZE];

	for (const struct shm_note *note = shm->notes; note < shm->notes + SHM_NOTES; note++) {
		uint32_t topic = note->topic;
		SHM_TEXT(text, note->text);
		if (topic > 0)
			record_warn(record,
				    topic <= MODULE_COUNT ? module_names[topic - 1] : "helper",
				    REASON_HELPER_WARNING, "%s", text);
	}
	for (int module = 0; module < MODULE_COUNT; module++)
		if (preload_has(&record->preload, module) && unseen[module] &&
		    !(active >> module & 1) && !record_find_note(record, module_names[module]))
			record_warn(record, module_names[module], REASON_NOTHING_SEEN, "%s",
				    unseen[module]);
}

void collect_job_data(const struct collector *collector)
{
	struct record *record = collector->job->record;

	if (preload_has(&record->preload, MODULE_THREADS))
		add_threads(collector);
	add_heaps(&record->preload, collector->shm);
	add_components(record, collector->shm, collector->job->plan->component_count);
	note_errors(record, collector->shm);
	note_pauses(record, collector->shm, collector->job->plan->starts_paused);
	add_notes(record, collector->shm);
}
