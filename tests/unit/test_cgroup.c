#include "config.h"

#include "record/metric.h"
#include "sources/limits/cgroup.h"
#include "unit.h"

static void assert_located(const char *mounts_fixture, const char *memberships,
			   const char *controller, int version, const char *directory)
{
	struct buf mounts = fixture(mounts_fixture);
	struct cgroup cgroup;

	cgroup_locate(&cgroup, controller, memberships, mounts.data);
	assert_int_equal(cgroup.version, version);
	assert_string_equal(buf_text(&cgroup.directory), directory);
	cgroup_free(&cgroup);
	buf_free(&mounts);
}

TEST(hybrid_host)
{
	static const char memberships[] =
		"5:cpuset:/a\n4:cpu,cpuacct:/b\n3:memory:/slurm/uid_5/job_7\n0::/c:d\n";

	assert_located("cgroup/mountinfo-hybrid", memberships, "memory", 1,
		       "/sys/fs/cgroup/memory/slurm/uid_5/job_7");
	assert_located("cgroup/mountinfo-hybrid", memberships, "cpu", 1,
		       "/sys/fs/cgroup/cpu,cpuacct/b");
	assert_located("cgroup/mountinfo-hybrid", memberships, "pids", 2,
		       "/sys/fs/cgroup/unified/c:d");
	assert_located("cgroup/mountinfo-hybrid", "0::/\n", "memory", 2, "/sys/fs/cgroup/unified");
}

TEST(container_that_mounts_part_of_the_hierarchy)
{
	assert_located("cgroup/mountinfo-container", "3:memory:/docker/abc\n", "memory", 1,
		       "/cgroup root/memory");
	assert_located("cgroup/mountinfo-container", "3:memory:/docker/abc/inner\n", "memory", 1,
		       "/cgroup root/memory/inner");
	assert_located("cgroup/mountinfo-container", "3:memory:/docker/abcd\n", "memory", 0, "");
}

TEST(nothing_to_find)
{
	assert_located("cgroup/mountinfo-hybrid", "", "memory", 0, "");
	assert_located("cgroup/mountinfo-hybrid", "0::/../outside\n", "memory", 0, "");
	assert_located("cgroup/mountinfo-container", "0::/\n", "memory", 0, "");
}

static struct cgroup fixture_group(int version, const char *path)
{
	struct cgroup cgroup = { .version = version };

	buf_printf(&cgroup.directory, "%s/cgroup/v%d", getenv("FIXTURES"), version);
	cgroup.mount_len = cgroup.directory.len;
	buf_puts(&cgroup.directory, path);
	return cgroup;
}

TEST(tightest_ancestor)
{
	for (int version = 1; version <= 2; version++) {
		struct cgroup step = fixture_group(version, "/job/step"),
			      root = fixture_group(version, "");
		uint64_t kills;

		assert_close(cgroup_memory_limit(&step), 800 * MIB, 0);
		assert_close(cgroup_cpu_limit(&step), 1.5, 0);
		assert_true(cgroup_oom_kills(&step, &kills));
		assert_int_equal(kills, 2);
		assert_false(measured(cgroup_memory_limit(&root)) ||
			     measured(cgroup_cpu_limit(&root)));
		cgroup_free(&step);
		cgroup_free(&root);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hybrid_host),
		cmocka_unit_test(container_that_mounts_part_of_the_hierarchy),
		cmocka_unit_test(nothing_to_find),
		cmocka_unit_test(tightest_ancestor),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
