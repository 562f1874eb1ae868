#include "config.h"

#include "sources/process/recount.h"
#include "unit.h"

#include <unistd.h>

/* A table that holds this very process, so that the scans read real files. */
static struct process *scan_self(struct tree *tree)
{
	static const struct excluded_pids none;

	*tree = (struct tree){ .excluded = &none };
	tree_add(tree, getpid());
	tree_scan(tree, SCAN_FULL, 1);
	return tree_find(tree, getpid());
}

TEST(same_pid_with_a_new_start_time_is_a_new_process)
{
	struct tree tree;
	struct process *self = scan_self(&tree);

	assert_int_equal(self->presence, PROCESS_NEW);
	tree_scan(&tree, SCAN_FULL, 2);
	assert_int_equal(self->presence, PROCESS_ACTIVE);
	self->stat.start_ticks--;
	tree_scan(&tree, SCAN_FULL, 3);
	assert_int_equal(self->presence, PROCESS_GONE);
	tree_scan(&tree, SCAN_FULL, 4);
	assert_null(tree_find(&tree, getpid()));

	tree_add(&tree, getpid());
	tree_scan(&tree, SCAN_FULL, 5);
	assert_int_equal(tree_find(&tree, getpid())->first_seen, 5);
	tree_free(&tree);
}

static bool give_up(void *answer)
{
	return answer != NULL;
}

TEST(full_smaps_agrees_with_the_rollup)
{
	struct recount with = { 0 }, without = { .lacks_rollup = true };
	struct memory memory = { 0 };
	struct tree tree;
	struct process *self = scan_self(&tree);
	const struct pages *anonymous = &self->memory.of[PAGES_ANONYMOUS];

	memory_update(&memory, &tree, &(struct memory_faults){ 0 });
	assert_false(recount_memory(&with, &memory, &tree, give_up, self));
	assert_true(recount_memory(&without, &memory, &tree, give_up, NULL));
	double from_smaps = (double)anonymous->share;
	assert_true(anonymous->pool->is_recounted && from_smaps > 0);
	assert_true(recount_memory(&with, &memory, &tree, give_up, NULL));
	assert_close((double)anonymous->share, from_smaps, MIB);
	page_pools_free(&memory.pools);
	tree_free(&tree);
}

TEST(table_finds_every_pid)
{
	struct tree tree = { 0 };

	for (pid_t pid = 1; pid <= 5000; pid++)
		tree_add(&tree, pid * 512);
	for (pid_t pid = 1; pid <= 5000; pid++) {
		assert_int_equal(tree_find(&tree, pid * 512)->pid, pid * 512);
		assert_null(tree_find(&tree, pid * 512 + 1));
	}
	tree_free(&tree);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(same_pid_with_a_new_start_time_is_a_new_process),
		cmocka_unit_test(full_smaps_agrees_with_the_rollup),
		cmocka_unit_test(table_finds_every_pid),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
