#include "config.h"

#include "programs/probe/visible.h"
#include "unit.h"

/* The keys that are left, as letters. */
static void assert_chooses(const char *value, const char *expected)
{
	struct candidates candidates = {
		.list = { { "GPU-aa11", 'a' },
			  { "GPU-aa22", 'b' },
			  { "", 'c' },
			  { "MIG-77", 'm' } },
		.count = 4,
		.numbered = 3,
	};
	char keys[5] = "";

	visible_narrow(&candidates, value);
	for (size_t i = 0; i < candidates.count; i++)
		keys[i] = (char)candidates.list[i].key;
	assert_string_equal(keys, expected);
}

TEST(numbers_choose_in_their_order)
{
	assert_chooses("2,0", "ca");
	assert_chooses(" 1 , 2 ", "bc");
	assert_chooses("0,", "a");
	assert_chooses("", "");
}

TEST(a_uuid_may_be_cut_short_while_it_is_unique)
{
	assert_chooses("GPU-aa22,0", "ba");
	assert_chooses("gpu-AA1", "a");
	assert_chooses("MIG-7", "m");
	assert_chooses("GPU-aa", "");
	assert_chooses("MIG-", "");
	assert_chooses("GPU-aa111", "");
}

TEST(the_list_ends_at_the_first_bad_entry)
{
	assert_chooses("1,-1,0", "b");
	assert_chooses("1,3,0", "b");
	assert_chooses("1,,0", "b");
	assert_chooses("1,GPU-aa22,0", "b");
	assert_chooses("1x", "");
	assert_chooses("99999999999999999999999", "");
	assert_chooses("NoDevFiles", "");
}

TEST(numbers_are_told_from_names)
{
	assert_true(visible_has_numbers("GPU-1, 2"));
	assert_false(visible_has_numbers("GPU-1,MIG-2"));
	assert_false(visible_has_numbers(""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_choose_in_their_order),
		cmocka_unit_test(a_uuid_may_be_cut_short_while_it_is_unique),
		cmocka_unit_test(the_list_ends_at_the_first_bad_entry),
		cmocka_unit_test(numbers_are_told_from_names),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
