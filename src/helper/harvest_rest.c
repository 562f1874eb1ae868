#include "config.h"

#include "helper/harvest.h"

#include <inttypes.h>
#include <stdio.h>

#define STRINGIFY(number) #number
#define TEXT_OF(number) STRINGIFY(number)
#define MOST_NODES TEXT_OF(BOARD_NODES)
#define MOST_DEPTH TEXT_OF(BOARD_DEPTH)
#define MOST_THREADS TEXT_OF(BOARD_THREADS)

static void add_thread(const struct harvest *harvest, size_t index)
{
	struct inside *inside = &harvest->job->record->inside;
	const struct board_thread *slot = &harvest->board->threads[index];
	struct board_reading latest = follow_latest(harvest->follow, slot, index);
	struct thread_use thread = { .pid = slot->pid,
				     .tid = slot->tid,
				     .cpu_s = to_seconds(MAX(latest.cpu_ns, 0)) };
	bool ended = slot->state == THREAD_ENDED;

	BOARD_TEXT(thread.name, slot->name);
	if (!ended && index < harvest->follow->count && harvest->follow->sightings[index].name[0])
		BOARD_TEXT(thread.name, harvest->follow->sightings[index].name);
	struct thread_use *threads =
		array_grow(inside->threads, inside->thread_count, sizeof(*threads));
	if (!threads)
		return;
	inside->threads = threads;
	thread.counts = counts_work_out(harvest->counts, harvest->job,
					ended && latest.has_counts ? latest.counts : NULL, 1);
	if (thread.counts)
		threads[inside->thread_count++] = thread;
}

static void add_threads(const struct harvest *harvest)
{
	const struct board *board = harvest->board;
	size_t unfinished = 0;

	for (size_t i = 0; i < board_at_most(board->thread_count, BOARD_THREADS); i++) {
		uint32_t state = board->threads[i].state;
		bool exact = i < harvest->follow->count && harvest->follow->sightings[i].exact;
		if (state == THREAD_RUNNING || state == THREAD_ENDED)
			add_thread(harvest, i);
		unfinished +=
			state == THREAD_RUNNING && !(exact && harvest->counts->tap_count == 0);
	}
	if (unfinished > 0)
		record_note(harvest->job->record, "threads",
			    "%zu took no last reading, being killed, replaced or still running: "
			    "CPU time is as last sampled, and counters are missing",
			    unfinished);
}

static void add_heaps(struct inside *inside, const struct board *board)
{
	for (int heap = 0; heap < HEAP_KINDS; heap++) {
		struct heap_use *use = &inside->heap[heap];
		for (int stripe = 0; stripe < BOARD_STRIPES; stripe++) {
			use->allocations += (double)board->stripes[stripe].allocations[heap];
			use->allocated_bytes += (double)board->stripes[stripe].bytes[heap];
		}
		use->peak_bytes = (double)board->heap_peak[heap];
	}
}

static void add_components(struct record *record, const struct board *board, size_t count)
{
	struct component *components = record->inside.components;

	for (size_t i = 0; i < count; i++) {
		if (!board->components[i].loaded)
			continue;
		BOARD_TEXT(components[i].name, board->components[i].name);
		BOARD_TEXT(components[i].unit, board->components[i].unit);
		/* Names are the keys of an object. */
		for (size_t earlier = 0; earlier < i; earlier++)
			if (same(components[earlier].name, components[i].name))
				snprintf(components[i].name, sizeof(components[i].name), "%.*s#%zu",
					 BOARD_LABEL_SIZE - 4, board->components[i].name, i + 1);
	}
}

static void note_mishaps(struct record *record, const struct board *board)
{
	static const struct {
		const char *name, *text;
	} mishaps[MISHAP_COUNT] = {
		[MISHAP_NO_NODE] = { "regions", "calls dropped beyond " MOST_NODES
						" regions or 4 MiB of names" },
		[MISHAP_TOO_DEEP] = { "regions", "calls dropped below a depth of " MOST_DEPTH },
		[MISHAP_NO_THREAD_SLOT] = { "threads",
					    "dropped from the list beyond " MOST_THREADS },
		[MISHAP_STRAY_POP] = { "regions", "unbalanced pops of a region that was not open" },
		[MISHAP_MISSING_POP] = { "regions",
					 "unbalanced pushes, ended with the region around them" },
		[MISHAP_STRAY_RESUME] = { "regions", "unbalanced resumes without a pause" },
		[MISHAP_NO_COUNTERS] = { "helper", "threads that could not open their counters, or "
						   "whose program closed them" },
	};

	for (int i = 0; i < MISHAP_COUNT; i++) {
		uint64_t count = board->mishaps[i];
		if (count > 0 &&
		    (i != MISHAP_NO_THREAD_SLOT || inside_has(&record->inside, MODULE_THREADS)))
			record_warn(record, mishaps[i].name, "%s: %" PRIu64, mishaps[i].text,
				    count);
	}
}

static void add_notes(struct record *record, const struct board *board)
{
	static const char *const unseen[MODULE_COUNT] = {
#define MODULE(id, name, note) note,
#include "wire/modules.def"
#undef MODULE
	};
	char text[BOARD_NOTE_SIZE];

	for (const struct board_note *note = board->notes; note < board->notes + BOARD_NOTES;
	     note++) {
		uint32_t topic = note->topic;
		BOARD_TEXT(text, note->text);
		if (topic > 0)
			record_warn(record,
				    topic <= MODULE_COUNT ? module_names[topic - 1] : "helper",
				    "%s", text);
	}
	for (int module = 0; module < MODULE_COUNT; module++)
		if (inside_has(&record->inside, module) && unseen[module] &&
		    !(board->active_modules >> module & 1) &&
		    !record_find_note(record, module_names[module]))
			record_warn(record, module_names[module], "%s", unseen[module]);
}

void harvest_rest(const struct harvest *harvest)
{
	struct record *record = harvest->job->record;

	if (inside_has(&record->inside, MODULE_THREADS))
		add_threads(harvest);
	add_heaps(&record->inside, harvest->board);
	add_components(record, harvest->board, harvest->job->plan->component_count);
	note_mishaps(record, harvest->board);
	add_notes(record, harvest->board);
}
