/* An error has a message and a reason code. Only cli/ and the programs print one. */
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

/* For a code from another process, which may be anything. */
static inline enum reason reason_checked(uint32_t code)
{
	return code > REASON_NONE && code < REASONS ? (enum reason)code : REASON_FAILED;
}

struct error {
	enum reason reason;
	int cause; /* an errno value, or 0 */
	char text[1024];
};

/* Words the error, ending it with the meaning of `cause` unless that is 0. Returns -1. */
int error_set_reason(struct error *err, enum reason reason, int cause, const char *format, ...)
	PRINTF_LIKE(4, 5);
#define error_set(err, ...) error_set_reason(err, REASON_FAILED, __VA_ARGS__)

#endif
