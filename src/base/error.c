#include "config.h"

#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* Room that a long file name must leave for the cause. */
#define CAUSE_ROOM 64

int error_set_reason(struct error *err, enum reason reason, int cause, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text) - CAUSE_ROOM, format, args);
	va_end(args);
	err->reason = reason;
	err->cause = cause;
	if (cause != 0)
		snprintf(err->text + strlen(err->text), CAUSE_ROOM, ": %s",
			 cause == ENOMEM ? "out of memory" : strerror(cause));
	return -1;
}
