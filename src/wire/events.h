/*
 * `timem-probe events`: timem sends a question, and the probe sends one answer. Any change of
 * layout or of meaning takes a new version.
 */
#ifndef TIMEM_WIRE_EVENTS_H
#define TIMEM_WIRE_EVENTS_H

#include <stdint.h>

#define EVENTS_VERSION 1

#define EVENT_NAME_SIZE 256
#define EVENT_FORMULA_SIZE 256
#define EVENT_REASON_SIZE 512
#define EVENT_TERMS_MOST 12

enum event_flag {
	EVENT_NO_USER = 1 << 0,
	EVENT_NO_KERNEL = 1 << 1,
	EVENT_NO_HYPERVISOR = 1 << 2,
	EVENT_NO_HOST = 1 << 3,
	EVENT_NO_GUEST = 1 << 4,
	EVENT_EXCLUSIVE = 1 << 5,
};

/* The part of a perf_event_attr that says what to count. */
struct event_code {
	uint32_t type;
	uint32_t flags; /* enum event_flag */
	uint64_t config[3];
};

enum event_verdict {
	EVENT_FOUND,     /* the terms and the formula are set; only opening tells if they count */
	EVENT_ABSENT,    /* real, but not on this machine, for `reason` */
	EVENT_UNCHECKED, /* it could not be looked up, for `reason`, and may be real */
	EVENT_UNKNOWN,   /* there is no such name; `reason` may hold a remark */
	EVENT_MALFORMED, /* the name is real, and what follows it is wrong, for `reason` */
	EVENT_VERDICT_COUNT
};

/* What a name means. */
struct event {
	uint32_t verdict;
	uint32_t term_count;
	struct event_code terms[EVENT_TERMS_MOST];
	uint64_t hertz;                   /* the formula's #, or 0 */
	char formula[EVENT_FORMULA_SIZE]; /* see counter/formula.h */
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
