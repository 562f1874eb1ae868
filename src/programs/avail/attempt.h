/* Finding out whether timem could count an event, by resolving and opening it as timem would. */
#ifndef TIMEM_PROGRAMS_AVAIL_ATTEMPT_H
#define TIMEM_PROGRAMS_AVAIL_ATTEMPT_H

#include "programs/avail/listing.h"
#include "sources/counters/open_error.h"
#include "sources/counters/resolve.h"

struct attempts {
	struct listing *listing;
	struct counter_scope scope;
	struct resolver resolver;
	struct error probe_failure;
	bool has_pmu;
	struct error no_pmu;
};

void attempts_begin(struct attempts *attempts, struct listing *listing);

/* Call before trying names that PAPI or libpfm4 must look up. */
void attempts_use_dictionaries(struct attempts *attempts);

/* Lists the event if it is wanted. `alias` may be NULL. */
void attempts_add(struct attempts *attempts, const char *name, const char *alias,
		  const char *description);

/* Lists a whole class of the CPU's events that cannot even be named, for this reason. */
void attempts_add_unnamed(struct attempts *attempts, const char *name, const char *description,
			  const struct error *why);

/* Asks timem-probe a question. True, with the reason, if it gives no answer. */
bool attempt_probe_fails(struct error *err);

#endif
