#include "config.h"

#include "output/view/kernel_tables.h"

#include "base/quote.h"
#include "base/shorten.h"
#include "output/view/resampled_timeline.h"

#include <stdlib.h>

#define LONGEST_NAME 100
#define LONGEST_REGION 60
#define MOST_REGIONS 4

/* Some uses that lie side by side, and their sum. That borrows the texts of the first. */
struct group {
	struct device_use sum;
	struct device_use *members;
	size_t count;
};

struct groups {
	struct group *list;
	size_t count;
};

typedef int use_order(const struct device_use *a, const struct device_use *b);

static int in_order(const void *left, const void *right, void *order)
{
	return (*(use_order **)order)(left, right);
}

static int by_time(const void *left, const void *right)
{
	const struct group *a = left, *b = right;
	double first = fold(FOLD_MAX, -1, a->sum.device_s);
	double second = fold(FOLD_MAX, -1, b->sum.device_s);

	if (first != second)
		return first < second ? 1 : -1;
	return (a->members > b->members) - (a->members < b->members);
}

static void add_to_group(struct group *group, struct device_use *use)
{
	/* The most that one rank has in several regions together is not known. */
	bool is_known = measured(group->sum.longest_device_s) &&
			device_use_compare_regions(&group->sum, use) == 0;

	fields_merge(&copy_schema, &group->sum, use, (struct merge_scope){ 0 });
	group->sum.longest_device_s = is_known ? group->sum.longest_device_s : UNMEASURED;
	group->count++;
}

/* Sorts the uses, and groups those that `order` does not tell apart. The longest comes first. */
static struct groups group_by(struct device_use *uses, size_t count, use_order *order)
{
	struct groups groups = { 0 };

	if (count == 0)
		return groups;
	qsort_r(uses, count, sizeof(*uses), in_order, &order);
	for (size_t i = 0; i < count; i++) {
		if (groups.count > 0 && order(&uses[i - 1], &uses[i]) == 0)
			add_to_group(&groups.list[groups.count - 1], &uses[i]);
		else if (!APPEND(groups.list, groups.count, (struct group){ uses[i], &uses[i], 1 }))
			break;
	}
	if (groups.list)
		qsort(groups.list, groups.count, sizeof(*groups.list), by_time);
	return groups;
}

/* Copies that share their texts with the record. The caller frees the list alone. */
static void borrow(struct device_uses *to, const struct device_uses *from)
{
	for (size_t i = 0; i < from->count; i++)
		APPEND(to->list, to->count, from->list[i]);
}

/* Where the parameters of a C++ function begin, or else the end of its name. */
static size_t start_of_parameters(const char *name)
{
	size_t len = strlen(name);

	for (size_t at = len, depth = 0; has_suffix(name, ")") && at-- > 1;) {
		depth += (name[at] == ')') - (name[at] == '(');
		if (depth == 0)
			return at;
	}
	return len;
}

static void add_shortened(struct buf *out, const char *text, size_t most)
{
	struct buf brief = { 0 };

	shorten(&brief, text, most);
	quote_visible(out, buf_text(&brief));
	buf_free(&brief);
}

void describe_work(struct buf *out, const struct device_use *use, bool is_copy, size_t most)
{
	const char *name = use->name ? use->name : "";
	struct buf text = { 0 };

	/* Every kernel returns void, and its template's arguments say more than its parameters. */
	name = after_prefix(name, "void ") ? after_prefix(name, "void ") : name;
	buf_add(&text, name, strlen(name) > most ? start_of_parameters(name) : strlen(name));
	for (size_t i = 0; is_copy && i < text.len; i++)
		if (text.data[i] == '_')
			text.data[i] = ' ';
	add_shortened(out, buf_text(&text), most);
	buf_free(&text);
}

void describe_device(struct buf *out, const struct device_use *use)
{
	quote_visible(out, same(use->runtime, "opencl") ? "OpenCL"
			   : same(use->runtime, "cuda") ? "CUDA"
			   : same(use->runtime, "hip")  ? "HIP"
							: use->runtime);
	if (use->device >= 0)
		buf_printf(out, " device %d", use->device);
	else
		buf_puts(out, ", on the host");
	if (use->device_name) {
		buf_puts(out, ": ");
		add_shortened(out, use->device_name, LONGEST_NAME);
	}
}

/* What the rows of one table share. */
struct layout {
	struct table *table;
	bool is_of_copies, has_ranks;
	double total_s;
};

/* Many kernels take a few microseconds. */
static struct quantity device_time(double seconds)
{
	return seconds < 0.99995e-3 ? units_printf("%.1f us", seconds * 1e6)
				    : units_seconds(seconds);
}

static struct quantity bytes_per_second(double rate)
{
	return units_printf("%s/s", units_bytes(rate).text);
}

