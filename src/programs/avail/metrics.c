/* The rows of metrics.def, each marked by whether a trial run measured it. */
#include "config.h"

#include "programs/avail/remedy.h"
#include "programs/avail/section.h"
#include "sources/gpu/figures.h"

/* All that any metric needs, but for the GPUs, which have been read already. */
static unsigned trial_needs(void)
{
	unsigned needs = NEED_NOTHING;

	for (int metric = 0; metric < METRIC_COUNT; metric++)
		needs |= metric_info[metric].needs;
	return needs & ~(unsigned)NEED_GPU;
}

static struct error why_unmeasured(const struct record *record, const struct metric_info *info)
{
	const struct note *note = record_find_note(record, info->name);

	if (!note && info->needs & NEED_GPU)
		note = record_find_note(record, GPUS_NOTE);
	return error_of_note(note, "a trial run did not measure it");
}

static void add_metric(struct listing *listing, const struct record *record, enum metric metric)
{
	const struct metric_info *info = &metric_info[metric];
	struct item item = { info->name, ITEM_AVAILABLE, .description = info->description };
	struct error why = why_unmeasured(record, info);

	item_unit(&item, info->unit);
	if (info->needs & NEED_NETWORK)
		item.note = "Only with --network-stats.";
	if (info->needs & NEED_EVERY_PROCESS)
		item.note = "Only with --processes.";
	/* The trial is too brief for that one. */
	if (!measured(record->metrics[metric]) &&
	    !(metric == METRIC_OTHERS_CPU && measured(record->metrics[METRIC_IDLE])))
		item_explain(&item, &why,
			     info->needs & NEED_GPU
				     ? "see timem-avail --gpus"
				     : "see that /proc and /sys are mounted and readable");
	listing_add(listing, &item);
}

static void gather(struct listing *listing, const struct record *gpus)
{
	struct record trial;

	record_init(&trial);
	if (trial_run(trial_needs(), &trial, listing, metrics_section.key))
		for (int metric = 0; metric < METRIC_COUNT; metric++)
			add_metric(listing, metric_info[metric].needs & NEED_GPU ? gpus : &trial,
				   metric);
	record_free(&trial);
}

const struct section metrics_section = {
	.key = "metrics",
	.title = "Metrics",
	.needs_gpus = true,
	.gather = gather,
};
