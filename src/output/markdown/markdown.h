/* A text report as GitHub's Markdown. */
#ifndef TIMEM_OUTPUT_MARKDOWN_MARKDOWN_H
#define TIMEM_OUTPUT_MARKDOWN_MARKDOWN_H

#include "base/buf.h"

/* Adds a report that was written with `in_cells` set in its struct lines, and frees that. */
void markdown_from_cells(struct buf *out, struct buf *cells);

#endif
