/* Working out a job's nodes, totals and exit from its ranks. */
#include "config.h"

#include "record/merge/merge.h"

#include "base/cpuset.h"

#include <signal.h>
#include <stdlib.h>

static int by_rank(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

static int by_host_and_roster(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;
	double first = fold(FOLD_MAX, -1, a->node_memory.roster);
	double second = fold(FOLD_MAX, -1, b->node_memory.roster);
	int order = strcmp(a->host, b->host);

	return order ? order : (first > second) - (first < second);
}

static int compare_hosts(const void *left, const void *right)
{
	const struct node *a = left, *b = right;
	return strcmp(a->host, b->host);
}

static void add_metrics(double *sums, double *more, bool on_one_node)
{
	fields_merge(&metrics_schema, sums, more,
		     (struct merge_scope){ .same_hardware = on_one_node });
	/* Not the sum of the ranks' shares, since they need not have run at the same time. */
	sums[METRIC_CPU_PERCENT] =
		sums[METRIC_WALL] > 0 ? 100 * sums[METRIC_CPU] / sums[METRIC_WALL] : UNMEASURED;
}

/* Returns the CPUs to which the ranks were bound, on all nodes. */
static double find_nodes(struct ranks *ranks)
{
	struct cpuset bound;
	double cpus = 0;

	qsort(ranks->list, ranks->count, sizeof(*ranks->list), by_host_and_roster);
	ranks->node_count = 0;
	for (size_t first = 0, end; first < ranks->count; first = end) {
		struct node *node = APPEND(ranks->nodes, ranks->node_count, (struct node){ 0 });
		if (!node)
			return UNMEASURED;
		memcpy(node->host, ranks->list[first].host, sizeof(node->host));
		metrics_clear(node->metrics);
		bound = (struct cpuset){ { 0 } };
		for (end = first; end < ranks->count && same(ranks->list[end].host, node->host);
		     end++) {
			add_metrics(node->metrics, ranks->list[end].metrics, true);
			cpuset_add_list(&bound, ranks->list[end].binding.cpus);
		}
		node->rank_count = (int)(end - first);
		node->memory_limit_bytes = ranks->list[first].node_limit_bytes;
		node->cpus = ranks->list[first].node_cpus;
		merge_node_memory(node, &ranks->list[first]);
		gpus_set_metrics(node->metrics, NULL, 0);
		cpus += cpuset_count(&bound) > 0 ? (double)cpuset_count(&bound) : UNMEASURED;
	}
	return cpus;
}

static int compare_hosts_of_gpus(const void *left, const void *right)
{
	const struct gpu *a = left, *b = right;
	return strcmp(a->host, b->host);
}

/* From the list of devices, since ranks may see the same GPUs or different ones. */
static void add_gpus_to_nodes(struct record *job)
{
	struct gpu *gpus = job->gpu_count > 0 ? calloc(job->gpu_count, sizeof(*gpus)) : NULL;
	struct node key;

	if (!gpus)
		return;
	memcpy(gpus, job->gpus, job->gpu_count * sizeof(*gpus));
	qsort(gpus, job->gpu_count, sizeof(*gpus), compare_hosts_of_gpus);
	for (size_t first = 0, end = 0; first < job->gpu_count; first = end) {
		memcpy(key.host, gpus[first].host, sizeof(key.host));
		while (end < job->gpu_count && same(gpus[end].host, key.host))
			end++;
		struct node *node = bsearch(&key, job->ranks.nodes, job->ranks.node_count,
					    sizeof(key), compare_hosts);
		if (node)
			gpus_set_metrics(node->metrics, gpus + first, end - first);
	}
	free(gpus);
}

/* A rank that the launcher stopped is rarely the one at fault. */
static int failure_weight(const struct exit_info *exit_info)
{
	if (!exit_is_failure(exit_info))
		return 0;
	return exit_info->signal == SIGTERM && !exit_info->timed_out ? 1 : 2;
}

static void find_failed_rank(struct ranks *ranks)
{
	ranks->failed_rank = NULL;
	ranks->failures = 0;
	for (const struct rank *rank = ranks->list; rank < ranks->list + ranks->count; rank++) {
		ranks->failures += failure_weight(&rank->exit) > 0;
		if (failure_weight(&rank->exit) >
		    (ranks->failed_rank ? failure_weight(&ranks->failed_rank->exit) : 0))
			ranks->failed_rank = rank;
	}
}

static void note_gaps_in_sums(struct record *job)
{
	const struct ranks *ranks = &job->ranks;

	for (size_t i = 0; i < job->counter_count; i++) {
		size_t counted = 0;
		for (const struct rank *rank = ranks->list; rank < ranks->list + ranks->count;
		     rank++)
			counted += measured(count_at(rank->counters, i).value);
		if (counted > 0 && counted < ranks->count)
			record_warn(job, job->counters[i].name, REASON_SOME_RANKS_ONLY,
				    "counted on only %zu of %zu ranks", counted, ranks->count);
	}
	for (size_t i = 1; i < ranks->count; i++) {
		if (ranks->list[i].rank == ranks->list[i - 1].rank) {
			record_warn(job, "ranks", REASON_RANK_REPEATED,
				    "rank %d is here more than once: did one launch run timem-mpi "
				    "twice?",
				    ranks->list[i].rank);
			break;
		}
	}
}

/* The rank that all others wait for may have no sample in MPI. */
static void conclude_profile(struct record *job)
{
	struct ranks *ranks = &job->ranks;

	if (!job->profile.method)
		return;
	if (job->profile.ranks < (double)ranks->count)
		record_warn(job, "profile", REASON_SOME_RANKS_ONLY, "of only %.0f of %zu ranks",
			    job->profile.ranks, ranks->count);
	else if (record_find_note(job, "compute_s"))
		for (size_t i = 0; i < ranks->count; i++)
			ranks->list[i].mpi_s = measured_or(ranks->list[i].mpi_s, 0);
}

static void conclude_memory(struct record *job)
{
	double peak = job->metrics[METRIC_PEAK_MEMORY];

	for (size_t i = 0; i < job->ranks.node_count; i++) {
		if (job->ranks.nodes[i].memory_is_summed) {
			record_warn(job, metric_info[METRIC_PEAK_MEMORY].name, REASON_ESTIMATED,
				    "the sum of the ranks' peaks, since they could not be watched "
				    "together");
			break;
		}
	}
	/* The sum of the ranks' timelines counts the pages that they share many times. */
	for (size_t i = 0; i < job->timeline.count; i++) {
		double *level = &job->timeline.rows[i].value[COLUMN_MEMORY];
		*level = *level > peak ? peak : *level;
	}
}

/* Returns the CPUs to which the ranks were bound. */
static double group_ranks(struct record *job)
{
	struct ranks *ranks = &job->ranks;
	double cpus = find_nodes(ranks);

	qsort(ranks->list, ranks->count, sizeof(*ranks->list), by_rank);
	if (ranks->nodes)
		add_gpus_to_nodes(job);
	find_failed_rank(ranks);
	return cpus;
}

void merge_reopen(struct record *job)
{
	if (job->ranks.count > 0)
		group_ranks(job);
	for (size_t i = 0; i < job->series.count; i++)
		if (job->series.runs[i].ranks.count > 0)
			group_ranks(&job->series.runs[i]);
}

/* A rank's own limits may be for it alone or for its node, so only the scheduler's add up. */
static void conclude_limits(struct record *job, double cpus)
{
	struct limits *limits = &job->limits;

	limits->memory_bytes = job->ranks.node_count > 0 ? 0 : UNMEASURED;
	for (size_t i = 0; i < job->ranks.node_count; i++)
		limits->memory_bytes += job->ranks.nodes[i].memory_limit_bytes;
	limits->memory_source =
		measured(limits->memory_bytes) ? (enum limit_source)job->job.scheduler : LIMIT_NONE;
	limits->cpus = cpus;
	limits->cpus_source = measured(cpus) ? LIMIT_AFFINITY : LIMIT_NONE;
	limits->slurm_memory_bytes = limits->slurm_cpus = UNMEASURED;
}

void merge_conclude(struct record *job)
{
	struct ranks *ranks = &job->ranks;

	if (ranks->count == 0)
		return;
	double cpus = group_ranks(job);
	metrics_clear(job->metrics);
	for (size_t i = 0; i < ranks->node_count; i++)
		add_metrics(job->metrics, ranks->nodes[i].metrics, false);
	gpus_set_metrics(job->metrics, job->gpus, job->gpu_count);
	if (ranks->size > 1)
		conclude_limits(job, cpus);
	job->exit = (ranks->failed_rank ? ranks->failed_rank : ranks->list)->exit;
	conclude_memory(job);
	conclude_profile(job);
	note_gaps_in_sums(job);
	costs_sort(&job->costs);
	record_explain(job, ~0U, REASON_NOT_REQUESTED, "not measured");
}
