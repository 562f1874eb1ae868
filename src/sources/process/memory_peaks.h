/* The tree's memory over time: its peaks and mean, and how much higher it can have been. */
#ifndef TIMEM_SOURCES_PROCESS_MEMORY_PEAKS_H
#define TIMEM_SOURCES_PROCESS_MEMORY_PEAKS_H

#include "record/record.h"
#include "sources/process/memory_level.h"

enum memory_bound {
	BOUND_ANY_MOMENT,
	BOUND_LASTING, /* on levels that last long enough for timem to promise to find them */
	BOUND_LASTING_NEEDED, /* the same for needed memory */
	BOUND_BRIEF,          /* what brief levels are likely to have reached */
	BOUND_COUNT
};

/* Starts zeroed, but for `time`, which is the job's start. Sizes in bytes. */
struct memory_peaks {
	int64_t time;              /* of the last scan */
	struct memory_level level; /* then */
	bool has_level;

	/* The second of each leaves out what was inferred from the machine's shared memory. */
	uint64_t resident[2], needed[2];
	uint64_t needed_with_unplaced;
	uint64_t swap;
	uint64_t recent; /* the highest level since the owner last cleared this */

	/* A recount can still lower `open`, the bound on the time since the one before. */
	struct {
		uint64_t closed, open;
	} bounds[BOUND_COUNT];
	uint64_t released;   /* in that time */
	int64_t known_until; /* up to when there has surely been no new peak */

	/* What ended processes faulted in: in the last interval, and as a rule. */
	struct {
		uint64_t level, bytes;
		int64_t span;
	} ended;
	double usual_ended_rate;
	uint64_t all_ended;

	int64_t still_until; /* the last level held at least until then */
	double byte_seconds;
	int64_t first_time;
};

/* Adds a scan. `is_recounted` if a recount came just before it. */
void memory_peaks_add(struct memory_peaks *peaks, int64_t now, const struct memory_level *level,
		      const struct memory_flow *flow, bool is_recounted);

/* Between scans: the job's memory has moved by no more than `change`, and risen by `rise`. */
void memory_peaks_pass(struct memory_peaks *peaks, int64_t now, uint64_t rise, uint64_t change);

/* True if the last level, with `more` on top, would be a new peak of some kind. */
bool memory_peaks_would_rise(const struct memory_peaks *peaks, uint64_t more);

/* The smallest change that is worth a scan. */
uint64_t memory_peaks_notable(const struct memory_peaks *peaks);

/* What is known only at the end. */
struct memory_ending {
	int64_t time;
	uint64_t max_rss;
	const struct memory *memory;
	bool is_one_process;
	bool trusts_inferred;
	bool was_refused; /* some smaps could not be read */
};

/* Sets the record's figures of memory, with notes on those in doubt. */
void memory_peaks_record(struct memory_peaks *peaks, const struct memory_ending *ending,
			 struct record *record);

#endif
