/* Dates, from nanoseconds since 1970. */
#ifndef TIMEM_BASE_CALENDAR_H
#define TIMEM_BASE_CALENDAR_H

#include <stdint.h>

struct date_text {
	char text[64];
};

/* "2024-01-01T00:00:00.000Z" */
struct date_text calendar_rfc3339(int64_t ns);
/* The reverse; 0 if the text is not of that form. */
int64_t calendar_parse_rfc3339(const char *text);
/* "Mon Jan 01 00:00:00 2024 UTC", in the local time zone */
struct date_text calendar_local(int64_t ns);

#endif
