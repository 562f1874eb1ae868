/* AMD GPUs. The driver's nodes say which are the job's, and rocm-smi reads them. */
#include "config.h"

#include "base/file.h"
#include "programs/probe/backend.h"
#include "programs/probe/kfd.h"
#include "programs/probe/rocm.h"
#include "programs/probe/visible.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define PCI_FUNCTION_BITS 7U
#define NO_INDEX UINT32_MAX

#define CALL(function, ...) (rocm.function ? rocm.function(__VA_ARGS__) : RSMI_STATUS_NOT_SUPPORTED)

struct amd_gpu {
	struct kfd_gpu node;
	uint32_t index;      /* the library's */
	uint32_t card_index; /* that of the card's first partition, which has the sensors */
	uint64_t card_minor; /* and its render node */
};

static struct rocm rocm;
static struct amd_gpu gpus[GPUS_MOST];

/* A PCI address less its function, where the partitions of an MI300 put their numbers. */
static uint64_t card_at(uint64_t domain, uint64_t location)
{
	return domain << 32 | (location & UINT16_MAX & ~PCI_FUNCTION_BITS);
}

static uint64_t card_of(const struct kfd_gpu *node)
{
	return card_at(node->domain, node->location);
}

/* The library's order is not the driver's, except among the partitions of one card. */
static uint32_t find_index(uint64_t card, size_t partition)
{
	uint32_t count = 0;
	uint64_t id;

	rocm.num_monitor_devices(&count);
	for (uint32_t index = 0; index < count; index++)
		if (rocm.dev_pci_id_get(index, &id) == RSMI_STATUS_SUCCESS &&
		    card_at(id >> 32, id) == card && partition-- == 0)
			return index;
	return NO_INDEX;
}

static struct amd_gpu locate(const struct kfd_gpu *nodes, size_t which)
{
	struct amd_gpu gpu = { .node = nodes[which], .card_minor = nodes[which].render_minor };
	uint64_t card = card_of(&gpu.node);
	size_t partition = 0;

	for (size_t i = 0; i < which; i++)
		if (card_of(&nodes[i]) == card && partition++ == 0)
			gpu.card_minor = nodes[i].render_minor;
	gpu.index = find_index(card, partition);
	gpu.card_index = find_index(card, 0);
	return gpu;
}

static int narrow(struct candidates *candidates, const char *name, struct error *err)
{
	const char *value = getenv(name);

	if (value)
		visible_narrow(candidates, value);
	if (value && candidates->count == 0)
		return error_set_reason(err, REASON_GPUS_HIDDEN, 0,
					"%s=%s leaves the job no AMD GPU", name, value);
	return 0;
}

/* The ROCr runtime applies its variable first, and HIP then numbers what is left. */
static int choose(struct candidates *candidates, const struct kfd_gpu *nodes, size_t count,
		  struct error *err)
{
	static const char *const hip_names[] = { "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES" };

