/* The events that libpfm4 knows of this machine's PMUs. */
#include "config.h"

#include "base/clock.h"
#include "hwinfo/natives.h"
#include "programs/avail/attempt.h"
#include "programs/avail/section.h"

#include <stdio.h>

static void add_native(void *attempts, const char *pmu, const char *name, const char *description)
{
	char qualified[EVENT_NAME_SIZE];

	/* Several PMUs may have an event of one name. */
	snprintf(qualified, sizeof(qualified), "%s::%s", pmu, name);
	attempts_add(attempts, qualified, NULL, description);
}

static void gather(struct listing *listing, const struct record *gpus)
{
	struct attempts attempts;

	(void)gpus;
	attempts_begin(&attempts, listing);
	attempts_use_dictionaries(&attempts);
	const struct error *no_cpu = natives_why_no_cpu();
	natives_each(add_native, &attempts);
	if (no_cpu)
		attempts_add_unnamed(&attempts, "cpu::*", "The CPU's own events", no_cpu);
}

const struct section natives_section = {
	.key = "native",
	.title = "Native events, for timem -e",
	.is_long = true,
	/* The kernel takes tens of milliseconds to close each tracepoint. */
	.timeout = 300 * SECOND,
	.remedy = "add a word, so that fewer events are tried",
	.gather = gather,
};
