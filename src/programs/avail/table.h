/* A listing as text for a terminal. */
#ifndef TIMEM_PROGRAMS_AVAIL_TABLE_H
#define TIMEM_PROGRAMS_AVAIL_TABLE_H

#include "base/buf.h"
#include "programs/avail/section.h"

struct table_style {
	size_t width;
	bool colour;
	bool in_full; /* a row for each missing item, however many share a reason */
};

/* Adds nothing for an empty listing. */
void table_write(struct buf *out, const struct table_style *style, const struct section *section,
		 const struct listing *listing);

#endif
