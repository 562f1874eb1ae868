#include "config.h"

#include "sources/process/memory_peaks.h"

#include "base/clock.h"

/* The promise: a level that lasts this long is found within this much. */
#define LASTING (200 * MILLISECOND)
#define TOLERANCE 0.03
#define TOLERANCE_BYTES (4 * MIB)
/* A briefer level is worth a warning from this far above the peak. */
#define BRIEF_TOLERANCE 0.1
#define BRIEF_TOLERANCE_BYTES (32 * MIB)
#define NOTABLE_PARTS 200
/* Short processes are taken for more of the same up to this many times their usual rate. */
#define RATE_SPREAD 2
#define RATE_MEMORY SECOND

uint64_t memory_peaks_notable(const struct memory_peaks *peaks)
{
	return MAX(MIB, peaks->level.least / NOTABLE_PARTS);
}

bool memory_peaks_would_rise(const struct memory_peaks *peaks, uint64_t more)
{
	uint64_t notable = memory_peaks_notable(peaks);

	return peaks->level.least + more > peaks->resident[1] + peaks->level.inferred + notable ||
	       peaks->level.needed + more > peaks->needed[1] + peaks->level.inferred + notable;
}

void memory_peaks_pass(struct memory_peaks *peaks, int64_t now, uint64_t rise, uint64_t change)
{
	const struct memory_level *level = &peaks->level;

	if (change <= memory_peaks_notable(peaks))
		peaks->still_until = now;
	if (!memory_peaks_would_rise(peaks,
				     rise + level->most - level->code_doubt - level->least) &&
	    level->needed_most <= peaks->needed[0] + memory_peaks_notable(peaks))
		peaks->known_until = now;
}

static void raise_bound(struct memory_peaks *peaks, enum memory_bound bound, uint64_t bytes)
{
	peaks->bounds[bound].open = MAX(peaks->bounds[bound].open, bytes);
}

static uint64_t bound_of(const struct memory_peaks *peaks, enum memory_bound bound)
{
	return MAX(peaks->bounds[bound].closed, peaks->bounds[bound].open);
}

/* Since the last call, the job has held no more than it does now and what it has released. */
static void close_bounds(struct memory_peaks *peaks, const struct memory_level *level)
{
	for (int i = 0; i < BOUND_COUNT; i++) {
		uint64_t most = i == BOUND_LASTING_NEEDED ? level->needed_most : level->most;
		peaks->bounds[i].open = MIN(peaks->bounds[i].open, most + peaks->released);
		peaks->bounds[i].closed = bound_of(peaks, i);
		peaks->bounds[i].open = 0;
	}
	peaks->released = 0;
}

/*
 * Processes that ended unseen may all have lived at once. But a build that starts them at a steady
 * rate holds about what the scans find, so only what exceeds the rate before and after it counts.
 */
static void judge_ended(struct memory_peaks *peaks, double next_rate)
{
	double span = (double)peaks->ended.span, rate = (double)peaks->ended.bytes / MAX(span, 1);
	double usual = RATE_SPREAD * MAX(peaks->usual_ended_rate, next_rate) * span;
	uint64_t bytes = peaks->ended.level + excess(peaks->ended.bytes, (uint64_t)usual);

	raise_bound(peaks, BOUND_BRIEF, bytes);
	/* It jumps up with a new stream, and fades slowly after one. */
	double weight = span / (span + RATE_MEMORY);
	peaks->usual_ended_rate =
		MAX(peaks->usual_ended_rate * (1 - weight) + rate * weight, MIN(rate, next_rate));
}

/* Bounds the time between the last scan and this one. */
static void bound_interval(struct memory_peaks *peaks, int64_t now,
			   const struct memory_level *level, const struct memory_flow *flow)
{
	const struct memory_level *old = &peaks->level;
	int64_t span = now - MAX(peaks->time, peaks->still_until);
	uint64_t after = level->most + flow->released;
	uint64_t before = old->most + flow->risen + flow->ended +
			  excess(level->most, old->most + flow->risen);
	uint64_t old_most = old->most - old->code_doubt;

	raise_bound(peaks, BOUND_ANY_MOMENT, MIN(before, after));
	judge_ended(peaks, (double)flow->ended / (double)MAX(span, 1));
	peaks->ended.level = excess(old->least, flow->lost) + flow->spiked;
	peaks->ended.bytes = flow->ended;
	peaks->ended.span = span;
	peaks->all_ended += flow->ended;
	if (now - peaks->known_until < LASTING)
		return;
	/* A level that lasted was there at the last scan, unless that too is long ago. */
	uint64_t unseen = 0;
	if (now - MAX(peaks->time, peaks->known_until) >= LASTING) {
		uint64_t usual = (uint64_t)(RATE_SPREAD * peaks->usual_ended_rate * (double)span);
		unseen = excess(MIN(before, after), old->most + MIN(usual, flow->ended));
	}
	raise_bound(peaks, BOUND_LASTING, old_most + unseen);
	raise_bound(peaks, BOUND_LASTING_NEEDED,
		    old->needed_most + MIN(unseen, flow->risen + flow->ended));
}

static void add_to_mean(struct memory_peaks *peaks, int64_t now, uint64_t bytes)
{
	int64_t moved = MAX(peaks->time, peaks->still_until);
	double old = (double)peaks->level.least;

	peaks->byte_seconds += old * to_seconds(moved - peaks->time) +
			       (old + (double)bytes) / 2 * to_seconds(now - moved);
}

