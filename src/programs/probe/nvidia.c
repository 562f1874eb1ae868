/* NVIDIA GPUs and their MIG instances, through NVML. */
#include "config.h"

#include "programs/probe/backend.h"
#include "programs/probe/nvml.h"
#include "programs/probe/visible.h"

#include <stdio.h>
#include <stdlib.h>

#define CALL(function, ...) (nvml.function ? nvml.function(__VA_ARGS__) : NVML_NOT_SUPPORTED)

struct nvidia_gpu {
	struct nvml_device *card; /* has the sensors */
	struct nvml_device *part; /* has the memory and the processes: the card, or an instance */
	struct nvml_pci pci;
	bool has_pci;   /* an integrated GPU may be on no bus */
	unsigned index; /* the library's */
};

/* Every card in the order of the bus, and then every instance. */
struct inventory {
	struct nvidia_gpu gpus[GPUS_MOST];
	struct candidates candidates;
};

static struct nvml nvml;
static struct nvidia_gpu gpus[GPUS_MOST];

static uint64_t bus_order(const struct nvidia_gpu *gpu)
{
	return (uint64_t)gpu->pci.domain << 32 | gpu->pci.bus << 8 | gpu->pci.device;
}

static int by_address(const void *left, const void *right)
{
	const struct nvidia_gpu *first = left, *second = right;
	uint64_t a = bus_order(first), b = bus_order(second);

	if (a == b)
		return (first->index > second->index) - (first->index < second->index);
	return (a > b) - (a < b);
}

/* Returns a status. */
static int find_card(unsigned index, struct nvidia_gpu *gpu)
{
	*gpu = (struct nvidia_gpu){ .index = index };
	int status = nvml.handle(index, &gpu->card);

	if (status != NVML_OK)
		return status;
	gpu->part = gpu->card;
	status = CALL(pci, gpu->card, &gpu->pci);
	gpu->has_pci = status == NVML_OK;
	return status == NVML_NOT_SUPPORTED ? NVML_OK : status;
}

static int find_cards(struct inventory *all, struct job_gpus *list, struct error *err)
{
	size_t found = 0;
	unsigned count;

	if (nvml_check(nvml.count(&count), err) < 0)
		return -1;
	error_set_reason(err, REASON_GPUS_DENIED, 0, "NVML lists no GPU that this process may use");
	for (unsigned index = 0; index < count && found < GPUS_MOST; index++) {
		int status = find_card(index, &all->gpus[found]);
		if (status == NVML_OK)
			found++;
		/* The count includes the GPUs that a cgroup hides, which CUDA does not number. */
		else if (status != NVML_NO_PERMISSION && nvml_check(status, err) < 0)
			error_set_reason(&list->caveat, err->reason, 0, "a GPU is left out: %s",
					 err->text);
	}
	qsort(all->gpus, found, sizeof(*all->gpus), by_address);
	all->candidates.count = all->candidates.numbered = found;
	return found > 0 ? 0 : -1;
}

static void find_instances(struct inventory *all, const struct nvidia_gpu *card)
{
	size_t *count = &all->candidates.count;
	unsigned most = 0;

	if (CALL(most_instances, card->card, &most) != NVML_OK)
		return;
	for (unsigned index = 0; index < most && *count < GPUS_MOST; index++) {
		all->gpus[*count] = *card;
		if (CALL(instance, card->card, index, &all->gpus[*count].part) == NVML_OK)
			++*count;
	}
}

static void take_inventory(struct inventory *all)
{
	struct candidates *candidates = &all->candidates;
	struct nvml_device *sole_instance[GPUS_MOST] = { NULL };

	for (size_t card = 0; card < candidates->numbered; card++) {
		size_t before = candidates->count;
		find_instances(all, &all->gpus[card]);
		if (candidates->count == before + 1)
			sole_instance[card] = all->gpus[before].part;
	}
	for (size_t i = 0; i < candidates->count; i++) {
		candidates->list[i].key = i;
		CALL(uuid, all->gpus[i].part, candidates->list[i].uuid, UUID_SIZE - 1);
		/* A container may be given one instance; the card's memory then needs privilege. */
		if (sole_instance[i])
			all->gpus[i].part = sole_instance[i];
	}
}

/* CUDA numbers the fastest first, by a rule of its own; cards of one model go by the bus. */
static bool numbers_follow_bus(const struct inventory *all)
{
	const char *order = getenv("CUDA_DEVICE_ORDER");

	if (order && same(order, "PCI_BUS_ID"))
		return true;
	for (size_t i = 1; i < all->candidates.numbered; i++)
		if (all->gpus[i].pci.model != all->gpus[0].pci.model)
			return false;
	return true;
}

static void choose(struct inventory *all, const char *visible, struct job_gpus *list)
{
	if (visible && visible_has_numbers(visible) && !numbers_follow_bus(all)) {
		error_set_reason(
			&list->caveat, REASON_NOT_JOB_ALONE, 0,
			"all NVIDIA GPUs are shown: CUDA's numbering of unlike GPUs is known only "
			"with CUDA_DEVICE_ORDER=PCI_BUS_ID");
		visible = NULL;
	}
	if (visible)
		visible_narrow(&all->candidates, visible);
	else
		all->candidates.count = all->candidates.numbered;
}

