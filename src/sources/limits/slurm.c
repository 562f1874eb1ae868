#include "config.h"

#include "sources/limits/slurm.h"

#include "base/scan.h"

struct variables {
	const char *(*lookup)(void *context, const char *name);
	void *context;
};

/* Unmeasured if it is unset, or 0, which in a request for memory means all that the node has. */
static double positive(const struct variables *variables, const char *name)
{
	uint64_t value;
	bool ok = scan_whole_number(variables->lookup(variables->context, name), &value) &&
		  value > 0 && value <= INT64_MAX;

	return ok ? (double)value : UNMEASURED;
}

double slurm_entry_for_node(const char *list, uint64_t node)
{
	uint64_t value, repeats;

	for (; list && scan_number(&list, &value); node -= repeats) {
		const char *rest = after_prefix(list, "(x");
		repeats = 1;
		if (rest && scan_number(&rest, &repeats))
			list = rest + (*rest == ')');
		if (node < repeats)
			return value > 0 ? (double)value : UNMEASURED;
		list += *list == ',';
	}
	return UNMEASURED;
}

static double first_of(double preferred, double otherwise)
{
	return measured(preferred) ? preferred : otherwise;
}

struct slurm_grant slurm_grant(const char *(*lookup)(void *context, const char *name),
			       void *context)
{
	const struct variables variables = { lookup, context };
	double on_node = positive(&variables, "SLURM_CPUS_ON_NODE");
	double per_task = positive(&variables, "SLURM_CPUS_PER_TASK");
	double tasks = first_of(positive(&variables, "SLURM_NTASKS"), 1);
	struct slurm_grant grant = { .cpus = first_of(on_node, per_task),
				     .asked_cpus = first_of(on_node, per_task) };

	/* A batch script has all that the job has on its node; a task of srun, its own part. */
	if (lookup(context, "SLURM_STEP_ID")) {
		double here = slurm_entry_for_node(
			lookup(context, "SLURM_STEP_TASKS_PER_NODE"),
			(uint64_t)first_of(positive(&variables, "SLURM_NODEID"), 0));
		grant.cpus = first_of(per_task, on_node / first_of(here, 1));
		grant.asked_cpus = per_task;
		tasks = first_of(positive(&variables, "SLURM_STEP_NUM_TASKS"), tasks);
	}
	grant.memory_bytes = first_of(positive(&variables, "SLURM_MEM_PER_NODE"),
				      positive(&variables, "SLURM_MEM_PER_CPU") * grant.cpus) *
			     MIB;
	/* No node has an exbibyte, and reports turn sizes into integers. */
	if (grant.memory_bytes >= (double)(GIB * GIB))
		grant.memory_bytes = UNMEASURED;
	grant.sole_task = lookup(context, "SLURM_JOB_ID") && tasks == 1 &&
			  !(positive(&variables, "SLURM_JOB_NUM_NODES") > 1);
	return grant;
}
