/* Users' text in Markdown. */
#ifndef TIMEM_OUTPUT_MARKDOWN_CODE_H
#define TIMEM_OUTPUT_MARKDOWN_CODE_H

#include "base/buf.h"

/* Adds the text as code, in which nothing is markup, for a cell of a table in GitHub's dialect. */
void markdown_code(struct buf *out, const char *text);

#endif
