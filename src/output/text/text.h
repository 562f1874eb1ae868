/* timem's own report, and its parts. One with nothing to show adds nothing. */
#ifndef TIMEM_OUTPUT_TEXT_TEXT_H
#define TIMEM_OUTPUT_TEXT_TEXT_H

#include "output/text/lines.h"
#include "record/record.h"

/* `with_exit` is false under -q, which drops the line that says how a failed command ended. */
void text_report(struct lines *lines, const struct record *record, bool with_exit);

struct output_options;

/* All that comes after that report, or else after one in another layout. */
void text_tables(struct lines *lines, const struct record *record,
		 const struct output_options *options, bool follows_report);

/* Lines of that report. */
void counters_text(struct lines *lines, const struct record *record);
void gpus_text(struct lines *lines, const struct record *record);
void profile_line(struct lines *lines, const struct record *record);
void preload_lines(struct lines *lines, const struct record *record);

/* Tables below it: the spread over runs and ranks; each rank; what the helper saw; programs. */
void summary_tables(struct lines *lines, const struct record *record);
void each_rank_table(struct lines *lines, const struct record *record);
void profile_tables(struct lines *lines, const struct record *record);
void preload_tables(struct lines *lines, const struct record *record, bool is_flat);
void programs_text(struct lines *lines, const struct record *record);

/* For a report on many records: a line for each curve, and a table for each. */
struct scaling;
void scaling_lines(struct lines *lines, const struct scaling *scaling);
void scaling_tables(struct lines *lines, const struct scaling *scaling);

#endif
