/* Many records as a table, the costliest first. */
#ifndef TIMEM_REVIEW_RANKING_H
#define TIMEM_REVIEW_RANKING_H

#include "metric/roster.h"
#include "report/lines.h"

struct ranking {
	const char *event; /* whose counts the keys are, if the roster is sorted by no metric */
	size_t top;        /* the most rows; 0 for all */
};

/* The roster has been sorted. */
void ranking_text(struct lines *lines, const struct roster *roster, const struct ranking *ranking);

#endif
