/*
 * AMD GPUs. The driver's nodes say which are the job's. rocm-smi reads them, and whatever it does
 * not give comes from the driver's own files.
 */
#include "config.h"

#include "programs/probe/amdgpu.h"
#include "programs/probe/backend.h"
#include "programs/probe/kfd.h"
#include "programs/probe/rocm.h"
#include "programs/probe/visible.h"

#include <stdio.h>
#include <stdlib.h>

#define PCI_FUNCTION_BITS 7U
#define NO_INDEX UINT32_MAX

/* rocm-smi's figure, so that both ways agree. The driver's unit of 2^-16 J is 0.27% less. */
#define JOULES_PER_TICK 15.3e-6

struct device {
	uint32_t index; /* the library's, or NO_INDEX */
	unsigned minor; /* of its render node */
};

struct amd_gpu {
	struct kfd_gpu node;
	struct device own;
	struct device card; /* the card's first partition, which has the sensors */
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
	uint64_t id;

	for (uint32_t index = 0; index < rocm.count; index++)
		if (rocm.address(index, &id) && card_at(id >> 32, id) == card && partition-- == 0)
			return index;
	return NO_INDEX;
}

static struct amd_gpu locate(const struct kfd_gpu *nodes, size_t which)
{
	struct amd_gpu gpu = { .node = nodes[which] };
	uint64_t card = card_of(&gpu.node);
	size_t partition = 0;

	gpu.own.minor = gpu.card.minor = gpu.node.render_minor;
	for (size_t i = 0; i < which; i++)
		if (card_of(&nodes[i]) == card && partition++ == 0)
			gpu.card.minor = nodes[i].render_minor;
	gpu.own.index = find_index(card, partition);
	gpu.card.index = find_index(card, 0);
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

	for (size_t i = 0; i < count; i++) {
		if (nodes[i].is_withheld)
			continue;
		struct candidate *candidate = &candidates->list[candidates->count++];
		candidate->key = i;
		if (nodes[i].unique_id != 0)
			snprintf(candidate->uuid, UUID_SIZE, "GPU-%016llx",
				 (unsigned long long)nodes[i].unique_id);
	}
	candidates->numbered = candidates->count;
	if (candidates->count == 0)
		return error_set_reason(err, REASON_GPUS_DENIED, 0,
					"this process may use none of the AMD GPUs");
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
	char name[GPU_NAME_SIZE];

	if (gpu->own.index == NO_INDEX || !rocm.name(gpu->own.index, name))
		amdgpu_name(gpu->card.minor, name);
	/* Where they know no name, both give the PCI device id. */
	if (!*name || after_prefix(name, "0x"))
		snprintf(identity->name, GPU_NAME_SIZE, "AMD GPU%s%.16s", *name ? " " : "", name);
	else
		memcpy(identity->name, name, GPU_NAME_SIZE);
	format_address(identity->pci, &gpu->node);
	for (size_t i = 0; i < list->count; i++)
		identity->shares_card |= card_of(&gpus[i].node) == card_of(&gpu->node);
	gpus[list->count++] = *gpu;
}

/* A library that misses a GPU is too old for this machine, and is used for none. */
static int open_library(const struct candidates *chosen, const struct kfd_gpu *nodes,
			struct error *err)
{
	char pci[GPU_PCI_SIZE];

	if (rocm_open(&rocm, err) < 0)
		return -1;
	for (size_t i = 0; i < chosen->count; i++) {
		struct amd_gpu gpu = locate(nodes, chosen->list[i].key);
		if (gpu.own.index != NO_INDEX)
			continue;
		rocm.count = 0;
		format_address(pci, &gpu.node);
		return error_set_reason(err, REASON_NOT_SUPPORTED, 0,
					"rocm-smi does not list the GPU at %s", pci);
	}
	return 0;
}

static int amd_open(struct job_gpus *list, struct error *err)
{
	struct kfd_gpu nodes[GPUS_MOST];
	struct candidates chosen = { 0 };

	if (choose(&chosen, nodes, kfd_list(nodes), err) < 0)
		return -1;
	if (!list->library_unused.reason && open_library(&chosen, nodes, err) < 0)
		list->library_unused = *err;
	for (size_t i = 0; i < chosen.count; i++) {
		struct amd_gpu gpu = locate(nodes, chosen.list[i].key);
		add_gpu(list, &gpu);
	}
	return 0;
}

static int read_energy(size_t which, struct gpu_reading *reading, struct error *err)
{
	const struct device *card = &gpus[which].card;

	if (!(card->index != NO_INDEX && rocm.energy(card->index, &reading->energy_ticks)) &&
	    amdgpu_read_energy(card->minor, &reading->energy_ticks, err) < 0)
		return -1;
	reading->joules_per_tick = JOULES_PER_TICK;
	reading->may_wrap = true;
	return 0;
}

static int read_level(size_t which, enum gpu_quantity quantity, struct members *members,
		      double *value, struct error *err)
{
	const struct amd_gpu *gpu = &gpus[which];
	const struct device *device =
		quantity == GPU_POWER || quantity == GPU_TEMPERATURE ? &gpu->card : &gpu->own;

	if (quantity == GPU_JOB_MEMORY)
		return kfd_job_memory(&gpu->node, members, value, err);
	/* The library can report a failed read as a 0. */
	if (device->index != NO_INDEX && rocm.level(device->index, quantity, value) && *value != 0)
		return 0;
	return amdgpu_read_level(device->minor, quantity, value, err);
}

const struct gpu_backend amd_backend = { amd_open, read_level, read_energy };
