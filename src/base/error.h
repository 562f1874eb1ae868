/* Errors travel up with their reason; only cli/ prints them. */
#ifndef TIMEM_BASE_ERROR_H
#define TIMEM_BASE_ERROR_H

#include "base/util.h"

enum reason {
	REASON_NONE, /* in a record from before there were codes */
#define REASON(id, code, meaning) REASON_##id,
#include "base/reasons.def"
#undef REASON
	REASONS
};

struct error {
	int cause; /* an errno value, or 0 */
	char text[1024];
};

/* Words the error, ending it with the meaning of `cause` unless that is 0. Returns -1. */
int error_set(struct error *err, int cause, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
