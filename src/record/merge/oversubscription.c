/* Finding ranks, or busy threads, that had to share cores. */
#include "config.h"

#include "record/merge/merge.h"

#include "base/cpuset.h"

#include <stdlib.h>

/* What a rank needs of its node. */
struct demand {
	const struct rank *rank;
	struct cpuset cpus;
	size_t threads;
};

/* Those that ran or wanted to: the number that exist would count an MPI library's idle ones. */
static size_t busy_threads(const struct rank *rank)
{
	const double *metrics = rank->metrics;
	double busy = fold(FOLD_SUM, metrics[METRIC_CPU], metrics[METRIC_CPU_WAIT]) /
		      metrics[METRIC_WALL];

	return busy > 1 && busy < CPUSET_SIZE ? (size_t)(busy + 0.5) : 1;
}

struct overload {
	const struct rank *rank; /* whose binding it is */
	size_t ranks, threads, places;
	bool by_cores; /* the ranks have a CPU each, but share cores */
};

static size_t count_list(const char *list)
{
	struct cpuset set = { { 0 } };

	cpuset_add_list(&set, list);
	return cpuset_count(&set);
}

/* For each binding, counts the ranks and threads that can run only on its CPUs. */
static bool find_overload(const struct demand *demands, size_t count, struct overload *overload)
{
	for (const struct demand *place = demands; place < demands + count; place++) {
		const struct rank *rank = place->rank;
		if (!rank->binding.cpus || (place > demands && place[-1].rank->binding.cpus &&
					    same(place[-1].rank->binding.cpus, rank->binding.cpus)))
			continue;
		*overload = (struct overload){ .rank = rank, .places = cpuset_count(&place->cpus) };
		size_t on_same_cores = 0;
		for (const struct demand *other = demands; other < demands + count; other++) {
			bool is_confined = other->rank->binding.cpus &&
					   cpuset_is_within(&other->cpus, &place->cpus);
			overload->ranks += is_confined;
			overload->threads += is_confined ? other->threads : 0;
			on_same_cores += rank->binding.cores && other->rank->binding.cores &&
					 same(rank->binding.cores, other->rank->binding.cores);
		}
		if (overload->threads > overload->places)
			return true;
		*overload = (struct overload){ rank, on_same_cores, on_same_cores,
					       count_list(rank->binding.cores), true };
		if (overload->ranks > overload->places)
			return true;
	}
	return false;
}

static int by_host_and_cpus(const void *left, const void *right)
{
	const struct rank *a = *(const struct rank *const *)left,
			  *b = *(const struct rank *const *)right;
	int order = strcmp(a->host, b->host);

	return order ? order
		     : strcmp(a->binding.cpus ? a->binding.cpus : "",
			      b->binding.cpus ? b->binding.cpus : "");
}

static bool judge_node(const struct rank *const *ranks, size_t count, struct overload *overload)
{
	struct demand *demands = calloc(count, sizeof(*demands));

	for (size_t i = 0; demands && i < count; i++) {
		demands[i].rank = ranks[i];
		demands[i].threads = busy_threads(ranks[i]);
		cpuset_add_list(&demands[i].cpus, ranks[i]->binding.cpus);
	}
	bool found = demands && find_overload(demands, count, overload);
	free(demands);
	return found;
}

static void warn_of(struct record *job, const struct overload *overload, size_t other_nodes)
{
	const struct rank *rank = overload->rank;
	struct buf text = { 0 };

	if (overload->threads > overload->ranks)
		buf_printf(&text, "%zu busy threads of ", overload->threads);
	buf_printf(&text, "%zu rank%s crowd onto %zu %s%s (%s) on %s", overload->ranks,
		   overload->ranks == 1 ? "" : "s", overload->places,
		   overload->by_cores ? "core" : "CPU", overload->places == 1 ? "" : "s",
		   overload->by_cores ? rank->binding.cores : rank->binding.cpus, rank->host);
	if (other_nodes > 0)
		buf_printf(&text, ", and the like on %zu more", other_nodes);
	record_warn(job, "binding", REASON_OVERSUBSCRIBED, "%s; -i shows each rank's binding",
		    buf_text(&text));
	buf_free(&text);
}

void warn_of_oversubscription(struct record *job)
{
	size_t count = job->ranks.count, overloaded = 0;
	const struct rank **sorted = calloc(count + 1, sizeof(const struct rank *));
	struct overload first, overload;

	if (!sorted)
		return;
	for (size_t i = 0; i < count; i++)
		sorted[i] = &job->ranks.list[i];
	qsort(sorted, count, sizeof(const struct rank *), by_host_and_cpus);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && same(sorted[end]->host, sorted[start]->host))
			end++;
		overloaded +=
			judge_node(sorted + start, end - start, overloaded ? &overload : &first);
	}
	if (overloaded > 0)
		warn_of(job, &first, overloaded - 1);
	free(sorted);
}
