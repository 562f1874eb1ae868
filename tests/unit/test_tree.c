#include "config.h"

#include "sources/process/memory.h"
#include "unit.h"

#include <unistd.h>

/* A table that holds this very process, so that the scans read real files. */
static struct process *scan_self(struct tree *tree)
{
	static const struct excluded_pids none;

	*tree = (struct tree){ .excluded = &none };
	tree_add(tree, getpid());
	tree_scan(tree, 1);
	return tree_find(tree, getpid());
}

TEST(same_pid_with_a_new_start_time_is_a_new_process)
{
	struct tree tree;
	struct process *self = scan_self(&tree);

	assert_int_equal(self->presence, PROCESS_NEW);
	tree_scan(&tree, 2);
	assert_int_equal(self->presence, PROCESS_ACTIVE);
	self->stat.start_ticks--;
	tree_scan(&tree, 3);
	assert_int_equal(self->presence, PROCESS_GONE);
	tree_scan(&tree, 4);
	assert_null(tree_find(&tree, getpid()));

	tree_add(&tree, getpid());
	tree_scan(&tree, 5);
	assert_int_equal(tree_find(&tree, getpid())->first_seen, 5);
	tree_free(&tree);
}

static bool give_up(void *answer)
{
	return answer != NULL;
}

TEST(full_smaps_agrees_with_the_rollup)
{
	struct memory with = { 0 }, without = { .lacks_rollup = true };
	struct tree tree;
	struct process *self = scan_self(&tree);

	memory_update(&with, &tree);
	assert_false(memory_recount(&with, &tree, give_up, self));
	assert_true(memory_recount(&without, &tree, give_up, NULL));
	double from_smaps = (double)(self->memory.anonymous_share + self->memory.mapped_share);
	assert_true(self->memory.recounted && from_smaps > 0);
	assert_true(memory_recount(&with, &tree, give_up, NULL));
	assert_close((double)(self->memory.anonymous_share + self->memory.mapped_share), from_smaps,
		     MIB);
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
