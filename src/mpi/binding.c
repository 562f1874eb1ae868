#include "config.h"

#include "mpi/binding.h"

#include "base/clock.h"
#include "run/sidecar.h"
#include "wire/cores.h"

#include <stdlib.h>

#define PROBE_PATIENCE (2 * SECOND)

static bool ask_probe(struct cores_answer *answer, struct error *err)
{
	int64_t deadline = clock_now() + PROBE_PATIENCE;
	struct outsiders outsiders = { 0 };
	struct sidecar probe;
	bool answered = false;

	if (sidecar_start(&probe, &outsiders, "cores", err) == 0) {
		answered = sidecar_receive(&probe, answer, sizeof(*answer), deadline) ==
				   sizeof(*answer) &&
			   answer->version == CORES_VERSION;
		sidecar_stop(&probe, deadline, err);
		error_set(err, 0,
			  answered ? "timem was built without hwloc, or hwloc knows no cores here"
				   : "hwloc gave no answer");
	}
	free(outsiders.list);
	return answered;
}

void binding_name_cores(struct record *record)
{
	static struct cores_answer answer;
	struct error err;
	bool answered = record->ranks.count > 0 && ask_probe(&answer, &err), named = false;

	for (size_t i = 0; answered && i < record->ranks.count; i++) {
		struct rank *rank = &record->ranks.list[i];
		struct cpuset cpus = { { 0 } }, cores = { { 0 } };
		cpuset_add_list(&cpus, rank->cpus);
		for (size_t cpu = 0; cpu < CPUSET_SIZE; cpu++)
			if (answer.core_of[cpu] && cpuset_has(&cpus, cpu))
				cpuset_add(&cores, answer.core_of[cpu] - 1);
		free(rank->cores);
		rank->cores = cpuset_list(&cores);
		named |= rank->cores != NULL;
	}
	if (record->ranks.count > 0 && !named)
		record_note(record, "cores", "%s", err.text);
}

/* A rank's claim on its node. */
struct claim {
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

struct crowd {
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

/* Looks at each binding for all who are confined to it. */
static bool find_crowd(const struct claim *claims, size_t count, struct crowd *crowd)
{
	for (const struct claim *place = claims; place < claims + count; place++) {
		const struct rank *rank = place->rank;
		if (!rank->cpus || (place > claims && place[-1].rank->cpus &&
				    same(place[-1].rank->cpus, rank->cpus)))
			continue;
		*crowd = (struct crowd){ .rank = rank, .places = cpuset_count(&place->cpus) };
		size_t on_same_cores = 0;
		for (const struct claim *other = claims; other < claims + count; other++) {
			bool is_confined =
				other->rank->cpus && cpuset_is_within(&other->cpus, &place->cpus);
			crowd->ranks += is_confined;
			crowd->threads += is_confined ? other->threads : 0;
			on_same_cores += rank->cores && other->rank->cores &&
					 same(rank->cores, other->rank->cores);
		}
		if (crowd->threads > crowd->places)
			return true;
		*crowd = (struct crowd){ rank, on_same_cores, on_same_cores,
					 count_list(rank->cores), true };
		if (crowd->ranks > crowd->places)
			return true;
	}
	return false;
}

static int by_host_and_cpus(const void *left, const void *right)
{
	const struct rank *a = *(const struct rank *const *)left,
			  *b = *(const struct rank *const *)right;
	int order = strcmp(a->host, b->host);

	return order ? order : strcmp(a->cpus ? a->cpus : "", b->cpus ? b->cpus : "");
}

static bool judge_node(const struct rank *const *ranks, size_t count, struct crowd *crowd)
{
	struct claim *claims = calloc(count, sizeof(*claims));

	for (size_t i = 0; claims && i < count; i++) {
		claims[i].rank = ranks[i];
		claims[i].threads = busy_threads(ranks[i]);
		cpuset_add_list(&claims[i].cpus, ranks[i]->cpus);
	}
	bool found = claims && find_crowd(claims, count, crowd);
	free(claims);
	return found;
}

static void warn_of(struct record *job, const struct crowd *crowd, size_t other_nodes)
{
	const struct rank *rank = crowd->rank;
	struct buf text = { 0 };

	if (crowd->threads > crowd->ranks)
		buf_printf(&text, "%zu busy threads of ", crowd->threads);
	buf_printf(&text, "%zu rank%s crowd onto %zu %s%s (%s) on %s", crowd->ranks,
		   crowd->ranks == 1 ? "" : "s", crowd->places, crowd->by_cores ? "core" : "CPU",
		   crowd->places == 1 ? "" : "s", crowd->by_cores ? rank->cores : rank->cpus,
		   rank->host);
	if (other_nodes > 0)
		buf_printf(&text, ", and the like on %zu more", other_nodes);
	record_warn(job, "binding", "%s; -i shows each rank's binding", buf_text(&text));
	buf_free(&text);
}

void binding_judge(struct record *job)
{
	size_t count = job->ranks.count, crowded = 0;
	const struct rank **sorted = calloc(count + 1, sizeof(const struct rank *));
	struct crowd first, crowd;

	if (!sorted)
		return;
	for (size_t i = 0; i < count; i++)
		sorted[i] = &job->ranks.list[i];
	qsort(sorted, count, sizeof(const struct rank *), by_host_and_cpus);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && same(sorted[end]->host, sorted[start]->host))
			end++;
		crowded += judge_node(sorted + start, end - start, crowded ? &crowd : &first);
	}
	if (crowded > 0)
		warn_of(job, &first, crowded - 1);
	free(sorted);
}
