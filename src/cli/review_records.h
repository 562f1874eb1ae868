/* timem-report without --compare: every output, of one record or of many. */
#ifndef TIMEM_CLI_REVIEW_RECORDS_H
#define TIMEM_CLI_REVIEW_RECORDS_H

#include "cli/review.h"

void review_records(struct review *review);

#endif
