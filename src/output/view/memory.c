#include "config.h"

#include "output/view/memory.h"

#include "base/units.h"
#include "record/job_limits.h"
#include "record/memory_bounds.h"

/* The needed memory is shown if it differs from the peak by more than both of these. */
#define NOTABLE_DIFFERENCE (32 * MIB)
#define NOTABLE_SHARE_OF_PEAK 0.1
#define NOTABLE_SWAP MIB
/* A share of the limit that is this far from the peak's would look like an error beside it. */
#define VISIBLE_SHARE_OF_LIMIT 0.02

double notable_needed(const double *metrics)
{
	double peak = metrics[METRIC_PEAK_MEMORY], needed = metrics[METRIC_PEAK_NEEDED];
	double difference = fabs(needed - peak);

	return difference > NOTABLE_DIFFERENCE && difference > NOTABLE_SHARE_OF_PEAK * peak
		       ? needed
		       : UNMEASURED;
}

static double bound_if_doubtful(const struct record *record, enum metric metric)
{
	double upper = upper_bound_of_memory(record->metrics, metric);

	return record_peak_is_doubtful(record) && upper > record->metrics[metric] ? upper
										  : UNMEASURED;
}

struct memory_headline memory_headline(const struct record *record)
{
	const double *metrics = record->metrics;
	double peak = metrics[METRIC_PEAK_MEMORY];
	double needed = notable_needed(metrics), swap = metrics[METRIC_PEAK_SWAP];

	return (struct memory_headline){
		.bytes = measured(peak) ? peak : metrics[METRIC_MAX_RSS],
		.basis = !measured(peak)                      ? OF_LARGEST_PROCESS
			 : record->ranks.count > 1            ? OF_RANKS
			 : metrics[METRIC_PEAK_PROCESSES] > 1 ? OF_PROCESSES
							      : OF_ONE_PROCESS,
		.upper = bound_if_doubtful(record, METRIC_PEAK_MEMORY),
		.needed = needed,
		.needed_upper = measured(needed) ? bound_if_doubtful(record, METRIC_PEAK_NEEDED)
						 : UNMEASURED,
		.swap = swap >= NOTABLE_SWAP ? swap : UNMEASURED,
		.share = record_memory_use(record).share,
	};
}

void describe_limit_share(struct buf *text, const struct record *record)
{
	struct memory_headline memory = memory_headline(record);
	struct limit_use use = record_memory_use(record);
	double limit = use.limit_bytes;

	if (!measured(memory.share))
		return;
	if (!measured(memory.needed) && !use.node &&
	    fabs(memory.share - memory.bytes / limit) > VISIBLE_SHARE_OF_LIMIT)
		buf_puts(text, "needed ");
	buf_printf(text, "%.0f%%", 100 * memory.share);
	if (measured(memory.upper))
		buf_printf(text, " to %.0f%%",
			   100 * (memory.share + (memory.upper - memory.bytes) / limit));
	buf_printf(text, " of the %s limit", units_bytes(limit).text);
	if (use.node)
		buf_printf(text, " on %s", use.node);
}

bool memory_figure_is_minor(const struct record *record, int figure)
{
	if (figure != METRIC_PEAK_MEMORY_UPPER && figure != METRIC_PEAK_NEEDED &&
	    figure != METRIC_PEAK_SWAP)
		return figure == METRIC_MEAN_MEMORY;
	for (size_t i = 0; i < record_run_count(record); i++) {
		struct memory_headline memory = memory_headline(&record_runs(record)[i]);
		if (measured(figure == METRIC_PEAK_NEEDED ? memory.needed
			     : figure == METRIC_PEAK_SWAP ? memory.swap
							  : memory.upper))
			return false;
	}
	return true;
}
