#include "config.h"

#include "sources/process/shared_memory.h"
#include "unit.h"

/* As a listing leaves it, when the machine's count has risen by `stray` for no known object. */
static struct shared_memory after_listing(uint64_t room, uint64_t stray)
{
	return (struct shared_memory){ .has_begun = true,
				       .known.room = room,
				       .most_hidden = room,
				       .stray = stray,
				       .machine_at_update = stray,
				       .machine_at_scan = stray };
}

/* A scan that finds the count where it was, and the faults of processes that ended unseen. */
static void scan(struct shared_memory *shared, uint64_t unseen)
{
	struct shared_activity activity = { .faulted = unseen, .unseen = unseen };
	struct machine_reader machine = { 0 };
	struct tree tree = { 0 };

	activity.before.is_known = true;
	activity.before.vm.shared = shared->machine_at_scan;
	assert_false(shared_memory_update(shared, &tree, &machine, &activity, 1));
}

TEST(faults_that_show_late_explain_an_earlier_rise)
{
	struct shared_memory shared = after_listing(80 * MIB, 80 * MIB);

	scan(&shared, 15 * MIB);
	assert_int_equal(shared.inferred, 15 * MIB);
	scan(&shared, 66 * MIB);
	assert_int_equal(shared.inferred, 80 * MIB);
	assert_int_equal(shared.doubt, 0);
}

TEST(faults_beyond_the_rise_are_a_doubt)
{
	struct shared_memory shared = after_listing(200 * MIB, 25 * MIB);

	scan(&shared, 80 * MIB);
	assert_int_equal(shared.inferred, 25 * MIB);
	assert_int_equal(shared.doubt, 55 * MIB);
}

TEST(faults_without_any_rise_were_private)
{
	struct shared_memory shared = after_listing(200 * MIB, 0);

	scan(&shared, 80 * MIB);
	assert_int_equal(shared.inferred + shared.doubt, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(faults_that_show_late_explain_an_earlier_rise),
		cmocka_unit_test(faults_beyond_the_rise_are_a_doubt),
		cmocka_unit_test(faults_without_any_rise_were_private),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
