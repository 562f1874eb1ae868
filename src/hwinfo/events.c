#include "config.h"

#include "hwinfo/events.h"

#include <stdio.h>
#include <strings.h>

static void offer_preset(void *context, const char *name, const char *description UNUSED)
{
	nearest_offer(context, name);
}

static void suggest(const char *name, struct event *event)
{
	struct nearest nearest = { .typed = name };
	char prefixed[EVENT_NAME_SIZE];
	struct event preset;

	snprintf(prefixed, sizeof(prefixed), "PAPI_%s", name);
	presets_find(prefixed, &preset);
	if (preset.status == EVENT_FOUND || preset.status == EVENT_ABSENT) {
		event_malformed(event, "a preset's name begins with PAPI_");
		nearest.typed = prefixed;
	}
	presets_each(offer_preset, &nearest);
	if (!nearest_is_likely(&nearest))
		natives_offer(&nearest);
	/* If the name is real and only its suffix is wrong, a distant name is no help. */
	if (event->status == EVENT_UNKNOWN || nearest_is_likely(&nearest))
		memcpy(event->nearest, nearest.name, sizeof(event->nearest));
}

/* The whole name goes first: libpfm4 has its own modifiers, and masks that look like perf's. */
static void find_native(const char *name, const struct event_name *split, struct event *event)
{
	natives_find(name, event);
	if (event->status == EVENT_FOUND || same(name, split->base))
		return;
	natives_find(split->base, event);
	event_restrict(event, split->flags);
}

void events_look_up(void *context UNUSED, const char *name, struct event *event)
{
	struct event_name split = event_name_split(name);

	if (strncasecmp(name, "PAPI_", 5) == 0) {
		presets_find(split.base, event);
		event_restrict(event, split.flags);
	} else {
		find_native(name, &split, event);
	}
	if ((event->status == EVENT_UNKNOWN || event->status == EVENT_MALFORMED) &&
	    !*event->nearest)
		suggest(split.base, event);
}
