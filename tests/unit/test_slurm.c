#include "config.h"

#include "sources/limits/slurm.h"
#include "unit.h"

/* `variables` is a list of NAME=VALUE without the SLURM_. */
static const char *look_up(void *variables, const char *name)
{
	for (const char **variable = variables; *variable; variable++) {
		const char *rest = after_prefix(*variable, name + strlen("SLURM_"));
		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

#define GRANT(...) slurm_grant(look_up, (const char *[]){ "JOB_ID=1", __VA_ARGS__, NULL })

static void assert_grant(struct slurm_grant grant, double mebibytes, double cpus, bool sole_task)
{
	assert_close(grant.memory_bytes, mebibytes * MIB, 0);
	assert_close(grant.cpus, cpus, 0);
	assert_int_equal(grant.sole_task, sole_task);
}

TEST(batch_script_has_the_nodes_share)
{
	assert_grant(GRANT("MEM_PER_NODE=4000", "CPUS_ON_NODE=4"), 4000, 4, true);
	assert_grant(GRANT("MEM_PER_CPU=500", "CPUS_PER_TASK=2", "CPUS_ON_NODE=6", "NTASKS=3"),
		     3000, 6, false);
	assert_grant(GRANT("MEM_PER_CPU=500", "CPUS_PER_TASK=4", "JOB_NUM_NODES=2"), 2000, 4,
		     false);
}

TEST(task_has_its_own_part)
{
	assert_grant(GRANT("STEP_ID=0", "MEM_PER_CPU=500", "CPUS_PER_TASK=2", "CPUS_ON_NODE=6",
			   "STEP_NUM_TASKS=3"),
		     1000, 2, false);
	assert_grant(GRANT("STEP_ID=0", "MEM_PER_CPU=100", "CPUS_ON_NODE=12", "NODEID=1",
			   "STEP_TASKS_PER_NODE=4(x2),3", "STEP_NUM_TASKS=11"),
		     300, 3, false);
	assert_grant(GRANT("STEP_ID=0", "MEM_PER_CPU=100", "CPUS_ON_NODE=12", "NODEID=2",
			   "STEP_TASKS_PER_NODE=4(x2),3", "STEP_NUM_TASKS=11"),
		     400, 4, false);
}

TEST(no_limit_is_not_zero)
{
	assert_false(measured(GRANT("MEM_PER_NODE=0").memory_bytes));
	assert_false(measured(GRANT("MEM_PER_NODE=lots").memory_bytes));
	assert_false(measured(GRANT("MEM_PER_CPU=500").memory_bytes));
	assert_false(measured(GRANT("CPUS_ON_NODE=").cpus));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(batch_script_has_the_nodes_share),
		cmocka_unit_test(task_has_its_own_part),
		cmocka_unit_test(no_limit_is_not_zero),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
