#include "config.h"

#include "base/proc.h"
#include "unit.h"

TEST(stat_with_a_misleading_name)
{
	struct buf text = fixture("proc/stat");
	struct proc_stat stat;

	assert_true(proc_parse_stat(text.data, &stat));
	assert_string_equal(stat.name, "a) R 1\n(b");
	assert_int_equal(stat.state, 'S');
	assert_int_equal(stat.parent, 4100);
	assert_true(stat.forked_only && stat.ignores_children);
	assert_memory_equal(&stat.own, &((struct proc_use){ 1201, 3, 250, 31 }), sizeof(stat.own));
	assert_memory_equal(&stat.children, &((struct proc_use){ 90210, 7, 1100, 42 }),
			    sizeof(stat.own));
	assert_int_equal(stat.threads, 5);
	assert_int_equal(stat.start_ticks, 8675309);
	buf_free(&text);
}

TEST(stat_cut_short)
{
	struct buf text = fixture("proc/stat");
	struct proc_stat stat;

	for (size_t len = strstr(text.data, "8675309") - text.data; len-- > 0;) {
		buf_truncate(&text, len);
		assert_false(proc_parse_stat(text.data, &stat));
	}
	buf_free(&text);
}

TEST(status)
{
	struct buf text = fixture("proc/status");
	struct proc_status status;

	proc_parse_status(text.data, &status);
	assert_true(status.has_memory);
	assert_int_equal(status.resident, 205000 * KIB);
	assert_int_equal(status.resident_peak, 512000 * KIB);
	assert_int_equal(status.anonymous, 200000 * KIB);
	assert_int_equal(status.virtual_size, UINT64_C(21474836480) * KIB);
	assert_int_equal(status.huge, 4096 * KIB);
	assert_int_equal(status.voluntary_switches, 150);
	assert_int_equal(status.involuntary_switches, 545);
	buf_free(&text);

	proc_parse_status("Name:\tVmRSS: 5 kB\nState:\tZ (zombie)\n", &status);
	assert_false(status.has_memory);
}

TEST(io)
{
	struct buf text = fixture("proc/io");
	struct proc_io io;

	assert_true(proc_parse_io(text.data, &io));
	assert_memory_equal(&io, &((struct proc_io){ 323934931, 9007199254740993, 4096, 8192 }),
			    sizeof(io));
	assert_false(proc_parse_io("rchar: 1\n", &io));
	buf_free(&text);
}

TEST(smaps_rollup)
{
	struct buf text = fixture("proc/smaps_rollup");
	struct proc_smaps smaps;

	assert_true(proc_parse_smaps(text.data, &smaps));
	assert_int_equal(smaps.resident, 411000 * KIB);
	assert_int_equal(smaps.share, 82100 * KIB);
	assert_int_equal(smaps.anonymous, 409700 * KIB);
	assert_int_equal(smaps.anonymous_share, 82000 * KIB);
	assert_int_equal(smaps.huge_private, 2048 * KIB);
	assert_false(proc_parse_smaps("", &smaps));
	buf_free(&text);
}

TEST(smaps_of_an_old_kernel)
{
	struct buf text = fixture("proc/smaps-3.10");
	struct proc_smaps smaps;

	assert_true(proc_parse_smaps(text.data, &smaps));
	assert_int_equal(smaps.resident, 5000 * KIB);
	assert_int_equal(smaps.share, 2100 * KIB);
	/* The 1000 KiB of the file might all be in the share. */
	assert_int_equal(smaps.anonymous_share, 1100 * KIB);
	buf_free(&text);
}

TEST(network_devices)
{
	struct buf text = fixture("proc/net-dev");
	struct proc_traffic traffic;

	proc_parse_traffic(text.data, &traffic);
	assert_memory_equal(&traffic, &((struct proc_traffic){ 12345678901 + 500, 2000 + 70, 777 }),
			    sizeof(traffic));
	buf_free(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stat_with_a_misleading_name),
		cmocka_unit_test(stat_cut_short),
		cmocka_unit_test(status),
		cmocka_unit_test(io),
		cmocka_unit_test(smaps_rollup),
		cmocka_unit_test(smaps_of_an_old_kernel),
		cmocka_unit_test(network_devices),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
