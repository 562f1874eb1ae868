/* The whole answer: each chosen section, gathered apart from the others, as text or as JSON. */
#ifndef TIMEM_PROGRAMS_AVAIL_ANSWER_H
#define TIMEM_PROGRAMS_AVAIL_ANSWER_H

#include "programs/avail/table.h"

#define SECTIONS_MOST 16

struct question {
	const struct section *sections[SECTIONS_MOST];
	size_t section_count;
	char *const *words; /* ends with NULL */
	bool json;
	struct table_style style;
};

/* False if there is nothing in any section. */
bool answer_write(struct buf *out, const struct question *question);

#endif
