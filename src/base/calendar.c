#include "config.h"

#include "base/calendar.h"

#include "base/clock.h"

#include <stdio.h>

struct date_text calendar_rfc3339(int64_t ns)
{
	struct date_text date = { "" };
	time_t seconds = ns / SECOND;
	struct tm parts;

	if (gmtime_r(&seconds, &parts)) {
		size_t len = strftime(date.text, sizeof(date.text), "%Y-%m-%dT%H:%M:%S", &parts);
		snprintf(date.text + len, sizeof(date.text) - len, ".%03dZ",
			 (int)(ns % SECOND / MILLISECOND));
	}
	return date;
}

int64_t calendar_parse_rfc3339(const char *text)
{
	struct tm parts = { 0 };
	const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
	int64_t fraction = 0, place = SECOND;

	/* Nanoseconds since 1970 end in 2262. */
	if (!rest || parts.tm_year < 70 || parts.tm_year > 360)
		return 0;
	for (rest += *rest == '.'; *rest >= '0' && *rest <= '9'; rest++)
		fraction += (*rest - '0') * (place /= 10);
	return timegm(&parts) * SECOND + fraction;
}

struct date_text calendar_local(int64_t ns)
{
	struct date_text date = { "" };
	time_t seconds = ns / SECOND;
	struct tm parts;

	if (localtime_r(&seconds, &parts))
		strftime(date.text, sizeof(date.text), "%a %b %d %H:%M:%S %Y %Z", &parts);
	return date;
}
