#include "config.h"

#include "gather/binding.h"

#include "abi/cores.h"
#include "base/clock.h"
#include "job/side_process.h"

#include <stdlib.h>

#define PROBE_TIMEOUT (2 * SECOND)

static bool ask_probe(struct cores_answer *answer, struct error *err)
{
	int64_t deadline = clock_now() + PROBE_TIMEOUT;
	struct excluded_pids excluded = { 0 };
	struct side_process probe;
	bool answered = false;

	if (side_process_start(&probe, &excluded, "cores", err) == 0) {
		answered = side_process_receive(&probe, answer, sizeof(*answer), deadline) ==
				   sizeof(*answer) &&
			   answer->version == CORES_VERSION;
		side_process_stop(&probe, deadline, err);
		error_set(err, 0,
			  answered ? "timem was built without hwloc, or hwloc knows no cores here"
				   : "hwloc gave no answer");
	}
	free(excluded.list);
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
		cpuset_add_list(&cpus, rank->binding.cpus);
		for (size_t cpu = 0; cpu < CPUSET_SIZE; cpu++)
			if (answer.core_of[cpu] && cpuset_has(&cpus, cpu))
				cpuset_add(&cores, answer.core_of[cpu] - 1);
		free(rank->binding.cores);
		rank->binding.cores = cpuset_list(&cores);
		named |= rank->binding.cores != NULL;
	}
	if (record->ranks.count > 0 && !named)
		record_note(record, "cores", REASON_FAILED, "%s", err.text);
}
