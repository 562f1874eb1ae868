#include "config.h"

#include "report/gpus.h"

#include "base/units.h"

#include <stdio.h>

static void add_power(struct lines *lines, double watts, const char *kind)
{
	if (measured(watts))
		line_detail(lines, ", ", "%s W %s", units_plain(watts, watts < 10).text, kind);
}

/* "11.3 of 64 GiB", or "512.0 MiB of 64 GiB" */
static void add_memory(struct lines *lines, double used, double total)
{
	struct quantity part = units_bytes(used), whole = units_bytes(total);
	char *part_unit = strchr(part.text, ' '), *unit = strchr(whole.text, ' ');

	if (!measured(total) || !part_unit || !unit) {
		line_detail(lines, "; ", "%s", part.text);
		return;
	}
	if (same(part_unit, unit))
		*part_unit = '\0';
	*unit++ = '\0';
	if (has_suffix(whole.text, ".0"))
		*strchr(whole.text, '.') = '\0';
	line_detail(lines, "; ", "%s of %s %s", part.text, whole.text, unit);
}

static void add_gpu(struct lines *lines, const struct gpu *gpu, size_t number)
{
	const double *figure = gpu->figure;
	bool has_memory = measured(figure[FIGURE_PEAK_MEMORY]);
	char label[32];

	snprintf(label, sizeof(label), "gpu %zu", number);
	line_begin(lines, label, NULL);
	add_power(lines, figure[FIGURE_MEAN_POWER], "mean");
	add_power(lines, figure[FIGURE_PEAK_POWER], "peak");
	if (measured(figure[FIGURE_ENERGY]))
		line_detail(lines, ", ", "%s", units_si(figure[FIGURE_ENERGY], "J").text);
	if (has_memory)
		add_memory(lines, figure[FIGURE_PEAK_MEMORY], figure[FIGURE_TOTAL_MEMORY]);
	if (figure[FIGURE_JOB_PEAK_MEMORY] > 0)
		line_detail(lines, has_memory ? ", " : "; ", "this job %s",
			    units_bytes(figure[FIGURE_JOB_PEAK_MEMORY]).text);
	if (measured(figure[FIGURE_MEAN_BUSY]))
		line_detail(lines, "; ", "%.0f%% busy", figure[FIGURE_MEAN_BUSY]);
	if (!lines->has_detail)
		line_detail(lines, "", "%s gave no readings", gpu->name);
	line_end(lines);
}

void gpus_text(struct lines *lines, const struct record *record)
{
	for (size_t i = 0; i < record->gpu_count; i++)
		add_gpu(lines, &record->gpus[i], i);
}

void gpus_json(struct json *j, const struct record *record)
{
	json_begin_array(j, "gpus");
	for (size_t i = 0; i < record->gpu_count; i++) {
		const struct gpu *gpu = &record->gpus[i];
		json_begin_object(j, NULL);
		json_string(j, "vendor", gpu->vendor);
		json_string(j, "name", gpu->name);
		json_string(j, "pci", gpu->pci);
		for (int figure = 0; figure < FIGURE_COUNT; figure++)
			json_number(j, gpu_figure_info[figure].name, gpu->figure[figure],
				    unit_decimals(gpu_figure_info[figure].unit));
		json_end_object(j);
	}
	json_end_array(j);
}
