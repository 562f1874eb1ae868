/* timem-report --compare. */
#ifndef TIMEM_CLI_REVIEW_COMPARE_H
#define TIMEM_CLI_REVIEW_COMPARE_H

#include "cli/review.h"

void review_compare(struct review *review);

#endif