static void add_cells(const struct layout *layout, const struct device_use *sum)
{
	struct table *table = layout->table;
	double seconds = plausible(sum->device_s);

	table_cell(table, layout->is_of_copies ? "copies" : "launches", sum->count, table_whole);
	table_cell(table, "device time", seconds, device_time);
	if (layout->is_of_copies) {
		table_cell(table, "bytes", plausible(sum->bytes), units_bytes);
		table_cell(table, "rate",
			   sum->untimed == 0 ? plausible(sum->bytes / seconds) : UNMEASURED,
			   bytes_per_second);
	} else {
		table_cell(table, "share", plausible(100 * seconds / layout->total_s), table_share);
		table_cell(table, "mean", plausible(seconds / (sum->count - sum->untimed)),
			   device_time);
		table_cell(table, "max", plausible(sum->max_s), device_time);
	}
	table_cell(table, "longest rank",
		   layout->has_ranks ? plausible(sum->longest_device_s) : UNMEASURED, device_time);
	table_cell(table, "untimed", sum->untimed > 0 ? sum->untimed : UNMEASURED, table_whole);
}

static void add_regions(const struct layout *layout, struct groups regions)
{
	size_t shown = MIN(regions.count, MOST_REGIONS);
	struct buf *name;

	for (size_t i = 0; i < shown && (name = table_row(layout->table)); i++) {
		struct group *region = &regions.list[i];
		if (i == shown - 1 && regions.count > shown) {
			for (size_t k = shown; k < regions.count; k++)
				add_to_group(region, &regions.list[k].sum);
			buf_printf(name, "  in %zu other places", regions.count - i);
		} else if (region->sum.region) {
			buf_puts(name, "  in ");
			add_shortened(name, region->sum.region, LONGEST_REGION);
		} else {
			buf_puts(name, "  outside any region");
		}
		add_cells(layout, &region->sum);
	}
}

static void add_work(const struct layout *layout, struct group *work)
{
	struct buf *name = table_row(layout->table);

	if (!name)
		return;
	struct groups regions = group_by(work->members, work->count, device_use_compare_regions);
	describe_work(name, &work->sum, layout->is_of_copies, LONGEST_NAME);
	if (regions.count == 1 && work->sum.region) {
		buf_puts(name, ", in ");
		add_shortened(name, work->sum.region, LONGEST_REGION);
	}
	add_cells(layout, &work->sum);
	if (regions.count > 1)
		add_regions(layout, regions);
	free(regions.list);
}

static size_t work_table(struct layout layout, const struct device_uses *from, size_t most)
{
	struct device_uses uses = { 0 };

	borrow(&uses, from);
	for (size_t i = 0; i < uses.count; i++)
		layout.total_s = fold(FOLD_SUM, layout.total_s, uses.list[i].device_s);
	struct groups names = group_by(uses.list, uses.count, device_use_compare_names);
	for (size_t i = 0; i < MIN(names.count, most); i++)
		add_work(&layout, &names.list[i]);
	free(names.list);
	free(uses.list);
	return layout.table->row_count + excess(names.count, most);
}

size_t kernels_table(struct table *table, const struct record *record, size_t most)
{
	return work_table((struct layout){ table, false, record->ranks.count > 1, 0 },
			  &record->preload.device_work.kernels, most);
}

size_t copies_table(struct table *table, const struct record *record, size_t most)
{
	return work_table((struct layout){ table, true, record->ranks.count > 1, 0 },
			  &record->preload.device_work.copies, most);
}

static struct device_use sum_on_device(const struct device_uses *uses,
				       const struct device_use *device)
{
	struct group all = {
		.sum = { .count = UNMEASURED, .bytes = UNMEASURED, .device_s = UNMEASURED }
	};

	for (size_t i = 0; i < uses->count; i++)
		if (device_use_compare_devices(&uses->list[i], device) == 0)
			add_to_group(&all, &uses->list[i]);
	return all.sum;
}

size_t kernel_devices_table(struct table *table, const struct record *record, size_t most)
{
	const struct device_work *work = &record->preload.device_work;
	struct device_uses uses = { 0 };
	struct buf *name;

	borrow(&uses, &work->kernels);
	borrow(&uses, &work->copies);
	struct groups devices = group_by(uses.list, uses.count, device_use_compare_devices);
	for (size_t i = 0; i < MIN(devices.count, most) && (name = table_row(table)); i++) {
		struct device_use kernels = sum_on_device(&work->kernels, &devices.list[i].sum);
		struct device_use copies = sum_on_device(&work->copies, &devices.list[i].sum);
		describe_device(name, &devices.list[i].sum);
		table_cell(table, "launches", kernels.count, table_whole);
		table_cell(table, "in kernels", plausible(kernels.device_s), device_time);
		table_cell(table, "in copies", plausible(copies.device_s), device_time);
		table_cell(table, "copied", plausible(copies.bytes), units_bytes);
	}
	free(devices.list);
	free(uses.list);
	return devices.count;
}
