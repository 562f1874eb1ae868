/* PAPI's presets. PAPI goes by the CPU's model alone, so only opening one tells if it counts. */
#include "config.h"

#include "base/generic_events.h"
#include "hwinfo/presets.h"
#include "programs/avail/attempt.h"
#include "programs/avail/remedy.h"
#include "programs/avail/section.h"

struct preset_walk {
	struct attempts attempts;
	size_t named; /* by PAPI */
};

static void add_preset(void *context, const char *name, const char *description)
{
	struct preset_walk *walk = context;

	walk->named++;
	attempts_add(&walk->attempts, name, NULL, description);
}

static void add_stand_in(void *attempts, enum generic_kind kind, const char *name,
			 const char *generic)
{
	struct error description;

	if (kind != GENERIC_PRESET)
		return;
	error_set(&description, 0, "The same as %s", generic);
	attempts_add(attempts, name, NULL, description.text);
}

static void gather(struct listing *listing, const struct record *gpus)
{
	static const struct error none = { REASON_CPU_UNKNOWN, 0, "PAPI has no presets here" };
	struct preset_walk walk = { 0 };

	(void)gpus;
	attempts_begin(&walk.attempts, listing);
	attempts_use_dictionaries(&walk.attempts);
	const struct error *failure = presets_start();
	presets_each(add_preset, &walk);
	if (walk.named > 0)
		return;
	generic_each(add_stand_in, &walk.attempts);
	attempts_add_unnamed(&walk.attempts, "PAPI_*", "All other presets",
			     failure ? failure : &none);
}

const struct section presets_section = {
	.key = "presets",
	.title = "PAPI presets, for timem -e",
	.is_long = true,
	.remedy = REMEDY_PAPI_FAILS,
	.gather = gather,
};
