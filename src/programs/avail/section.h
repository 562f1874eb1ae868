/* One part of timem-avail's answer. Sections find things out, and never format them. */
#ifndef TIMEM_PROGRAMS_AVAIL_SECTION_H
#define TIMEM_PROGRAMS_AVAIL_SECTION_H

#include "programs/avail/listing.h"
#include "record/record.h"

struct section {
	const char *key; /* its member in the JSON */
	const char *title;
	bool needs_gpus;
	bool is_long;       /* the text may abridge a group with one reason */
	int64_t timeout;    /* if it needs more time than most */
	const char *remedy; /* if it crashes or hangs, and there is a likely cause */

	/*
	 * Runs in a process of its own, with /dev/null for its standard streams. `gpus` has been
	 * filled in by gpu_list if the section needs it.
	 */
	void (*gather)(struct listing *listing, const struct record *gpus);
};

extern const struct section metrics_section, presets_section, events_section, natives_section,
	gpus_section, gpu_figures_section, topology_section, limits_section, settings_section,
	build_section;

/*
 * Measures a trivial command into a fresh record, or lists the failure under `name` and returns
 * false. It takes over the process's signals and standard input for good.
 */
bool trial_run(unsigned needs, struct record *record, struct listing *listing, const char *name);

/* Asks timem-probe about an event. True, with the reason, if it gives no answer. */
bool probe_fails(struct error *err);

#endif
