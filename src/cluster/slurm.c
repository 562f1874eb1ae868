#include "config.h"

#include "cluster/slurm.h"

#include "base/file.h"
#include "base/scan.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#define MOST_COMPONENTS 128
#define ORDINARY_JOB (-1)
#define UNKNOWN_COMPONENT MOST_COMPONENTS

/* The batch step's id is unset or -5, and the interactive step's 4294967290 or -6. */
bool slurm_is_in_step(const struct buf *environment)
{
	return environment_number(environment, "SLURM_STEP_ID") < INT_MAX;
}

/* A list with a figure for each node, such as "4(x2),3". */
struct node_figures {
	double here, sum, nodes;
};

static struct node_figures read_figures(const struct buf *environment, const char *name)
{
	const char *list = environment_text(environment, name);
	double node = measured_or(environment_number(environment, "SLURM_NODEID"), 0);
	struct node_figures all = { .here = UNMEASURED };
	uint64_t value, repeats;

	while (list && scan_number(&list, &value)) {
		const char *rest = after_prefix(list, "(x");
		repeats = 1;
		if (rest && scan_number(&rest, &repeats))
			list = rest + (*rest == ')');
		if (node >= all.nodes && node < all.nodes + (double)repeats && value > 0)
			all.here = (double)value;
		all.sum += (double)value * (double)repeats;
		all.nodes += (double)repeats;
		list += *list == ',';
	}
	return all;
}

double slurm_tasks_on_node(const struct buf *environment)
{
	return read_figures(environment, "SLURM_STEP_TASKS_PER_NODE").here;
}

/* Moves past "[1-3,7]", and past the node's number if that is in it. */
static bool match_ranges(const char **list, const char **node)
{
	const char *end = strchrnul(*list, ']');
	uint64_t number, first, last;
	bool has_number = isdigit((unsigned char)**node) && scan_number(node, &number);
	bool matches = false;

	for (const char *at = *list + 1; has_number && scan_number(&at, &first); at += *at == ',') {
		const char *rest = after_prefix(at, "-");
		last = first;
		if (rest && scan_number(&rest, &last))
			at = rest;
		matches |= number >= first && number <= last;
	}
	*list = end + (*end == ']');
	return matches;
}

bool slurm_list_has_node(const char *list, const char *node)
{
	for (; *list; list += *list == ',') {
		const char *rest = node;
		bool matches = true;
		while (*list && *list != ',') {
			if (*list == '[')
				matches &= match_ranges(&list, &rest);
			else if (*list++ == *rest)
				rest++;
			else
				matches = false;
		}
		if (matches && !*rest)
			return true;
	}
	return false;
}

struct variable_name {
	char text[64];
};

static struct variable_name name_in(int component, const char *stem)
{
	struct variable_name name;

	if (component == ORDINARY_JOB)
		snprintf(name.text, sizeof(name.text), "SLURM_%s", stem);
	else
		snprintf(name.text, sizeof(name.text), "SLURM_%s_HET_GROUP_%d", stem, component);
	return name;
}

static double amount_in(const struct buf *environment, int component, const char *stem)
{
	return environment_amount(environment, name_in(component, stem).text);
}

/*
 * Every task of a heterogeneous job inherits the first component's variables, and none says which
 * component is its own. Its node tells; or where components share that, its number.
 */
static int find_component(const struct buf *environment)
{
	double count = environment_amount(environment, "SLURM_HET_SIZE"), tasks = 0;
	double task = environment_number(environment, "SLURM_PROCID");
	const char *node = environment_text(environment, "SLURMD_NODENAME");
	int by_node = 0, by_task = UNKNOWN_COMPONENT, with_node = 0;

	if (!(count > 1) || !slurm_is_in_step(environment))
		return ORDINARY_JOB;
	for (int i = 0; i < count && i < MOST_COMPONENTS; i++) {
		const char *list = environment_text(environment, name_in(i, "JOB_NODELIST").text);
		if (node && list && slurm_list_has_node(list, node)) {
			by_node = i;
			with_node++;
		}
		if (task >= tasks)
			by_task = i;
		tasks += measured_or(amount_in(environment, i, "NTASKS"), 1);
	}
	if (with_node == 1)
		return by_node;
	return environment_amount(environment, "SLURM_STEP_NUM_TASKS") == tasks ? by_task
										: UNKNOWN_COMPONENT;
}

static double memory_for(const struct buf *environment, int component, double cpus)
{
	double for_gpus = amount_in(environment, component, "MEM_PER_GPU") *
			  environment_amount(environment, "SLURM_GPUS_ON_NODE");
	double for_cpus = amount_in(environment, component, "MEM_PER_CPU") * cpus;

	return MIB * measured_or(amount_in(environment, component, "MEM_PER_NODE"),
				 measured_or(for_gpus, for_cpus));
}

/* Other steps may run beside one whose tasks leave CPUs over. A core's second thread is none. */
static bool leaves_cpus_over(double cpus_of_tasks, double cpus_of_job)
{
	uint64_t has_smt = 0;

	if (cpus_of_tasks < cpus_of_job)
		file_read_number(&has_smt, "/sys/devices/system/cpu/smt/active");
	return cpus_of_tasks * (has_smt ? 2 : 1) < cpus_of_job;
}

void slurm_read(struct allocation *to, const struct buf *environment,
		const struct rank_place *place)
{
	struct request *request = &to->request;
	int component = find_component(environment);
	double on_node = environment_amount(environment, "SLURM_CPUS_ON_NODE");
	double per_task = amount_in(environment, component, "CPUS_PER_TASK");
	struct node_figures of_job = read_figures(environment, "SLURM_JOB_CPUS_PER_NODE");
	double here = measured_or(slurm_tasks_on_node(environment), 1);

	request->cpus = to->grant.cpus = measured_or(on_node, per_task);
	request->memory_bytes = memory_for(environment, component, request->cpus);
	request->nodes =
		of_job.nodes > 0
			? of_job.nodes
			: measured_or(environment_amount(environment, "SLURM_JOB_NUM_NODES"), 1);
	/* Under MPICH the step is that of the proxies, and only this still counts the ranks. */
	request->tasks = measured_or(environment_amount(environment, "SLURM_NTASKS"), 1);
	request->cpus_per_task = per_task;
	request->array_tasks = environment_amount(environment, "SLURM_ARRAY_TASK_COUNT");

	/* A batch script has all that the job has on its node; a task of srun, its own part. */
	if (slurm_is_in_step(environment))
		to->grant.cpus = measured_or(per_task, on_node / here);
	else if (request->tasks == 1 && place->size == 1)
		request->cpus_per_task = request->cpus;
	to->grant.memory_bytes = memory_for(environment, component, to->grant.cpus);
	if (environment_amount(environment, "SLURM_HET_SIZE") > 1 ||
	    (launcher_is_srun(place) &&
	     leaves_cpus_over(place->size * measured_or(per_task, 1), of_job.sum)))
		request->tasks = UNMEASURED;

	/* Since Slurm 23.02. A job without a limit is given a year. */
	double end = environment_amount(environment, "SLURM_JOB_END_TIME");
	double time_s = end - environment_amount(environment, "SLURM_JOB_START_TIME");
	if (!(time_s <= 0 || time_s >= 365 * 24 * 3600)) {
		to->grant.end_s = end;
		to->grant.time_s = time_s;
	}
}
