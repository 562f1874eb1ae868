#include "config.h"

#include "sources/preload/counts.h"

#include "sources/counters/formula.h"

#include <stdlib.h>

void counts_plan(struct counts *counts, struct job *job, struct preload_shm *shm)
{
	for (size_t i = 0; counts->source && i < counts->source->set.count; i++) {
		const struct counter_entry *entry = &counts->source->set.entries[i];
		if (counts->count + entry->counter.fd_count > SHM_COUNTERS) {
			record_warn(job->record, "helper", REASON_OVER_LIMIT,
				    "threads and regions count only the first %d of the kernel's "
				    "events",
				    SHM_COUNTERS);
			break;
		}
		for (size_t k = 0; k < entry->counter.fd_count; k++) {
			shm->counters[counts->count] = entry->counter.fds[k].code;
			counts->list[counts->count++] =
				(struct listed_counter){ entry, entry->counter.fds[k].kind };
		}
	}
	shm->counter_count = counts->count;
}

static struct estimate estimate_term(const struct counts *counts, const struct counter_entry *entry,
				     const struct shm_counter_reading *readings)
{
	struct reading kinds[CORE_KINDS_MOST] = { { 0 } };
	bool found = false;

	for (size_t i = 0; i < counts->count; i++) {
		if (counts->list[i].entry == entry) {
			kinds[counts->list[i].kind] =
				(struct reading){ readings[i].value, readings[i].enabled_ns,
						  readings[i].running_ns };
			found = true;
		}
	}
	if (!found)
		return (struct estimate){ .value = UNMEASURED };
	return perf_counter_estimate(kinds, COUNT_OF(kinds), !entry->counter.some_cores_only);
}

static struct count count_event(const struct counts *counts, const struct event *event,
				const struct shm_counter_reading *readings)
{
	double terms[EVENT_TERMS_MOST], coverage = 1;

	for (size_t i = 0; i < event->term_count; i++) {
		struct estimate estimate = estimate_term(
			counts, counter_set_find(&counts->source->set, &event->terms[i]), readings);
		terms[i] = estimate.value;
		coverage = MIN(coverage, estimate.coverage);
	}
	return (struct count){
		formula_value(event->formula, terms, event->term_count, event->hertz), coverage
	};
}

struct count *counts_from_readings(const struct counts *counts, const struct job *job,
				   const struct shm_counter_reading *readings, double share)
{
	struct count *result = calloc(job->record->counter_count + 1, sizeof(*result));

	for (size_t i = 0; result && i < job->record->counter_count; i++) {
		result[i].value = UNMEASURED;
		if (!readings || !counts->source || !(share > 0) ||
		    counts->source->events[i].status != EVENT_FOUND)
			continue;
		result[i] = count_event(counts, &counts->source->events[i], readings);
		result[i].coverage *= share;
	}
	return result;
}
