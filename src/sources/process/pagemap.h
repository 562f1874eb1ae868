/* Which pages of a mapping a process has resident, from /proc/PID/pagemap. */
#ifndef TIMEM_SOURCES_PROCESS_PAGEMAP_H
#define TIMEM_SOURCES_PROCESS_PAGEMAP_H

#include "base/proc.h"

/*
 * Sets the bit of each such page, numbered from the start of the mapped file. Returns how many of
 * those were not yet set.
 */
uint64_t pagemap_mark(int pagemap, const struct proc_mapping *mapping, uint8_t *bits);

#endif
