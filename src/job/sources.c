#include "config.h"

#include "job/sources.h"

#include <stdlib.h>

#define CALL(entry, hook, ...)                                            \
	do {                                                              \
		if ((entry).source->hook)                                 \
			(entry).source->hook((entry).state, __VA_ARGS__); \
	} while (0)

#define CALL_EACH(job, hook, ...)                          \
	for (size_t i = 0; i < (job)->sources->count; i++) \
	CALL((job)->sources->open[i], hook, __VA_ARGS__)

#define CALL_EACH_IN_REVERSE(job, hook, ...)             \
	for (size_t i = (job)->sources->count; i-- > 0;) \
	CALL((job)->sources->open[i], hook, __VA_ARGS__)

int sources_open(struct job *job, const struct source *const *all, size_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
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
			job->sources->open[job->sources->count++] =
				(struct open_source){ source, state };
		else
			free(state);
		if (opening == SOURCE_REFUSES)
			return -1;
	}
	CALL_EACH(job, before_start, job);
	return 0;
}

void sources_started(struct job *job)
{
	CALL_EACH(job, started, job);
}

bool sources_sample_anything(const struct job *job)
{
	/* A plain sum of usage has the tree open only to find survivors at the end. */
	if (!(job->plan->needs & ~(unsigned)(NEED_USAGE | NEED_IO)))
		return false;
	for (size_t i = 0; i < job->sources->count; i++)
		if (job->sources->open[i].source->sample)
			return true;
	return false;
}

void sources_sample(struct job *job, struct sample *sample)
{
	CALL_EACH(job, sample, job, sample);
}

bool sources_quick_check(struct job *job)
{
	for (size_t i = 0; i < job->sources->count; i++) {
		const struct open_source *entry = &job->sources->open[i];
		if (entry->source->quick_check && entry->source->quick_check(entry->state, job))
			return true;
	}
	return false;
}

void sources_before_reap(struct job *job, pid_t pid)
{
	/* In reverse, so that nothing reads a file between io's two looks at timem's own totals. */
	CALL_EACH_IN_REVERSE(job, before_reap, job, pid);
}

void sources_after_reap(struct job *job, pid_t pid, const struct rusage *usage)
{
	CALL_EACH(job, after_reap, job, pid, usage);
}

void sources_finish(struct job *job)
{
	CALL_EACH_IN_REVERSE(job, finish, job);
}

void sources_last_sample(struct job *job, struct sample *sample)
{
	CALL_EACH(job, last_sample, job, sample);
}

void sources_close(struct job *job)
{
	CALL_EACH_IN_REVERSE(job, close, job);
	while (job->sources->count > 0)
		free(job->sources->open[--job->sources->count].state);
}
