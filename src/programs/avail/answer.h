/* The whole answer: each chosen section, gathered apart from the others, as text or as JSON. */
#ifndef TIMEM_PROGRAMS_AVAIL_ANSWER_H
#define TIMEM_PROGRAMS_AVAIL_ANSWER_H

#include "base/buf.h"
#include "programs/avail/section.h"

#define SECTIONS_MOST 16

struct table_style {
	size_t width;
	bool colour;
	bool in_full; /* a row for each missing item, however many share a reason */
};

struct question {
	const struct section *sections[SECTIONS_MOST];
	size_t section_count;
	char *const *words; /* ends with NULL */
	bool json;
	struct table_style style;
};

/* False if there is nothing in any section. */
bool answer_write(struct buf *out, const struct question *question);

/* One section as text for a terminal. Adds nothing for an empty listing. */
void table_write(struct buf *out, const struct table_style *style, const struct section *section,
		 const struct listing *listing);

#endif
