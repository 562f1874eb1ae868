/* The lines of the GPUs. */
#include "config.h"

#include "output/text/text.h"

#include <stdio.h>

#define MOST_GPUS_OF_NODES 8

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

static void add_gpu(struct lines *lines, const struct gpu *gpu, size_t number, bool with_host)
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
	if (with_host)
		line_detail(lines, "; ", "on %s", gpu->host);
	line_end(lines);
}

void gpus_text(struct lines *lines, const struct record *record)
{
	size_t shown = record->ranks.node_count > 1 ? MIN(record->gpu_count, MOST_GPUS_OF_NODES)
						    : record->gpu_count;

	for (size_t i = 0; i < shown; i++)
		add_gpu(lines, &record->gpus[i], i, record->ranks.node_count > 1);
	if (shown == record->gpu_count)
		return;
	line_begin(lines, "gpus", NULL);
	line_detail(lines, "", "%zu more", record->gpu_count - shown);
	if (measured(record->metrics[METRIC_GPU_ENERGY]))
		line_detail(lines, "; ", "%s in all",
			    units_si(record->metrics[METRIC_GPU_ENERGY], "J").text);
	line_end(lines);
}
