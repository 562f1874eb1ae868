#include "config.h"

#include "record/device_work.h"

#include "record/record.h"

#include <stdlib.h>

/* In all the ranks together. */
#define SPANS_MOST 100000

static int compare_texts(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

int device_use_compare_names(const struct device_use *a, const struct device_use *b)
{
	return compare_texts(a->name, b->name);
}

int device_use_compare_regions(const struct device_use *a, const struct device_use *b)
{
	return compare_texts(a->region, b->region);
}

int device_use_compare_devices(const struct device_use *a, const struct device_use *b)
{
	int order = strcmp(a->runtime, b->runtime);

	order = order ? order : (a->device > b->device) - (a->device < b->device);
	return order ? order : compare_texts(a->device_name, b->device_name);
}

const struct device_use *device_span_use(const struct device_work *work,
					 const struct device_span *span)
{
	if ((size_t)span->kernel < work->kernels.count)
		return &work->kernels.list[span->kernel];
	return (size_t)span->copy < work->copies.count ? &work->copies.list[span->copy] : NULL;
}

/* A use while it is sorted, with its index before that. */
struct moved_use {
	struct device_use use;
	int index;
};

static int by_identity(const void *left, const void *right)
{
	int order = device_use_compare_names(left, right);

	order = order ? order : device_use_compare_regions(left, right);
	return order ? order : device_use_compare_devices(left, right);
}

static int by_time(const void *left, const void *right)
{
	double a = fold(FOLD_MAX, -1, ((const struct device_use *)left)->device_s);
	double b = fold(FOLD_MAX, -1, ((const struct device_use *)right)->device_s);

	return a != b ? (a < b) - (a > b) : by_identity(left, right);
}

/* `kept_as` gets, for each index, that of the use into which it went. Returns how many remain. */
static size_t fold_equals(struct moved_use *moved, size_t count, const struct schema *schema,
			  int *kept_as)
{
	size_t kept = 0;

	qsort(moved, count, sizeof(*moved), by_identity);
	for (size_t i = 0; i < count; i++) {
		if (kept > 0 && by_identity(&moved[kept - 1], &moved[i]) == 0) {
			fields_merge(schema, &moved[kept - 1], &moved[i],
				     (struct merge_scope){ 0 });
			fields_free(schema, &moved[i]);
		} else {
			moved[kept++] = moved[i];
		}
		kept_as[moved[i].index] = moved[kept - 1].index;
	}
	return kept;
}

/* Without memory for it, the list stays as it is. */
static void settle_list(struct device_work *work, struct device_uses *uses,
			const struct schema *schema)
{
	size_t before = uses->count;
	struct moved_use *moved = calloc(before + 1, sizeof(*moved));
	int *kept_as = calloc(2 * before + 1, sizeof(*kept_as));

	if (moved && kept_as) {
		int *place = kept_as + before;
		for (size_t i = 0; i < before; i++)
			moved[i] = (struct moved_use){ uses->list[i], (int)i };
		size_t count = fold_equals(moved, before, schema, kept_as);
		qsort(moved, count, sizeof(*moved), by_time);
		uses->count = MIN(count, DEVICE_USES_MOST);
		for (size_t i = 0; i < count; i++) {
			place[moved[i].index] = i < uses->count ? (int)i : -1;
			if (i < uses->count) {
				uses->list[i] = moved[i].use;
			} else {
				work->dropped += moved[i].use.count;
				fields_free(schema, &moved[i]);
			}
		}
		for (size_t i = 0; i < work->span_count; i++) {
			struct device_span *span = &work->spans[i];
			int *index = uses == &work->kernels ? &span->kernel : &span->copy;
			*index = (size_t)*index < before ? place[kept_as[*index]] : -1;
		}
	}
	free(moved);
	free(kept_as);
}

static double sum_of(const struct device_uses *uses, size_t offset)
{
	double sum = UNMEASURED;

	for (size_t i = 0; i < uses->count; i++)
		sum = fold(FOLD_SUM, sum, *(const double *)((const char *)&uses->list[i] + offset));
	return sum;
}

static void forget_notes(struct record *record)
{
	record_forget_note(record, "dropped_records");
	record_forget_note(record, "untimed");
}

void device_work_settle(struct record *record)
{
	struct device_work *work = &record->preload.device_work;

	settle_list(work, &work->kernels, &kernel_schema);
	settle_list(work, &work->copies, &copy_schema);
	double untimed =
		fold(FOLD_SUM, sum_of(&work->kernels, offsetof(struct device_use, untimed)),
		     sum_of(&work->copies, offsetof(struct device_use, untimed)));

	forget_notes(record);
	if (work->dropped > 0)
		record_warn(record, "dropped_records", REASON_LOWER_BOUND,
			    "kernels and copies that the tables leave out: %.0f", work->dropped);
	if (untimed > 0)
		record_warn(record, "untimed", REASON_LOWER_BOUND,
			    "kernels and copies that are counted without their time, as they "
			    "never finished or the runtime gave none: %.0f",
			    untimed);
}

static void mark_as_of_a_rank(struct device_uses *uses)
{
	for (size_t i = 0; i < uses->count; i++) {
		uses->list[i].ranks = 1;
		uses->list[i].longest_device_s = uses->list[i].device_s;
	}
}

double device_work_become_rank(struct device_work *work, int rank, int size)
{
	mark_as_of_a_rank(&work->kernels);
	mark_as_of_a_rank(&work->copies);
	if (work->span_limit > 0)
		work->span_count = MIN(work->span_count, work->span_limit / MAX(size, 1));
	for (size_t i = 0; i < work->span_count; i++)
		work->spans[i].rank = rank;
	return sum_of(&work->kernels, offsetof(struct device_use, device_s));
}

/* A use for which there is no memory stays in `from`, and is counted as dropped. */
static bool move_uses(struct device_work *sum, struct device_uses *to, struct device_uses *from)
{
	bool is_whole = true;

	for (size_t i = 0; i < from->count; i++) {
		is_whole = is_whole && APPEND(to->list, to->count, from->list[i]);
		if (is_whole)
			from->list[i] = (struct device_use){ 0 };
		else
			sum->dropped += from->list[i].count;
	}
	return is_whole;
}

static void forget_nothing_seen(struct record *record)
{
	const struct note *note = record_find_note(record, "kernels");

	if (note && note->reason == REASON_NOTHING_SEEN)
		record_forget_note(record, "kernels");
}

void device_work_merge(struct record *job, struct record *part)
{
	struct device_work *sum = &job->preload.device_work, *more = &part->preload.device_work;
	int kernels_before = (int)sum->kernels.count, copies_before = (int)sum->copies.count;

	if (!preload_has(&part->preload, MODULE_KERNELS))
		return;
	bool is_whole = move_uses(sum, &sum->kernels, &more->kernels);
	is_whole &= move_uses(sum, &sum->copies, &more->copies);
	for (size_t i = 0; is_whole && i < more->span_count && sum->span_count < SPANS_MOST; i++) {
		struct device_span span = more->spans[i];
		span.kernel = (size_t)span.kernel < more->kernels.count
				      ? kernels_before + span.kernel
				      : -1;
		span.copy = (size_t)span.copy < more->copies.count ? copies_before + span.copy : -1;
		is_whole = APPEND(sum->spans, sum->span_count, span);
	}
	sum->dropped += more->dropped;
	forget_notes(part);
	/* A rank that launched nothing is not worth a warning if another did. */
	if (sum->kernels.count + sum->copies.count > 0) {
		forget_nothing_seen(job);
		forget_nothing_seen(part);
	}
	device_work_settle(job);
}
