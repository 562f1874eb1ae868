/* Pruning a profile, and the times of its functions. */
#include "config.h"

#include "record/profile.h"
#include "unit.h"

static uint32_t add(struct call_tree *tree, uint32_t parent, const char *name, double cpu_s,
		    double wait_s)
{
	const struct frame frame = { .name = (char *)name, .kind = FRAME_NATIVE_CODE };
	uint32_t id = profile_add(tree, parent, &frame, cpu_s, wait_s);

	assert_int_not_equal(id, 0);
	return id;
}

/* Whole seconds, so that sums are exact. */
static struct call_tree random_tree(uint64_t seed)
{
	struct call_tree tree = { .schema = &profile_node_schema };

	for (uint32_t left = 1 + seeded_random(&seed) % 300; left > 0; left--) {
		char name[] = { (char)('a' + seeded_random(&seed) % 6), '\0' };
		uint32_t parent = seeded_random(&seed) % (tree.count + 1),
			 cpu = seeded_random(&seed) % 9;
		add(&tree, parent, name, cpu, seeded_random(&seed) % 3);
	}
	return tree;
}

static void assert_totals_are_kept(const struct call_tree *pruned, const struct call_tree *whole)
{
	struct profile_total *before = profile_totals(whole), *after = profile_totals(pruned);
	uint32_t ids[301] = { 0 };

	for (uint32_t id = 0; id <= pruned->count; id++) {
		if (id && call_tree_frame(pruned, id)->kind == FRAME_OTHER)
			continue;
		if (id)
			ids[id] = call_tree_find(whole, ids[profile_node(pruned, id)->node.parent],
						 call_tree_frame(pruned, id));
		assert_true(after[id].cpu_s == before[ids[id]].cpu_s);
		assert_true(after[id].wait_s == before[ids[id]].wait_s);
	}
	free(before);
	free(after);
}

TEST(pruning_keeps_every_total_and_uses_its_room)
{
	for (uint64_t seed = 0; seed < 300; seed++) {
		struct call_tree whole = random_tree(seed), pruned = random_tree(seed);
		size_t most = 1 + seed % 97;

		assert_true(profile_prune(&pruned, 2 * most) && profile_prune(&pruned, most));
		assert_in_range(pruned.count, excess(MIN(most, whole.count), 2), most);
		assert_totals_are_kept(&pruned, &whole);
		call_tree_free(&whole);
		call_tree_free(&pruned);
	}
}

TEST(long_waits_do_not_crowd_out_cpu_time)
{
	struct call_tree tree = { .schema = &profile_node_schema };

	for (char name[] = "a"; *name < 'k'; ++*name)
		add(&tree, 0, name, 0, 1000);
	add(&tree, 0, "hot", 1, 0);
	assert_true(profile_prune(&tree, 2));
	assert_string_equal(call_tree_frame(&tree, 1)->name, PROFILE_OTHER_STACKS);
	assert_string_equal(call_tree_frame(&tree, 2)->name, "hot");
	call_tree_free(&tree);
}

TEST(recursion_counts_once_at_any_depth)
{
	struct call_tree tree = { .schema = &profile_node_schema };
	uint32_t top = add(&tree, 0, "main", 1, 0), id = top;
	size_t count;

	for (int depth = 0; depth < 1000; depth++)
		id = add(&tree, id, "down", 1, 2);
	add(&tree, add(&tree, top, "other", 0, 0), "down", 5, 0);
	assert_int_equal(tree.count, 1 + PROFILE_DEPTH_MOST + 2);
	struct profile_function *functions = profile_functions(&tree, &count);
	assert_int_equal(count, 3);
	assert_true(functions[0].self_s == 1005 && functions[0].total_s == 1005 &&
		    functions[0].wait_s == 2000);
	assert_true(functions[1].self_s == 1 && functions[1].total_s == 1006);
	free(functions);
	call_tree_free(&tree);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pruning_keeps_every_total_and_uses_its_room),
		cmocka_unit_test(long_waits_do_not_crowd_out_cpu_time),
		cmocka_unit_test(recursion_counts_once_at_any_depth),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