void memory_peaks_add(struct memory_peaks *peaks, int64_t now, const struct memory_level *level,
		      const struct memory_flow *flow, bool is_recounted)
{
	if (!peaks->first_time)
		peaks->first_time = peaks->known_until = peaks->time;
	bound_interval(peaks, now, level, flow);
	/* The last scan finds nothing, but the job held its memory until just before. */
	add_to_mean(peaks, now, level->least ? level->least : peaks->level.least);
	peaks->released += flow->released;
	if (is_recounted ||
	    level->most - level->code_doubt <= level->least + memory_peaks_notable(peaks))
		close_bounds(peaks, level);
	for (int i = 0; i < 2; i++) {
		uint64_t left_out = i * level->inferred;
		peaks->resident[i] =
			MAX(peaks->resident[i], MAX(level->least - left_out, flow->spike));
		peaks->needed[i] =
			MAX(peaks->needed[i], MAX(level->needed - left_out, flow->spike_needed));
	}
	peaks->needed_with_unplaced =
		MAX(peaks->needed_with_unplaced, level->needed + level->unplaced);
	peaks->swap = MAX(peaks->swap, level->swap);
	peaks->recent = MAX(peaks->recent, MAX(level->least, flow->spike));
	peaks->has_level |= level->least > 0;
	peaks->level = *level;
	peaks->time = now;
	memory_peaks_pass(peaks, now, 0, 0);
}

static bool is_far_above(uint64_t bound, uint64_t peak, double part, uint64_t bytes)
{
	return (double)bound > (double)peak * (1 + part) + (double)bytes;
}

/* The kernel knows the peak of the largest process, which no scan may have seen. */
static uint64_t needed_by_largest(const struct memory_peaks *peaks,
				  const struct memory_ending *ending)
{
	const struct memory *memory = ending->memory;

	if (!peaks->has_level)
		return ending->max_rss;
	if (ending->max_rss <= memory->largest)
		return 0;
	return MAX(memory_anonymous_part(ending->max_rss, peaks->all_ended),
		   memory->largest_needed + memory_anonymous_part(ending->max_rss - memory->largest,
								  peaks->all_ended));
}

static const char *cause_of_doubt(const struct memory_peaks *peaks,
				  const struct memory_ending *ending, uint64_t peak)
{
	if (is_far_above(bound_of(peaks, BOUND_LASTING), peak, TOLERANCE, TOLERANCE_BYTES) ||
	    is_far_above(peaks->resident[0], peak, TOLERANCE, TOLERANCE_BYTES))
		return ending->was_refused ? "some processes do not let their memory maps be read"
					   : "memory changed faster than it could be counted";
	if (is_far_above(bound_of(peaks, BOUND_BRIEF), peak, BRIEF_TOLERANCE,
			 BRIEF_TOLERANCE_BYTES))
		return "several processes took memory and gave it back between two scans";
	return NULL;
}

void memory_peaks_record(struct memory_peaks *peaks, const struct memory_ending *ending,
			 struct record *record)
{
	uint64_t peak = MAX(peaks->resident[!ending->trusts_inferred], ending->max_rss);
	uint64_t needed =
		MAX(peaks->needed[!ending->trusts_inferred], needed_by_largest(peaks, ending));
	const char *peak_name = metric_info[METRIC_PEAK_MEMORY].name;
	double *metrics = record->metrics;

	judge_ended(peaks, 0);
	/* The kernel keeps the peak of a lone process. */
	uint64_t upper = ending->is_one_process ? 0 : bound_of(peaks, BOUND_ANY_MOMENT);
	const char *cause = ending->is_one_process ? NULL : cause_of_doubt(peaks, ending, peak);
	uint64_t needed_most = ending->is_one_process ? peaks->needed_with_unplaced
						      : bound_of(peaks, BOUND_LASTING_NEEDED);
	metrics[METRIC_PEAK_MEMORY] = (double)peak;
	metrics[METRIC_PEAK_MEMORY_UPPER] = (double)MAX(MAX(upper, peak), peaks->resident[0]);
	metrics[METRIC_PEAK_NEEDED] = (double)needed;
	if (cause)
		record_warn(record, peak_name, REASON_LOWER_BOUND, "%s", cause);
	else if (is_far_above(needed_most, needed, TOLERANCE, TOLERANCE_BYTES))
		record_note(record, metric_info[METRIC_PEAK_NEEDED].name, REASON_LOWER_BOUND,
			    "may be low: the job may have kept more, as in files of tmpfs that no "
			    "scan saw");
	if (peaks->has_level) {
		add_to_mean(peaks, MAX(ending->time, peaks->time), peaks->level.least);
		metrics[METRIC_MEAN_MEMORY] =
			(double)(uint64_t)(peaks->byte_seconds /
					   to_seconds(MAX(ending->time, peaks->time) -
						      peaks->first_time));
		metrics[METRIC_PEAK_SWAP] = (double)peaks->swap;
		return;
	}
	for (enum metric id = METRIC_MEAN_MEMORY; id <= METRIC_PEAK_SWAP; id++)
		record_note(record, metric_info[id].name, REASON_ENDED_EARLY,
			    "the command ended before the first sample");
}
