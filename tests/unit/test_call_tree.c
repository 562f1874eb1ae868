/* The call tree: its order, its frames, and merging. */
#include "config.h"

#include "record/record.h"
#include "unit.h"

#include <stdio.h>

#define WALL offsetof(struct region, wall_s)

static uint32_t add(struct record *record, uint32_t parent, const char *name, double wall_s)
{
	struct call_tree *tree = &record->preload.regions;
	uint32_t id = call_tree_add(tree, parent, &(struct frame){ .name = (char *)name });

	assert_int_not_equal(id, 0);
	((struct region *)call_tree_node(tree, id))->wall_s = wall_s;
	return id;
}

/* `expected` has "DEPTH:NAME=WALL " for each node. Frees the record. */
static void assert_tree(struct record *record, const char *expected)
{
	const struct call_tree *tree = &record->preload.regions;
	struct buf text = { 0 };

	for (uint32_t id = 0; (id = call_tree_next(tree, id));) {
		const struct region *region = call_tree_node(tree, id);
		buf_printf(&text, "%u:%s=%g ", region->node.depth, call_tree_frame(tree, id)->name,
			   region->wall_s);
	}
	assert_string_equal(buf_text(&text), expected);
	buf_free(&text);
	record_free(record);
}

static bool merge(struct record *sum, struct record *more, size_t most)
{
	bool is_whole = call_tree_merge(&sum->preload.regions, &more->preload.regions, most,
					(struct merge_scope){ 0 });

	record_free(more);
	return is_whole;
}

TEST(nodes_come_before_their_children_and_share_frames)
{
	struct record record;

	record_init(&record);
	uint32_t a = add(&record, 0, "a", 9), b = add(&record, 0, "b", 1);
	add(&record, add(&record, a, "b", 4), "a", 3);
	add(&record, a, "c", 2);
	assert_int_equal(record.preload.regions.frame_count, 3);
	assert_true(call_tree_self(&record.preload.regions, a, WALL) == 3);
	assert_true(call_tree_self(&record.preload.regions, b, WALL) == 1);
	assert_tree(&record, "0:a=9 1:b=4 2:a=3 1:c=2 0:b=1 ");
}

TEST(frames_differ_by_kind_file_and_line)
{
	static char name[] = "f", one[] = "a.c", other[] = "b.c";
	const struct frame frames[] = { { .name = name },
					{ .name = name, .kind = FRAME_FUNCTION },
					{ .name = name, .file = one },
					{ .name = name, .file = other },
					{ .name = name, .file = one, .line = 2 } };
	struct record record;

	record_init(&record);
	for (size_t i = 0; i < 2 * COUNT_OF(frames); i++)
		call_tree_add(&record.preload.regions, 0, &frames[i % COUNT_OF(frames)]);
	assert_int_equal(record.preload.regions.frame_count, COUNT_OF(frames));
	record_free(&record);
}

TEST(merging_goes_by_path_and_stops_at_the_limit)
{
	for (size_t most = 3; most <= 5; most += 2) {
		struct record sum, more;

		record_init(&sum);
		record_init(&more);
		add(&sum, add(&sum, 0, "a", 5), "x", 1);
		uint32_t a = add(&more, 0, "a", 7);
		add(&more, a, "y", 2);
		add(&more, add(&more, 0, "x", 4), "z", 3);
		add(&more, a, "x", 1);
		assert_int_equal(merge(&sum, &more, most), most == 5);
		assert_tree(&sum,
			    most == 5 ? "0:a=12 1:x=2 1:y=2 0:x=4 1:z=3 " : "0:a=12 1:x=2 1:y=2 ");
	}
}

TEST(every_node_of_a_large_tree_is_found_again)
{
	struct record records[2];
	char name[16];

	for (int copy = 0; copy < 2; copy++) {
		uint64_t generator = 1;
		record_init(&records[copy]);
		for (uint32_t count = 0; count < 5000; count++) {
			snprintf(name, sizeof(name), "%u", count);
			add(&records[copy], seeded_random(&generator) % (count + 1), name, 1);
		}
	}
	assert_true(merge(&records[0], &records[1], SIZE_MAX));
	assert_int_equal(records->preload.regions.count, 5000);
	for (uint32_t id = 1; id <= 5000; id++)
		assert_true(
			((struct region *)call_tree_node(&records->preload.regions, id))->wall_s ==
			2);
	record_free(records);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nodes_come_before_their_children_and_share_frames),
		cmocka_unit_test(frames_differ_by_kind_file_and_line),
		cmocka_unit_test(merging_goes_by_path_and_stops_at_the_limit),
		cmocka_unit_test(every_node_of_a_large_tree_is_found_again),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
