/* The kernel's generic events, by perf's names. */
#include "config.h"

#include "base/generic_events.h"
#include "programs/avail/attempt.h"
#include "programs/avail/section.h"

#include <stdio.h>

struct alias_search {
	const char *name;
	char alias[EVENT_NAME_SIZE];
};

static void match_alias(void *context, enum generic_kind kind, const char *alias, const char *name)
{
	struct alias_search *search = context;

	if (kind == GENERIC_ALIAS && same(name, search->name))
		snprintf(search->alias, sizeof(search->alias), "%s", alias);
}

static void add_event(void *attempts, enum generic_kind kind, const char *name,
		      const char *description)
{
	struct alias_search search = { .name = name };
	struct error with_alias;

	if (kind == GENERIC_ALIAS || kind == GENERIC_PRESET)
		return;
	generic_each(match_alias, &search);
	error_set(&with_alias, 0, "%s (also %s)", description, search.alias);
	if (*search.alias)
		attempts_add(attempts, name, search.alias, with_alias.text);
	else
		attempts_add(attempts, name, NULL, description);
}

static void gather(struct listing *listing, const struct record *gpus)
{
	struct attempts attempts;

	(void)gpus;
	attempts_begin(&attempts, listing);
	generic_each(add_event, &attempts);
}

const struct section events_section = {
	.key = "events",
	.title = "The kernel's generic events, for timem -e",
	.is_long = true,
	.gather = gather,
};
