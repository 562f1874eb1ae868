/* The parts of the page of a record, in their order. One with nothing to show adds nothing. */
#ifndef TIMEM_OUTPUT_HTML_PARTS_H
#define TIMEM_OUTPUT_HTML_PARTS_H

#include "base/buf.h"
#include "record/record.h"

void part_headline(struct buf *out, const struct record *record);
void part_profile(struct buf *out, const struct record *record);
void part_runs(struct buf *out, const struct record *record);
void part_history(struct buf *out, const struct record *record);
void part_ranks(struct buf *out, const struct record *record);
void part_nodes(struct buf *out, const struct record *record);
void part_details(struct buf *out, const struct record *record);

/* For the page of many records. */
struct scaling;
void part_scaling(struct buf *out, const struct scaling *scaling);

#endif
