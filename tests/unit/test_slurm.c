#include "config.h"

#include "cluster/slurm.h"
#include "unit.h"

/* `variables` is a list of NAME=VALUE without the SLURM_; after a "!", without the SLURM. */
static struct allocation allocation_of(const char *const *variables)
{
	struct buf environment = { 0 };

	for (; *variables; variables++) {
		buf_printf(&environment, "SLURM%s%s", **variables == '!' ? "" : "_",
			   *variables + (**variables == '!'));
		buf_putc(&environment, '\0');
	}
	struct allocation result = scheduler_allocation(SCHEDULER_SLURM, &environment,
							&(struct rank_place){ .size = 1 });
	buf_free(&environment);
	return result;
}

#define GIVEN(...) allocation_of((const char *[]){ "JOB_ID=1", __VA_ARGS__, NULL })

static void assert_grant(struct allocation given, double mebibytes, double cpus)
{
	assert_close(given.grant.memory_bytes, mebibytes * MIB, 0);
	assert_close(given.grant.cpus, cpus, 0);
}

TEST(batch_script_has_the_nodes_share)
{
	assert_grant(GIVEN("MEM_PER_NODE=4000", "CPUS_ON_NODE=4"), 4000, 4);
	assert_grant(GIVEN("MEM_PER_CPU=500", "CPUS_PER_TASK=2", "CPUS_ON_NODE=6", "NTASKS=3"),
		     3000, 6);
	assert_grant(GIVEN("MEM_PER_CPU=500", "CPUS_PER_TASK=4", "JOB_NUM_NODES=2"), 2000, 4);
	assert_grant(GIVEN("MEM_PER_GPU=900", "GPUS_ON_NODE=2", "MEM_PER_CPU=1", "CPUS_ON_NODE=4"),
		     1800, 4);
	assert_close(GIVEN("JOB_CPUS_PER_NODE=4(x2),3", "JOB_NUM_NODES=1").request.nodes, 3, 0);
}

TEST(special_steps_stand_for_the_job)
{
	static const char *const steps[] = { "STEP_ID=4294967290", "STEP_ID=-6", "STEP_ID=-5" };

	for (size_t i = 0; i < COUNT_OF(steps); i++)
		assert_grant(GIVEN(steps[i], "MEM_PER_CPU=400", "CPUS_PER_TASK=2", "CPUS_ON_NODE=8",
				   "STEP_TASKS_PER_NODE=1"),
			     3200, 8);
}

TEST(task_has_its_own_part)
{
	struct allocation given =
		GIVEN("STEP_ID=0", "MEM_PER_CPU=500", "CPUS_PER_TASK=2", "CPUS_ON_NODE=6");

	assert_grant(given, 1000, 2);
	assert_close(given.request.memory_bytes, 3000.0 * MIB, 0);
	assert_grant(GIVEN("STEP_ID=0", "MEM_PER_CPU=100", "CPUS_ON_NODE=12", "NODEID=1",
			   "STEP_TASKS_PER_NODE=4(x2),3"),
		     300, 3);
	assert_grant(GIVEN("STEP_ID=0", "MEM_PER_CPU=100", "CPUS_ON_NODE=12", "NODEID=2",
			   "STEP_TASKS_PER_NODE=4(x2),3"),
		     400, 4);
}

#define TWO_COMPONENTS                                                                           \
	"STEP_ID=0", "HET_SIZE=2", "CPUS_ON_NODE=1", "MEM_PER_NODE=300", "NTASKS_HET_GROUP_0=1", \
		"NTASKS_HET_GROUP_1=2", "MEM_PER_NODE_HET_GROUP_0=300",                          \
		"MEM_PER_NODE_HET_GROUP_1=500"

TEST(component_has_its_own_memory)
{
	assert_grant(GIVEN(TWO_COMPONENTS, "PROCID=0", "!D_NODENAME=b2",
			   "JOB_NODELIST_HET_GROUP_0=b1", "JOB_NODELIST_HET_GROUP_1=b[2-3]"),
		     500, 1);
	assert_grant(GIVEN(TWO_COMPONENTS, "PROCID=0", "STEP_NUM_TASKS=3"), 300, 1);
	assert_grant(GIVEN(TWO_COMPONENTS, "PROCID=2", "STEP_NUM_TASKS=3"), 500, 1);
	assert_false(
		measured(GIVEN(TWO_COMPONENTS, "PROCID=0", "STEP_NUM_TASKS=2").grant.memory_bytes));
}

TEST(lists_of_nodes)
{
	static const char list[] = "gpu[08-12,20],login1,r[1-2]n[5-6]-ib";
	static const char *const in[] = { "gpu08", "gpu12", "gpu20", "login1", "r2n5-ib" };
	static const char *const out[] = { "gpu07",   "gpu13",   "gpu",  "login",
					   "login12", "r3n5-ib", "r2n5", "" };

	for (size_t i = 0; i < COUNT_OF(in); i++)
		assert_true(slurm_list_has_node(list, in[i]));
	for (size_t i = 0; i < COUNT_OF(out); i++)
		assert_false(slurm_list_has_node(list, out[i]));
	assert_false(slurm_list_has_node("a[1-", "a2"));
}

TEST(no_limit_is_not_zero)
{
	assert_false(measured(GIVEN("MEM_PER_NODE=0").grant.memory_bytes));
	assert_false(measured(GIVEN("MEM_PER_NODE=lots").grant.memory_bytes));
	assert_false(measured(GIVEN("MEM_PER_CPU=500").grant.memory_bytes));
	assert_false(measured(GIVEN("CPUS_ON_NODE=").grant.cpus));
	assert_false(measured(GIVEN("JOB_START_TIME=100", "JOB_END_TIME=31536100").grant.time_s));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(batch_script_has_the_nodes_share),
		cmocka_unit_test(special_steps_stand_for_the_job),
		cmocka_unit_test(task_has_its_own_part),
		cmocka_unit_test(component_has_its_own_memory),
		cmocka_unit_test(lists_of_nodes),
		cmocka_unit_test(no_limit_is_not_zero),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
