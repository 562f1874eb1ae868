/* The kernels and copies that the job's devices ran, from --preload=kernels. */
#ifndef TIMEM_RECORD_DEVICE_WORK_H
#define TIMEM_RECORD_DEVICE_WORK_H

#include "record/field.h"

/* In a record, and in all the ranks of a job together. */
#define DEVICE_USES_MOST 32768

/* The launches of one kernel, or the copies of one kind, that one region gave to one device. */
struct device_use {
	char *name; /* of the kernel, or of the kind of copy */
	double count;
	double bytes; /* of copies */
#include "record/fields/device_use.def"
};

struct device_uses {
	struct device_use *list;
	size_t count;
};

/* One launch or copy. One of the two indexes is -1. */
struct device_span {
	int kernel, copy;
	int rank;
	double start_s, end_s;
};

struct device_work {
	struct device_uses kernels, copies;
	struct device_span *spans; /* only the first few */
	size_t span_count;
	size_t span_limit; /* for all ranks together; not saved, and 0 if it is not known */
	double dropped;    /* launches and copies that are in neither list */
};

struct record;

extern const struct schema kernel_schema, copy_schema;

/* For sorting. Each gives 0 for uses that agree in this respect. */
int device_use_compare_names(const struct device_use *a, const struct device_use *b);
int device_use_compare_regions(const struct device_use *a, const struct device_use *b);
int device_use_compare_devices(const struct device_use *a, const struct device_use *b);

/* The kernel or the copy of a span; NULL if a saved record gives a wrong index. */
const struct device_use *device_span_use(const struct device_work *work,
					 const struct device_span *span);

/*
 * Folds uses that agree in name, region and device into one, and puts the longest first. Then notes
 * what was dropped or untimed, in place of any earlier such notes.
 */
void device_work_settle(struct record *record);

/* Gives the time in kernels, and keeps only this rank's share of the spans. */
double device_work_become_rank(struct device_work *work, int rank, int size);

/* `part` is then only fit to be freed. */
void device_work_merge(struct record *job, struct record *part);

#endif
