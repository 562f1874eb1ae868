/* The list of sources, and calling a hook of each that is open. */
#ifndef TIMEM_JOB_SOURCES_H
#define TIMEM_JOB_SOURCES_H

#include "job/source.h"

#define SOURCES_MOST 16

struct sources {
	struct open_source {
		const struct source *source;
		void *state;
	} open[SOURCES_MOST];
	size_t count;
};

/* Whether it fails or not, sources_close follows. */
int sources_open(struct job *job, const struct source *const *all, size_t count, struct error *err);
void sources_started(struct job *job);
bool sources_sample_anything(const struct job *job);
void sources_sample(struct job *job, struct sample *sample);
bool sources_quick_check(struct job *job);
void sources_before_reap(struct job *job, pid_t pid);
void sources_after_reap(struct job *job, pid_t pid, const struct rusage *usage);
void sources_finish(struct job *job);
void sources_last_sample(struct job *job, struct sample *sample);
void sources_close(struct job *job);

#endif
