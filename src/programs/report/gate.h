/* --budget with --compare: the most that a figure may grow by, or come to in B. */
#ifndef TIMEM_PROGRAMS_REPORT_GATE_H
#define TIMEM_PROGRAMS_REPORT_GATE_H

#include "base/buf.h"
#include "record/budget.h"

struct gate {
	struct budget budget; /* its name and its most */
	enum gate_kind {
		GATE_LEVEL,   /* wall=2s */
		GATE_AMOUNT,  /* wall=+2s */
		GATE_PERCENT, /* wall=+10% */
	} kind;
};

struct gates {
	struct gate *list;
	size_t count;
};

/* Adds "NAME=MAX", "NAME=+AMOUNT" or "NAME=+N%". */
int gates_add(struct gates *gates, const char *text, struct error *err);

enum gate_result {
	GATE_MET,
	GATE_UNCERTAIN, /* over, but within noise, which counts as met */
	GATE_NOT_MET,
};

struct comparison;

/* Sets `text` to a sentence that says why. */
enum gate_result gate_judge(const struct gate *gate, const struct comparison *comparison,
			    struct buf *text);

#endif