	if (count == 0)
		return error_set_reason(err, REASON_GPUS_DENIED, 0,
					"this process may use none of the AMD GPUs");
	candidates->count = candidates->numbered = count;
	for (size_t i = 0; i < count; i++) {
		candidates->list[i].key = i;
		if (nodes[i].unique_id != 0)
			snprintf(candidates->list[i].uuid, UUID_SIZE, "GPU-%016llx",
				 (unsigned long long)nodes[i].unique_id);
	}
	if (narrow(candidates, "ROCR_VISIBLE_DEVICES", err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(hip_names); i++) {
		const char *value = getenv(hip_names[i]);
		if (value && *value)
			return narrow(candidates, hip_names[i], err);
	}
	return 0;
}

static void format_address(char pci[GPU_PCI_SIZE], const struct kfd_gpu *node)
{
	unsigned location = node->location & UINT16_MAX;

	snprintf(pci, GPU_PCI_SIZE, "%04x:%02x:%02x.%x", (unsigned)node->domain, location >> 8,
		 (location & UINT8_MAX) >> 3, location & PCI_FUNCTION_BITS);
}

static void add_gpu(struct job_gpus *list, const struct amd_gpu *gpu)
{
	struct gpu_identity *identity = &list->gpus[list->count];
	char name[GPU_NAME_SIZE] = "";

	/* Where it knows no name, the library gives the PCI device id. */
	CALL(dev_name_get, gpu->index, name, sizeof(name) - 1);
	if (!*name || after_prefix(name, "0x"))
		snprintf(identity->name, GPU_NAME_SIZE, "AMD GPU%s%s", *name ? " " : "", name);
	else
		memcpy(identity->name, name, GPU_NAME_SIZE);
	format_address(identity->pci, &gpu->node);
	for (size_t i = 0; i < list->count; i++)
		identity->shares_card |= gpus[i].card_index == gpu->card_index;
	gpus[list->count++] = *gpu;
}

static int amd_open(struct job_gpus *list, struct error *err)
{
	struct kfd_gpu nodes[GPUS_MOST];
	struct candidates chosen = { 0 };
	struct buf unlisted = { 0 };

	if (choose(&chosen, nodes, kfd_list(nodes), err) < 0 || rocm_open(&rocm, err) < 0)
		return -1;
	for (size_t i = 0; i < chosen.count; i++) {
		struct amd_gpu gpu = locate(nodes, chosen.list[i].key);
		char pci[GPU_PCI_SIZE];
		format_address(pci, &gpu.node);
		if (gpu.index != NO_INDEX)
			add_gpu(list, &gpu);
		else
			buf_printf(&unlisted, "%s%s", unlisted.len > 0 ? ", " : "", pci);
	}
	if (unlisted.len > 0)
		error_set_reason(&list->caveat, REASON_NOT_SUPPORTED, 0,
				 "rocm-smi does not list the GPU at %s (a newer ROCm may)",
				 unlisted.data);
	buf_free(&unlisted);
	*err = list->caveat;
	return list->count > 0 ? 0 : -1;
}

static int read_power(const struct amd_gpu *gpu, double *watts, struct error *err)
{
	uint64_t microwatts = 0;
	int kind;
	rsmi_status_t status = CALL(dev_power_get, gpu->card_index, &microwatts, &kind);

	if (status != RSMI_STATUS_SUCCESS)
		status = CALL(dev_power_ave_get, gpu->card_index, 0, &microwatts);
	*watts = (double)microwatts / 1e6;
	return rocm_check(status, err);
}

/* The library can report a failed read as a 0, so check that the driver's file is readable. */
static int confirm(const struct amd_gpu *gpu, uint64_t value, const char *file, struct error *err)
{
	if (value == 0 && file_read_number(&value, "/sys/class/drm/renderD%u/device/%s",
					   (unsigned)gpu->card_minor, file) < 0)
		return error_set(err, errno, "cannot read the driver's %s", file);
	return 0;
}

static int read_memory(const struct amd_gpu *gpu, bool total, double *bytes, struct error *err)
{
	uint64_t size = 0;
	rsmi_status_t status =
		total ? CALL(dev_memory_total_get, gpu->index, RSMI_MEM_TYPE_VRAM, &size)
		      : CALL(dev_memory_usage_get, gpu->index, RSMI_MEM_TYPE_VRAM, &size);

	if (rocm_check(status, err) < 0)
		return -1;
	*bytes = (double)size;
	return confirm(gpu, size, total ? "mem_info_vram_total" : "mem_info_vram_used", err);
}

static int read_busy(const struct amd_gpu *gpu, double *percent, struct error *err)
{
	uint32_t busy = 0;

	if (rocm_check(CALL(dev_busy_percent_get, gpu->index, &busy), err) < 0)
		return -1;
	*percent = busy;
	return confirm(gpu, busy, "gpu_busy_percent", err);
}

/* An MI300 has no edge sensor. */
static int read_temperature(const struct amd_gpu *gpu, double *celsius, struct error *err)
{
	int64_t millidegrees = 0;
	rsmi_status_t status = CALL(dev_temp_metric_get, gpu->card_index, RSMI_TEMP_TYPE_EDGE,
				    RSMI_TEMP_CURRENT, &millidegrees);

	if (status != RSMI_STATUS_SUCCESS)
		status = CALL(dev_temp_metric_get, gpu->card_index, RSMI_TEMP_TYPE_JUNCTION,
			      RSMI_TEMP_CURRENT, &millidegrees);
	*celsius = (double)millidegrees / 1e3;
	return rocm_check(status, err);
}

static int read_energy(size_t which, struct gpu_reading *reading, struct error *err)
{
	uint64_t ticks = 0, timestamp;
	float microjoules = 0;
	rsmi_status_t status = CALL(dev_energy_count_get, gpus[which].card_index, &ticks,
				    &microjoules, &timestamp);

	if (rocm_check(status, err) < 0)
		return -1;
	reading->energy_ticks = ticks;
	reading->joules_per_tick = microjoules / 1e6;
	reading->may_wrap = true;
	return 0;
}

static int read_level(size_t which, enum gpu_quantity quantity, struct members *members,
		      double *value, struct error *err)
{
	const struct amd_gpu *gpu = &gpus[which];

	switch (quantity) {
	case GPU_POWER:
		return read_power(gpu, value, err);
	case GPU_JOB_MEMORY:
		return kfd_job_memory(&gpu->node, members, value, err);
	case GPU_BUSY:
		return read_busy(gpu, value, err);
	case GPU_TEMPERATURE:
		return read_temperature(gpu, value, err);
	default:
		return read_memory(gpu, quantity == GPU_TOTAL_MEMORY, value, err);
	}
}

const struct gpu_backend amd_backend = { amd_open, read_level, read_energy };
