/* Which figures of memory the text report and the head of the page show, decided once. */
#ifndef TIMEM_OUTPUT_VIEW_MEMORY_H
#define TIMEM_OUTPUT_VIEW_MEMORY_H

#include "base/buf.h"
#include "record/record.h"

/* Each figure is unmeasured if it is not to be shown. */
struct memory_headline {
	double bytes;
	enum {
		OF_LARGEST_PROCESS, /* the tree was not sampled */
		OF_RANKS,
		OF_PROCESSES,
		OF_ONE_PROCESS,
	} basis;
	double upper; /* of a doubtful peak */
	double needed, needed_upper;
	double swap;
	double share; /* of the limit, that was needed; 1 is all of it */
};

struct memory_headline memory_headline(const struct record *record);

/* "25% of the 800.0 MiB limit", to go beside the needed memory if that is shown, else the peak. */
void describe_limit_share(struct buf *text, const struct record *record);

/* The needed memory of a job or a node, if it is far from the peak; else unmeasured. */
double notable_needed(const double *metrics);

/* True for a figure of memory that adds nothing to the peak, in any run of a series. */
bool memory_figure_is_minor(const struct record *record, int figure);

#endif
