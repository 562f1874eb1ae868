/*
 * The shared memory of the probe and of the helper. Each starts as a sound one, and the input is a
 * list of stray writes: a part, an offset of two bytes, a length, and so many bytes.
 */
#include "config.h"

#include "fuzz.h"

#include "base/clock.h"
#include "gpu/tally.h"
#include "gpu/watch.h"
#include "helper/harvest.h"

#include <limits.h>
#include <stdlib.h>

#define START (100 * SECOND)
#define END (102 * SECOND)

/* The boards are too large to clear whole, and all but their first entries are alike. */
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

static void add_gpu(struct gpu_panel *panel)
{
	struct gpu_device *device = &panel->devices[panel->count++];
	struct gpu_tally tally = { 0 };

	for (int64_t time = START; time <= END; time += SECOND)
		tally_add(&tally,
			  &(struct gpu_reading){
				  time, { 100, GIB, GIB, MIB, 50, 40 }, time / 1000, 1e-4, true });
	gpu_device_publish(device, &tally);
	device->identity = (struct gpu_identity){ "A GPU", "0000:10:00.0", false };
	panel->wanted = true;
	panel->phase = PHASE_DONE;
}

void fuzz_gpu_board(struct input *input)
{
	static struct gpu_board board;
	struct gpu_panel *panel = &board.panels[VENDOR_NVIDIA];
	const struct part parts[] = { { panel, offsetof(struct gpu_panel, devices) },
				      { &panel->devices[0], sizeof(struct gpu_device) },
				      { &panel->devices[1], sizeof(struct gpu_device) } };
	struct outsiders outsiders = { 0 };
	struct record record;
	struct row row;
	struct gpu_watch watch = {
		.record = &record,
		.outsiders = &outsiders,
		.board = &board,
		.probe = { .pid = INT_MAX, .channel = -1, .outsiders = &outsiders },
	};

	/* As reaped, so that nobody is waited for or signalled. */
	REQUIRE(outsiders_add(&outsiders, watch.probe.pid, 0));
	outsiders.list->reaped = true;
	input->taken = input->count;
	clear(parts, COUNT_OF(parts));
	add_gpu(panel);
	add_gpu(panel);
	scribble(parts, COUNT_OF(parts), input);
	record_of_a_run(&record);
	row = record_totals(&record);
	gpu_watch_levels(&watch, &row);
	record.timeline.limit = 1;
	timeline_add(&record.timeline, &row);
	struct gpu_moment moment = gpu_watch_moment(&watch);
	REQUIRE(!isinf(moment.energy_j) && !(moment.memory_bytes < 0));
	gpu_watch_finish(&watch, START, END);
	REQUIRE(record.gpu_count <= GPUS_MOST);
	require_sound_outputs(&record);
	record_free(&record);
	free(outsiders.list);
}

static void fill_board(struct board *board)
{
	static const char names[] = "\0outer\0inner\0MPI_Send";
	static const struct {
		uint32_t parent, kind, name;
	} nodes[] = { { 0, NODE_MARKED, 1 }, { 1, NODE_OPENMP, 7 }, { 0, NODE_MPI, 13 } };

	memcpy(board->names, names, sizeof(names));
	board->active_modules = board->modules = (1U << MODULE_COUNT) - 1;
	board->node_count = 1;
	board->components[0].loaded = board->components[1].loaded = true;
	for (size_t i = 0; i < COUNT_OF(nodes); i++) {
		struct board_node *node = &board->nodes[board->node_count++];
		node->parent = nodes[i].parent;
		node->kind = nodes[i].kind;
		node->name = nodes[i].name;
		node->calls = node->heap[HEAP_HOST].allocations = node->components[0].calls = 1;
		node->wall_ns = node->cpu_ns = node->counts[0].value = SECOND / 2;
		struct board_thread *thread = &board->threads[board->thread_count++];
		thread->state = THREAD_RUNNING + i;
		thread->node = i + 1;
		thread->last = (struct board_reading){ START, 1, true, { { 1, 1, 1 } } };
		thread->final = (struct board_reading){ END, SECOND, true, { { 9, 9, 9 } } };
	}
}

static void harvest_board(const struct board *board, struct record *record)
{
	struct event event = { .verdict = EVENT_FOUND, .term_count = 1, .formula = "N0|" };
	struct panel panel = { .dials = &(struct dial){ 0 }, .count = 1 };
	struct counts counts = { 1, { { panel.dials, 0 } } };
	struct job job = { .plan = &(struct plan){ .component_count = 2 },
			   .record = record,
			   .panel = &panel,
			   .events = &event };
	struct follow follow = { 0 };
	struct gpu_share share = { 0 };
	struct harvest harvest = { &job, board, &counts, &follow, &share };

	gpu_share_update(&share, board, &follow, &(struct gpu_moment){ START, 0, GIB }, START);
	follow_look(&follow, board, 0);
	gpu_share_update(&share, board, &follow, &(struct gpu_moment){ END, 200, GIB }, END);
	harvest_regions(&harvest);
	harvest_rest(&harvest);
	follow_free(&follow);
	free(share.nodes);
}

void fuzz_helper_board(struct input *input)
{
	static struct board board;
	const struct part parts[] = {
		{ &board.loads, offsetof(struct board, notes[2]) - offsetof(struct board, loads) },
		{ board.nodes, 6 * sizeof(*board.nodes) },
		{ board.threads, 4 * sizeof(*board.threads) },
		{ board.names, BOARD_NAME_SIZE + 32 },
		{ board.components[0].name, 2 * BOARD_LABEL_SIZE + sizeof(uint32_t) },
		{ board.components[1].name, 2 * BOARD_LABEL_SIZE + sizeof(uint32_t) },
		{ board.heap_peak, sizeof(board.heap_peak) },
		{ board.stripes, sizeof(*board.stripes) },
	};
	struct record record;

	input->taken = input->count;
	clear(parts, COUNT_OF(parts));
	fill_board(&board);
	scribble(parts, COUNT_OF(parts), input);
	record_of_a_run(&record);
	record.inside = (struct inside){ .asked = true, .loaded = true, .modules = board.modules };
	record.counters = calloc(1, sizeof(*record.counters));
	REQUIRE(record.counters);
	record.counters[record.counter_count++] = (struct counter){ "cycles", 1e9, 1, false };
	harvest_board(&board, &record);
	for (size_t i = 0, deepest = 0; i < record.inside.region_count; i++) {
		REQUIRE(record.inside.regions[i].depth <= deepest);
		deepest = record.inside.regions[i].depth + 1;
	}
	require_sound_outputs(&record);
	record_free(&record);
}
