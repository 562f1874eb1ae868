/* What to ask the scheduler for next time. It follows from the record alone. */
#ifndef TIMEM_RECORD_ADVICE_H
#define TIMEM_RECORD_ADVICE_H

#include "cluster/submit_options.h"
#include "record/record.h"

/* In the order of their urgency. */
enum advice_kind {
	ADVICE_NONE,    /* there was no scheduler, or timem did not see the whole job */
	ADVICE_FAILED,  /* the figures are only what the job had used by then */
	ADVICE_SIMILAR, /* the request was not far off */
	ADVICE_SMALLER, /* far less would have done, or the scheduler does not tell the request */
	ADVICE_MORE,
};

struct advice {
	enum advice_kind kind;
	bool lacks_memory, lacks_time; /* with ADVICE_MORE */
	struct new_request request;
	double cpus_per_task; /* whether that is a change or not */
};

/* What to ask for, after this run alone. It is never ADVICE_FAILED. */
struct advice advice_for(const struct record *record);

/* The same for advice_add, with the figures of a run that did not reach its end. */
struct advice advice_at_least(const struct record *record);

/* Widens `all`, which starts zeroed, to a request that fits one more job. */
void advice_add(struct advice *all, const struct advice *more);

/* After a shortage this has only what was lacking, since the other figures are of a part. */
struct new_request advice_request(const struct advice *advice);

/* Adds "OPTIONS would have fitted SUBJECT, with TIME", or after a shortage, "try OPTIONS". */
void advice_describe(struct buf *text, const struct advice *advice, const char *subject);

/* One sentence if the request was far from the use, and otherwise nothing. */
void describe_advice(struct buf *text, const struct record *record);

#endif
