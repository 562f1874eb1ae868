/* What a record says of its run other than figures: the batch job, the context and the tags. */
#ifndef TIMEM_OUTPUT_VIEW_ATTRIBUTES_H
#define TIMEM_OUTPUT_VIEW_ATTRIBUTES_H

#include "record/record.h"

#define TAG_PREFIX "tag_"

/* Sets `name` to that of the next one, as in CSV. `*cursor` starts at 0. False after the last. */
bool next_attribute(struct buf *name, const struct record *record, size_t *cursor);

/* Sets `value`, which is left empty if the record has none. False if there is no such name. */
bool attribute_value(struct buf *value, const struct record *record, const char *name);

#endif
