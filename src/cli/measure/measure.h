/* What timem does once it knows what is wanted: open the outputs, run, judge and report. */
#ifndef TIMEM_CLI_MEASURE_MEASURE_H
#define TIMEM_CLI_MEASURE_MEASURE_H

#include "cli/measure/repeat.h"
#include "cli/measure/request.h"

/* Returns the status to exit with. Sets `fatal_signal` if timem is to die of one instead. */
int measure_and_report(const struct options *options, const struct request *request,
		       struct run_editor editor, int *fatal_signal);

#endif