static void add_gpu(struct job_gpus *list, const struct nvidia_gpu *gpu)
{
	struct gpu_identity *identity = &list->gpus[list->count];

	if (CALL(name, gpu->part, identity->name, GPU_NAME_SIZE) != NVML_OK)
		snprintf(identity->name, GPU_NAME_SIZE, "NVIDIA GPU");
	if (gpu->has_pci)
		snprintf(identity->pci, GPU_PCI_SIZE, "%04x:%02x:%02x.0", gpu->pci.domain,
			 gpu->pci.bus, gpu->pci.device);
	for (size_t i = 0; i < list->count; i++)
		identity->shares_card |= gpus[i].card == gpu->card;
	gpus[list->count++] = *gpu;
}

static int nvidia_open(struct job_gpus *list, struct error *err)
{
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");
	struct inventory all = { 0 };

	/* Starting NVML can take seconds, so skip it if the variable hides every GPU. */
	if (!visible || (*visible && *visible != '-')) {
		if (nvml_open(&nvml, err) < 0 || find_cards(&all, list, err) < 0)
			return -1;
		list->pids_translated = nvml.translates_pids;
		take_inventory(&all);
		choose(&all, visible, list);
	}
	for (size_t i = 0; i < all.candidates.count; i++)
		add_gpu(list, &all.gpus[all.candidates.list[i].key]);
	if (list->count == 0)
		return error_set_reason(err, REASON_GPUS_HIDDEN, 0,
					"CUDA_VISIBLE_DEVICES=%s leaves the job no NVIDIA GPU",
					visible ? visible : "");
	return 0;
}

/* On most GPUs since Ampere the plain call gives the mean of a second, which flattens peaks. */
static int read_power(const struct nvidia_gpu *gpu, double *watts)
{
	struct nvml_field field = { .id = NVML_INSTANT_POWER_FIELD };
	int status = CALL(fields, gpu->card, 1, &field);

	if (status != NVML_OK || field.status != NVML_OK || field.type != NVML_UNSIGNED_INT_TYPE)
		status = CALL(power, gpu->card, &field.value.number);
	*watts = field.value.number / 1e3;
	return status;
}

/* The newer call leaves out the driver's reserve, as nvidia-smi does. */
static int read_memory(const struct nvidia_gpu *gpu, enum gpu_quantity quantity, double *bytes)
{
	struct nvml_memory_v2 newer = { .version = NVML_MEMORY_V2 };
	int status = CALL(memory_v2, gpu->part, &newer);
	struct nvml_memory memory = { .total = newer.total, .used = newer.used };

	if (status != NVML_OK)
		status = CALL(memory, gpu->part, &memory);
	*bytes = (double)(quantity == GPU_MEMORY ? memory.used : memory.total);
	return status;
}

static int read_busy(const struct nvidia_gpu *gpu, double *percent)
{
	struct nvml_utilization utilization = { 0 };
	int status = CALL(utilization, gpu->card, &utilization);

	*percent = utilization.gpu;
	return status;
}

static int read_temperature(const struct nvidia_gpu *gpu, double *celsius)
{
	struct nvml_temperature newer = { NVML_TEMPERATURE_V1, NVML_CORE_SENSOR, 0 };
	int status = CALL(temperature, gpu->card, &newer);
	unsigned older = 0;

	*celsius = newer.celsius;
	if (status == NVML_OK)
		return status;
	status = CALL(old_temperature, gpu->card, NVML_CORE_SENSOR, &older);
	*celsius = older;
	return status;
}

static int read_job_memory(const struct nvidia_gpu *gpu, struct members *members, double *bytes,
			   struct error *err)
{
	struct nvml_process *processes;
	bool is_known = true;
	double sum = 0;
	size_t count;

	if (nvml_list_processes(&nvml, gpu->part, &processes, &count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		if (members_include(members, (pid_t)processes[i].pid)) {
			/* Some drivers translate the pid, and then find no memory under it. */
			is_known &= processes[i].bytes != UINT64_MAX &&
				    !(members->in_namespace && processes[i].bytes == 0);
			sum += (double)processes[i].bytes;
		}
	}
	free(processes);
	if (!is_known)
		return error_set_reason(err, REASON_NOT_SUPPORTED, 0,
					"the driver does not know the memory of each process");
	*bytes = sum;
	return 0;
}

static int read_energy(size_t which, struct gpu_reading *reading, struct error *err)
{
	if (nvml_check(CALL(energy, gpus[which].card, &reading->energy_ticks), err) < 0)
		return -1;
	reading->joules_per_tick = 1e-3;
	return 0;
}

static int read_level(size_t which, enum gpu_quantity quantity, struct members *members,
		      double *value, struct error *err)
{
	const struct nvidia_gpu *gpu = &gpus[which];

	switch (quantity) {
	case GPU_POWER:
		return nvml_check(read_power(gpu, value), err);
	case GPU_JOB_MEMORY:
		return read_job_memory(gpu, members, value, err);
	case GPU_BUSY:
		return nvml_check(read_busy(gpu, value), err);
	case GPU_TEMPERATURE:
		return nvml_check(read_temperature(gpu, value), err);
	default:
		return nvml_check(read_memory(gpu, quantity, value), err);
	}
}

const struct gpu_backend nvidia_backend = { nvidia_open, read_level, read_energy };
