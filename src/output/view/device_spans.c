#include "config.h"

#include "output/view/device_spans.h"

#include "output/view/kernel_tables.h"

#include <stdlib.h>

#define LONGEST_NAME 200

static int by_device(const struct device_work *work, const struct device_span *a,
		     const struct device_span *b)
{
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return device_use_compare_devices(device_span_use(work, a), device_span_use(work, b));
}

static int by_device_and_start(const void *left, const void *right, void *work)
{
	const struct device_span *const *a = left, *const *b = right;
	int order = by_device(work, *a, *b);

	order = order ? order : ((*a)->start_s > (*b)->start_s) - ((*a)->start_s < (*b)->start_s);
	return order ? order : (*a > *b) - (*a < *b);
}

static void begin(struct device_span_cursor *cursor, const struct device_work *work)
{
	for (size_t i = 0; i < work->span_count; i++)
		if (device_span_use(work, &work->spans[i]))
			/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers */
			APPEND(cursor->order, cursor->count, &work->spans[i]);
	if (cursor->order)
		qsort_r(cursor->order, cursor->count, sizeof(void *), by_device_and_start,
			(void *)work);
}

static double count_timed(const struct device_uses *uses)
{
	double count = 0;

	for (size_t i = 0; i < uses->count; i++)
		count += uses->list[i].count - uses->list[i].untimed;
	return count;
}

/* A track that ends early must not pass for an idle device. */
static void name_device(struct device_span_cursor *cursor, const struct device_work *work)
{
	double timed = count_timed(&work->kernels) + count_timed(&work->copies);

	buf_truncate(&cursor->device, 0);
	if (cursor->record->ranks.size > 0)
		buf_printf(&cursor->device, "rank %d, ", cursor->span->rank);
	describe_device(&cursor->device, cursor->use);
	if (timed > (double)cursor->count)
		buf_printf(&cursor->device,
			   " (only the job's first %zu of %.0f kernels and copies)", cursor->count,
			   timed);
}

bool next_device_span(struct device_span_cursor *cursor)
{
	const struct device_work *work = &cursor->record->preload.device_work;
	const struct device_span *before = cursor->span;

	if (cursor->next == 0)
		begin(cursor, work);
	if (cursor->next == cursor->count) {
		free(cursor->order);
		buf_free(&cursor->name);
		buf_free(&cursor->device);
		return false;
	}
	cursor->span = cursor->order[cursor->next++];
	cursor->use = device_span_use(work, cursor->span);
	cursor->is_copy = (size_t)cursor->span->kernel >= work->kernels.count;
	cursor->is_first_on_device = !before || by_device(work, before, cursor->span) != 0;
	if (cursor->is_first_on_device)
		name_device(cursor, work);
	buf_truncate(&cursor->name, 0);
	describe_work(&cursor->name, cursor->use, cursor->is_copy, LONGEST_NAME);
	return true;
}
