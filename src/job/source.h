/* The interface of everything that measures. Sources fill in the record and never format it. */
#ifndef TIMEM_JOB_SOURCE_H
#define TIMEM_JOB_SOURCE_H

#include "base/error.h"
#include "job/job.h"

#include <sys/resource.h>

/* What the sources see at one moment. */
struct sample {
	struct row row;
	bool is_brief;            /* the sampler is short of time: take only what is cheap */
	bool several;             /* the job is, or has been, more than one process */
	bool needs_dense_samples; /* a source needs samples every 10 ms */
	bool changed;             /* processes came or went, or their memory changed */
	int64_t own_budget_ns;    /* CPU time spent under a budget of the source's own */
};

/* What the sources say between samples. */
struct check {
	int64_t due;  /* for the next check */
	bool changed; /* as in a sample */
};

enum source_opening {
	SOURCE_REFUSES = -1, /* the user asked for something wrong: `err` says what; nothing runs */
	SOURCE_IDLE,         /* nothing to measure: the reason is in the notes; no hook is called */
	SOURCE_READY,
};

/* Any hook may be NULL. `state` is `state_size` zeroed bytes. */
struct source {
	const char *name;
	unsigned serves; /* enum need: it is opened if the plan has any of these */
	size_t state_size;

	/*
	 * Before the spawn, and before the wall clock starts. Stay small: timem's peak RSS is the
	 * floor of the command's. With plan->attach there is no spawn, and job->command is set.
	 */
	enum source_opening (*open)(void *state, struct job *job, struct error *err);
	/* After every open, when timem will start nothing more but the command. */
	void (*before_start)(void *state, struct job *job);
	/* Just after the spawn. A source that streams calls job_watch here. */
	void (*started)(void *state, struct job *job);
	/* Every 2 ms to 1 s as a rule, rarer for huge trees, and never with --disable-sampling. */
	void (*sample)(void *state, struct job *job, struct sample *sample);
	/* After each sample, and when due, unless the user has fixed the rate of samples. */
	void (*check)(void *state, struct job *job, struct check *check);
	/* Around the reaping of each of timem's children that belongs to the job. */
	void (*before_reap)(void *state, struct job *job, pid_t pid);
	void (*after_reap)(void *state, struct job *job, pid_t pid, const struct rusage *usage);
	/* After the command's end, in the reverse order of opening. */
	void (*finish)(void *state, struct job *job);
	/* After every finish: the levels for the timeline's last row. */
	void (*last_sample)(void *state, struct job *job, struct sample *sample);
	/* For each source that was ready, even if the command never started. */
	void (*close)(void *state, struct job *job);
};

/* Calls a hook of each open source, with its state, the job, and any further arguments. */
#define SOURCE_CALL(entry, hook, ...) \
	((entry).source->hook ? (entry).source->hook((entry).state, __VA_ARGS__) : (void)0)
#define SOURCES_CALL(job, hook, ...)                        \
	for (size_t i_ = 0; i_ < (job)->source_count; i_++) \
	SOURCE_CALL((job)->sources[i_], hook, job, ##__VA_ARGS__)
#define SOURCES_CALL_IN_REVERSE(job, hook, ...)          \
	for (size_t i_ = (job)->source_count; i_-- > 0;) \
	SOURCE_CALL((job)->sources[i_], hook, job, ##__VA_ARGS__)

#endif
