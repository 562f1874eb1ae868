#include "config.h"

#include "base/signame.h"

#include "base/scan.h"

#include <signal.h>
#include <stdio.h>
#include <strings.h>

#define NAMED(name) [SIG##name] = #name

static const char *const names[] = {
	NAMED(HUP),    NAMED(INT),  NAMED(QUIT),  NAMED(ILL),  NAMED(TRAP), NAMED(ABRT),
	NAMED(BUS),    NAMED(FPE),  NAMED(KILL),  NAMED(USR1), NAMED(SEGV), NAMED(USR2),
	NAMED(PIPE),   NAMED(ALRM), NAMED(TERM),  NAMED(CHLD), NAMED(CONT), NAMED(STOP),
	NAMED(TSTP),   NAMED(TTIN), NAMED(TTOU),  NAMED(URG),  NAMED(XCPU), NAMED(XFSZ),
	NAMED(VTALRM), NAMED(PROF), NAMED(WINCH), NAMED(POLL), NAMED(PWR),  NAMED(SYS),
#ifdef SIGSTKFLT
	NAMED(STKFLT),
#endif
};

struct signame signame_of(int number)
{
	struct signame name;
	size_t size = sizeof(name.text);
	int above_min = number - SIGRTMIN, below_max = SIGRTMAX - number;

	if (number > 0 && (size_t)number < COUNT_OF(names) && names[number])
		snprintf(name.text, size, "%s", names[number]);
	else if (above_min < 0 || below_max < 0)
		snprintf(name.text, size, "%d", number);
	else if (above_min == 0 || below_max == 0)
		snprintf(name.text, size, "%s", above_min == 0 ? "RTMIN" : "RTMAX");
	else if (above_min <= below_max)
		snprintf(name.text, size, "RTMIN+%d", above_min);
	else
		snprintf(name.text, size, "RTMAX-%d", below_max);
	return name;
}

int signame_parse(const char *text)
{
	uint64_t number;

	if (scan_whole_number(text, &number))
		return number <= (uint64_t)SIGRTMAX ? (int)number : -1;
	if (strncasecmp(text, "SIG", 3) == 0)
		text += 3;
	for (int candidate = 1; candidate <= SIGRTMAX; candidate++)
		if (strcasecmp(text, signame_of(candidate).text) == 0)
			return candidate;
	return -1;
}
