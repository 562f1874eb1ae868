/* The tables of --preload=kernels, for the text report and the page. */
#ifndef TIMEM_OUTPUT_VIEW_KERNEL_TABLES_H
#define TIMEM_OUTPUT_VIEW_KERNEL_TABLES_H

#include "output/view/table.h"
#include "record/record.h"

/*
 * A row for each of the `most` kernels, or kinds of copy, with the most time on all devices
 * together. Indented rows share it out among the regions that launched it. Each returns how many
 * there were to choose from, plus those indented rows, as table_finish_some wants it.
 */
size_t kernels_table(struct table *table, const struct record *record, size_t most);
size_t copies_table(struct table *table, const struct record *record, size_t most);

/* A row for each of the `most` busiest devices. Returns how many there are. */
size_t kernel_devices_table(struct table *table, const struct record *record, size_t most);

/* As in "CUDA device 0". The text is safe to print. */
void describe_device(struct buf *out, const struct device_use *use);

/* The name of a kernel or of a kind of copy, in about `most` bytes. The text is safe to print. */
void describe_work(struct buf *out, const struct device_use *use, bool is_copy, size_t most);

#endif
