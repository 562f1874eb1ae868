#include "config.h"

#include "helper/counts.h"

#include "counter/formula.h"

#include <stdlib.h>

void counts_plan(struct counts *counts, struct job *job, struct board *board)
{
	for (size_t i = 0; job->panel && i < job->panel->count; i++) {
		const struct dial *dial = &job->panel->dials[i];
		if (counts->tap_count + dial->gauge.tap_count > BOARD_TAPS) {
			record_warn(job->record, "helper",
				    "threads and regions count only the first %d of the kernel's "
				    "events",
				    BOARD_TAPS);
			break;
		}
		for (size_t tap = 0; tap < dial->gauge.tap_count; tap++) {
			board->taps[counts->tap_count] = dial->gauge.taps[tap].code;
			counts->taps[counts->tap_count++] =
				(struct counts_tap){ dial, dial->gauge.taps[tap].kind };
		}
	}
	board->tap_count = counts->tap_count;
}

static struct estimate estimate_term(const struct counts *counts, const struct dial *dial,
				     const struct board_tap_reading *readings)
{
	struct reading kinds[CORE_KINDS_MOST] = { { 0 } };
	bool found = false;

	for (size_t i = 0; i < counts->tap_count; i++) {
		if (counts->taps[i].dial == dial) {
			kinds[counts->taps[i].kind] =
				(struct reading){ readings[i].value, readings[i].enabled_ns,
						  readings[i].running_ns };
			found = true;
		}
	}
	if (!found)
		return (struct estimate){ .value = UNMEASURED };
	return gauge_estimate(kinds, COUNT_OF(kinds), !dial->gauge.some_cores_only);
}

static struct count work_out(const struct counts *counts, const struct job *job,
			     const struct event *event, const struct board_tap_reading *readings)
{
	double terms[EVENT_TERMS_MOST], coverage = 1;

	for (size_t i = 0; i < event->term_count; i++) {
		struct estimate estimate =
			estimate_term(counts, panel_find(job->panel, &event->terms[i]), readings);
		terms[i] = estimate.value;
		coverage = MIN(coverage, estimate.coverage);
	}
	return (struct count){
		formula_value(event->formula, terms, event->term_count, event->hertz), coverage
	};
}

struct count *counts_work_out(const struct counts *counts, const struct job *job,
			      const struct board_tap_reading *readings, double share)
{
	struct count *result = calloc(job->record->counter_count + 1, sizeof(*result));

	for (size_t i = 0; result && i < job->record->counter_count; i++) {
		result[i].value = UNMEASURED;
		if (!readings || !(share > 0) || job->events[i].verdict != EVENT_FOUND)
			continue;
		result[i] = work_out(counts, job, &job->events[i], readings);
		result[i].coverage *= share;
	}
	return result;
}
