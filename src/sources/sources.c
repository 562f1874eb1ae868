#include "config.h"

#include "sources/sources.h"

#include <stdlib.h>

/*
 * In the order of opening, which is the reverse of finishing. Counters open last, because every
 * process that timem starts after that is counted, and so they are read first. The tree adds to
 * what rusage and io have summed, and limits judges the result. The helper shares out what the
 * GPUs and the counters have found. The profile is made to add up to the final CPU time.
 */
static const struct source *const all[] = {
	&profile_source, &context_source, &network_source, &limits_source,
	&rusage_source,  &io_source,      &tree_source,    &node_source,
	&energy_source,  &preload_source, &gpu_source,     &counters_source,
};

_Static_assert(COUNT_OF(all) <= SOURCES_MOST, "struct job has room for all");

int sources_open(struct job *job, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(all); i++) {
		const struct source *source = all[i];
		if (!(source->serves & job->plan->needs))
			continue;
		void *state = calloc(1, MAX(source->state_size, 1));
		if (!state) {
			record_note(job->record, source->name, REASON_OUT_OF_MEMORY,
				    "out of memory");
			continue;
		}
		enum source_opening opening =
			source->open ? source->open(state, job, err) : SOURCE_READY;
		if (opening == SOURCE_READY)
			job->sources[job->source_count++] = (struct open_source){ source, state };
		else
			free(state);
		if (opening == SOURCE_REFUSES)
			return -1;
	}
	SOURCES_CALL(job, before_start);
	return 0;
}

void sources_close(struct job *job)
{
	SOURCES_CALL_IN_REVERSE(job, close);
	/* The loop may go on, and their handlers' state is about to be freed. */
	job->watch_count = 0;
	while (job->source_count > 0)
		free(job->sources[--job->source_count].state);
}
