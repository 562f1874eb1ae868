/*
 * `timem-probe events`: timem sends a question, and the probe sends one answer. Any change of
 * layout or of meaning takes a new version.
 */
#ifndef TIMEM_ABI_EVENTS_H
#define TIMEM_ABI_EVENTS_H

#include "base/event_name.h"

#include <stdint.h>

#define EVENTS_VERSION 1

#define EVENT_FORMULA_SIZE 256
#define EVENT_REASON_SIZE 512
#define EVENT_TERMS_MOST 12

enum event_status {
	EVENT_FOUND,     /* the terms and the formula are set; only opening tells if they count */
	EVENT_ABSENT,    /* real, but not on this machine, for `reason` */
	EVENT_UNCHECKED, /* it could not be looked up, for `reason`, and may be real */
	EVENT_UNKNOWN,   /* there is no such name; `reason` may hold a remark */
	EVENT_MALFORMED, /* the name is real, and what follows it is wrong, for `reason` */
	EVENT_STATUSES
};

/* What a name means. */
struct event {
	uint32_t status;
	uint32_t term_count;
	struct event_code terms[EVENT_TERMS_MOST];
	uint64_t hertz;                   /* the formula's #, or 0 */
	char formula[EVENT_FORMULA_SIZE]; /* see sources/counters/formula.h */
	char reason[EVENT_REASON_SIZE];   /* with EVENT_FOUND, a remark or nothing */
	char nearest[EVENT_NAME_SIZE];    /* a real name like it, or nothing */
};

struct events_question {
	uint32_t version;
	char name[EVENT_NAME_SIZE];
};

struct events_answer {
	uint32_t version;
	uint32_t unused;
	struct event event;
};

_Static_assert(sizeof(struct events_question) == 260 && sizeof(struct events_answer) == 1432,
	       "the layout has changed, or depends on the compiler");

#endif
