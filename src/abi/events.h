/*
 * `timem-probe events`: timem sends a question, and the probe sends one answer. Any change of
 * layout or of meaning takes a new version.
 */
#ifndef TIMEM_ABI_EVENTS_H
#define TIMEM_ABI_EVENTS_H

#include "base/error.h"
#include "base/event_name.h"

#define EVENTS_VERSION 2

#define EVENT_FORMULA_SIZE 256
#define EVENT_NOTE_SIZE 512
#define EVENT_TERMS_MOST 12

enum event_status {
	EVENT_FOUND,     /* the terms and the formula are set; only opening tells if they count */
	EVENT_ABSENT,    /* real, but not on this machine; the note says why */
	EVENT_UNCHECKED, /* it could not be looked up, and may be real; the note says why */
	EVENT_UNKNOWN,   /* there is no such name; the note may be empty */
	EVENT_MALFORMED, /* the name is real, and what follows it is wrong; the note says how */
	EVENT_STATUSES
};

/* An event's name, resolved: the kernel's events to open, and how to combine their counts. */
struct event {
	uint16_t status; /* enum event_status */
	uint16_t reason; /* enum reason: the note's code */
	uint32_t term_count;
	struct event_code terms[EVENT_TERMS_MOST];
	uint64_t hertz;                   /* the CPU's frequency, for the formula's #; or 0 */
	char formula[EVENT_FORMULA_SIZE]; /* see sources/counters/formula.h */
	char note[EVENT_NOTE_SIZE];       /* with EVENT_FOUND, a caveat or nothing */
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
