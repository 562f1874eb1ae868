/* Saying what a file is, when it is not a record. */
#ifndef TIMEM_PROGRAMS_REPORT_FOREIGN_H
#define TIMEM_PROGRAMS_REPORT_FOREIGN_H

#include "base/error.h"

/* Sets `err` from the first bytes of the text. */
void foreign_describe(const char *text, size_t len, struct error *err);

#endif
