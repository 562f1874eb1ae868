#include "config.h"

#include "base/proc.h"
#include "unit.h"

#include <sys/sysmacros.h>
#include <unistd.h>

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

TEST(mappings)
{
	struct proc_mapping mapping;

	assert_true(proc_parse_mapping(
		"7f00a000-7f00d000 rw-s 00002000 00:1a 4711    /dev/shm/a b (deleted)\n",
		&mapping));
	assert_true(mapping.is_shared);
	assert_int_equal(mapping.address, 0x7f00a000);
	assert_int_equal(mapping.length, 0x3000);
	assert_int_equal(mapping.offset, 0x2000);
	assert_int_equal(mapping.device, makedev(0, 0x1a));
	assert_int_equal(mapping.inode, 4711);
	assert_string_equal(mapping.path, "/dev/shm/a b (deleted)\n");

	assert_true(proc_parse_mapping("1000-2000 rw-p 00000000 00:00 0 \n3000-", &mapping));
	assert_false(mapping.is_shared);
	assert_int_equal(*mapping.path, '\n');
	assert_false(proc_parse_mapping("1000-2000 rw\n3000-4000 rw-p 0 00:00 0\n", &mapping));
	assert_false(proc_parse_mapping("", &mapping));
}

TEST(totals_of_the_machine)
{
	struct proc_vmstat vmstat;

	assert_true(proc_parse_vmstat("nr_anon_pages 10\nnr_shmem 3\nnr_shmem_hugepages 50\n"
				      "pgfault 900\nthp_fault_alloc 2\nthp_collapse_alloc 1\n"
				      "thp_collapse_alloc_failed 70\n",
				      &vmstat));
	assert_int_equal(vmstat.anonymous, 10L * getpagesize());
	assert_int_equal(vmstat.shared, 3L * getpagesize());
	assert_int_equal(vmstat.faults, 900);
	assert_int_equal(vmstat.huge_faults, 3);
	/* As in a sandbox that only imitates the file. */
	assert_false(proc_parse_vmstat("nr_anon_pages 0\npgfault 0\n", &vmstat));
}

TEST(hugetlb_pages_in_use)
{
	uint64_t used;

	assert_true(proc_parse_hugetlb(
		"HugePages_Total: 10\nHugePages_Free: 4\nHugepagesize: 2048 kB\n", &used));
	assert_int_equal(used, 12 * MIB);
	/* Nothing says how much of a pool of another size is free. */
	assert_true(proc_parse_hugetlb(
		"HugePages_Total: 0\nHugepagesize: 2048 kB\nHugetlb: 1048576 kB\n", &used));
	assert_int_equal(used, GIB);
	assert_false(proc_parse_hugetlb("HugePages_Total: 0\nHugepagesize: 2048 kB\n", &used));
}

TEST(network_devices)
{
	struct buf text = fixture("proc/net-dev");
	struct proc_traffic traffic;

	proc_parse_traffic(text.data, &traffic);
	assert_memory_equal(
		&traffic,
		&((struct proc_traffic){ 12345678901 + 500, 2000 + 70, 777, { { 9008 }, { 24 } } }),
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
		cmocka_unit_test(mappings),
		cmocka_unit_test(totals_of_the_machine),
		cmocka_unit_test(hugetlb_pages_in_use),
		cmocka_unit_test(network_devices),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
