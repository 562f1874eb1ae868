/* The limits that a command started from here would be measured against. */
#include "config.h"

#include "programs/avail/section.h"

static void gather(struct listing *listing, const struct record *gpus UNUSED)
{
	struct item memory = { "memory_bytes", .description =
						       "The tighter of the scheduler's grant and "
						       "the cgroup's memory limit" };
	struct item cpus = { "cpus", .description =
					     "The tightest of the scheduler's grant, the cgroup's "
					     "CPU quota and the affinity mask" };
	struct record trial;

	record_init(&trial);
	if (trial_run(NEED_LIMITS, &trial, listing, limits_section.key)) {
		item_bytes(&memory, "value", trial.limits.memory_bytes, SHOWN_OR("none"));
		item_text(&memory, "source", limit_source_names[trial.limits.memory_source],
			  SHOWN(" (", ")"));
		listing_add(listing, &memory);
		item_number(&cpus, "value", trial.limits.cpus, SHOWN_OR("none"));
		item_text(&cpus, "source", limit_source_names[trial.limits.cpus_source],
			  SHOWN(" (", ")"));
		listing_add(listing, &cpus);
	}
	record_free(&trial);
}

const struct section limits_section = {
	.key = "limits",
	.title = "Limits of a job started from here",
	.gather = gather,
};
