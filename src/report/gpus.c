#include "config.h"

#include "report/gpus.h"

void gpus_text(struct lines *lines, const struct record *record)
{
	for (size_t i = 0; i < record->gpu_count; i++) {
		line_begin(lines, "gpu", record->gpus[i].name);
		line_end(lines);
	}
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
		json_end_object(j);
	}
	json_end_array(j);
}
