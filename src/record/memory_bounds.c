#include "config.h"

#include "record/memory_bounds.h"

#include "record/record.h"

double upper_bound_of_memory(const double *metrics, int metric)
{
	if (metric != METRIC_PEAK_MEMORY && metric != METRIC_PEAK_NEEDED)
		return UNMEASURED;
	/* All that was missed of the peak may have been needed. */
	return metrics[metric] + (metrics[METRIC_PEAK_MEMORY_UPPER] - metrics[METRIC_PEAK_MEMORY]);
}

bool record_peak_is_doubtful(const struct record *record)
{
	const struct note *note = record_find_note(record, metric_info[METRIC_PEAK_MEMORY].name);

	return note && note->warning;
}

bool record_needed_is_doubtful(const struct record *record)
{
	for (size_t i = 0; i <= record->series.count; i++) {
		const struct record *run = i > 0 ? &record->series.runs[i - 1] : record;
		/* The note of an unmeasured figure only says why it is missing. */
		if (record_peak_is_doubtful(run) ||
		    (measured(run->metrics[METRIC_PEAK_NEEDED]) &&
		     record_find_note(run, metric_info[METRIC_PEAK_NEEDED].name)))
			return true;
	}
	return false;
}
