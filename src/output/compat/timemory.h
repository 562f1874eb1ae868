/* The JSON of the timemory toolkit's timem: the record, plus the member that its readers know. */
#ifndef TIMEM_OUTPUT_COMPAT_TIMEMORY_H
#define TIMEM_OUTPUT_COMPAT_TIMEMORY_H

#include "record/json/timemory_units.h"
#include "record/json/write.h"

/* What the member "config" tells of the run, and the units to use. */
struct timemory_config {
	const char *program;
	bool entry_for_each_rank;
	bool use_shell, use_mpi, use_papi, use_sample, debug;
	int verbose;
	const char *shell, *shell_flags;
	double sample_freq, sample_delay;
	size_t buffer_size;
	const struct timemory_unit *memory_unit, *time_unit; /* NULL for MB and sec */
};

void timemory_json(struct buf *out, const struct record *record,
		   const struct timemory_config *config, enum json_layout layout);

#endif
