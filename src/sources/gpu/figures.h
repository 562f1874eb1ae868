/* From the shared memory to the record: each GPU's figures, and the reason for every gap. */
#ifndef TIMEM_SOURCES_GPU_FIGURES_H
#define TIMEM_SOURCES_GPU_FIGURES_H

#include "abi/gpu_shm.h"
#include "record/record.h"

/* The note about the GPUs as a whole. That about one figure is named like "gpus.energy_j". */
#define GPUS_NOTE "gpus"
/* Why a vendor's library was not used. That costs no figure. */
#define GPU_SOURCE_NOTE GPUS_NOTE ".source"

/* Call once the probe's readers have ended. `start` and `end` are the command's. */
void figures_record(struct record *record, const struct gpu_shm *shm, int64_t start, int64_t end);

/* The one reason for two joined notes: the first, unless the second has a better remedy. */
enum reason gpu_reasons_join(enum reason first, enum reason second);

#endif
