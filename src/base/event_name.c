#include "config.h"

#include "base/event_name.h"

#include <stdio.h>

#define PRIVILEGE_LEVELS (EVENT_NO_USER | EVENT_NO_KERNEL | EVENT_NO_HYPERVISOR)

/* The EVENT_NO_* flag that a modifier clears; 0 if it is ignored; -1 if the letter is none. */
static int lifted_by(char letter)
{
	switch (letter) {
	case 'u':
	case 'U':
		return EVENT_NO_USER;
	case 'k':
	case 'K':
		return EVENT_NO_KERNEL;
	case 'h':
		return EVENT_NO_HYPERVISOR;
	case 'H':
		return EVENT_NO_HOST;
	case 'G':
		return EVENT_NO_GUEST;
	case 'p': /* the precision of samples */
	case 'P':
	case ':':
		return 0;
	default:
		return -1;
	}
}

bool event_parse_modifiers(const char *letters, size_t len, uint32_t *flags)
{
	uint32_t named = 0;

	for (size_t i = 0; i < len; i++) {
		int lifted = lifted_by(letters[i]);
		if (lifted < 0)
			return false;
		named |= (uint32_t)lifted;
	}
	/* Naming some privilege levels excludes the other levels; likewise for host and guest. */
	*flags = (named & PRIVILEGE_LEVELS ? PRIVILEGE_LEVELS & ~named : 0) |
		 (named & EVENT_MACHINES ? EVENT_MACHINES & ~named : 0);
	return true;
}

struct event_name event_name_split(const char *name)
{
	struct event_name split = { .flags = 0 };
	size_t len = strlen(name), end = 0;

	while (end < len && !(name[end] == ':' && name[len - 1] != ':' &&
			      event_parse_modifiers(name + end, len - end, &split.flags)))
		end++;
	snprintf(split.base, sizeof(split.base), "%.*s", (int)end, name);
	return split;
}
