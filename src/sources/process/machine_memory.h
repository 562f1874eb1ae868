/*
 * The memory of the whole machine, which costs the same to read for a tree of any size. Other
 * programs move it too, so it says when to scan, and bounds the job's memory; it never stands in
 * for it.
 */
#ifndef TIMEM_SOURCES_PROCESS_MACHINE_MEMORY_H
#define TIMEM_SOURCES_PROCESS_MACHINE_MEMORY_H

#include "base/buf.h"
#include "base/proc.h"

/* Sizes in bytes. */
struct machine_memory {
	bool is_known;
	struct proc_vmstat vm;
	uint64_t huge_faulted; /* transparent huge pages given out since boot */
	bool has_hugetlb;
	uint64_t hugetlb;
};

/* Starts zeroed. */
struct machine_reader {
	bool is_open;
	int vmstat;
	bool reads_hugetlb; /* the machine has a pool, or the job has such pages */
	uint64_t huge_page_size;
	uint64_t slack; /* how far the kernel's sizes can lag, since each CPU batches its changes */
	struct buf text;
};

struct machine_memory machine_memory_read(struct machine_reader *reader);
void machine_reader_close(struct machine_reader *reader);

/* What faults have brought in between two readings, but for pages of files around them. */
uint64_t machine_memory_faulted(const struct machine_memory *from, const struct machine_memory *to);
/* The most that any job's memory can have risen; and that, or how far it can have fallen. */
uint64_t machine_memory_rise(const struct machine_memory *from, const struct machine_memory *to);
uint64_t machine_memory_change(const struct machine_memory *from, const struct machine_memory *to);

#endif
