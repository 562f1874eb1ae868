/* The GPUs that a job started from here would see, and which of their figures can be read. */
#include "config.h"

#include "programs/avail/remedy.h"
#include "programs/avail/section.h"
#include "sources/gpu/figures.h"

#include <stdio.h>

static void add_gpu(struct listing *listing, const struct gpu *gpu, size_t index)
{
	char name[32];
	struct item item = { name, ITEM_AVAILABLE, .description = gpu->name };

	snprintf(name, sizeof(name), "gpu %zu", index);
	item_text(&item, "vendor", gpu->vendor, UNSHOWN);
	item_text(&item, "pci", gpu->pci, SHOWN("", ""));
	item_bytes(&item, "total_memory_bytes", gpu->figure[FIGURE_TOTAL_MEMORY], SHOWN(", ", ""));
	listing_add(listing, &item);
}

static void gather_gpus(struct listing *listing, const struct record *gpus)
{
	const struct note *note = record_find_note(gpus, GPUS_NOTE);
	const struct note *source = record_find_note(gpus, GPU_SOURCE_NOTE);
	struct item item = { .name = "GPUs" };
	struct error why = error_of_note(note, "no GPU was read");

	for (size_t i = 0; i < gpus->gpu_count; i++)
		add_gpu(listing, &gpus->gpus[i], i);
	if (gpus->gpu_count == 0) {
		item_explain(&item, &why,
			     "see whether rocm-smi or nvidia-smi works, and that "
			     "its library is the driver's");
		listing_add(listing, &item);
	} else if (note) {
		item = (struct item){ "note", .description = why.text,
				      .remedy = remedy_for(&why, NULL) };
		listing_add(listing, &item);
	}
	if (source) {
		item = (struct item){ "source", .description = source->text };
		listing_add(listing, &item);
	}
}

const struct section gpus_section = {
	.key = "gpus",
	.title = "GPUs",
	.needs_gpus = true,
	.gather = gather_gpus,
};

static const char *const descriptions[FIGURE_COUNT] = {
	[FIGURE_MEAN_POWER] = "The GPU's mean power",
	[FIGURE_PEAK_POWER] = "The GPU's highest power",
	[FIGURE_ENERGY] = "Energy that the GPU used",
	[FIGURE_PEAK_MEMORY] = "The most GPU memory in use, by anyone",
	[FIGURE_TOTAL_MEMORY] = "The size of the GPU's memory",
	[FIGURE_JOB_PEAK_MEMORY] = "The most GPU memory that the job held",
	[FIGURE_MEAN_BUSY] = "The share of time that the GPU was busy",
	[FIGURE_PEAK_TEMPERATURE] = "The GPU's highest temperature",
};

static void add_figure(struct listing *listing, const struct record *gpus, enum gpu_figure figure)
{
	const struct field *info = &gpu_figure_info[figure];
	struct item item = { info->name, ITEM_AVAILABLE, .description = descriptions[figure] };
	size_t readable = 0;
	char note_name[64];

	for (size_t i = 0; i < gpus->gpu_count; i++)
		readable += measured(gpus->gpus[i].figure[figure]);
	item_unit(&item, info->unit);
	item_number(&item, "gpus", (double)readable, UNSHOWN);
	snprintf(note_name, sizeof(note_name), GPUS_NOTE ".%s", info->name);

	struct error why = error_of_note(record_find_note(gpus, note_name), "not read");
	const char *remedy = remedy_for(
		&why, "a newer driver and library may give it, if the device has the sensor");
	if (readable == 0) {
		item_lacks(&item, why.text, remedy);
	} else if (readable < gpus->gpu_count) {
		item.note = why.text;
		item.remedy = remedy;
	}
	listing_add(listing, &item);
}

static void gather_figures(struct listing *listing, const struct record *gpus)
{
	for (int figure = 0; gpus->gpu_count > 0 && figure < FIGURE_COUNT; figure++)
		add_figure(listing, gpus, figure);
}

const struct section gpu_figures_section = {
	.key = "gpu_figures",
	.title = "Figures of each GPU",
	.needs_gpus = true,
	.gather = gather_figures,
};
