/* The process that loads one vendor's library, and reads its GPUs into the shared memory. */
#include "config.h"

#include "job/cpu_budget.h"
#include "programs/probe/backend.h"
#include "programs/probe/probe.h"
#include "sources/gpu/vendor.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>

/* The interval is a small share of the time so far, which bounds the error of a mean. */
#define SHORTEST_INTERVAL (10 * MILLISECOND)
#define LONGEST_INTERVAL (100 * MILLISECOND)
#define TIME_PER_INTERVAL 200

/* Costly rounds are spread out, but never so far that a peak of one second could fall between. */
#define CPU_BUDGET (100 * MILLISECOND)
#define SHARE_OF_CORE 0.005
#define LONGEST_INTERVAL_COSTLY (500 * MILLISECOND)

#define ROUNDS_PER_FULL_PRUNE 16

static const struct gpu_backend *const backends[VENDOR_COUNT] = {
	[VENDOR_AMD] = &amd_backend,
	[VENDOR_NVIDIA] = &nvidia_backend,
};

struct gpu_reader {
	const struct gpu_backend *backend;
	struct gpu_shm *shm;
	struct gpu_vendor_shm *vendor_shm;
	struct members members;
	size_t count;
	unsigned rounds;
};

static bool lists_the_same(const struct gpu_vendor_shm *vendor_shm, const struct job_gpus *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (!same(vendor_shm->devices[i].identity.pci, list->gpus[i].pci))
			return false;
	return vendor_shm->count == list->count;
}

static int open_library(struct gpu_reader *reader, struct error *err)
{
	struct gpu_vendor_shm *vendor_shm = reader->vendor_shm;
	struct job_gpus list = { 0 };

	list.library_unused = gpu_message_get(&vendor_shm->library_unused);
	if (reader->backend->open(&list, err) < 0)
		return -1;
	gpu_message_set(&vendor_shm->library_unused, &list.library_unused);
	members_init(&reader->members, &reader->shm->scope, list.pids_translated);
	reader->count = list.count;
	if (vendor_shm->phase != PHASE_LOADING)
		return lists_the_same(vendor_shm, &list)
			       ? 0
			       : error_set(err, 0, "the GPUs have changed");

	for (size_t i = 0; i < list.count; i++)
		vendor_shm->devices[i].identity = list.gpus[i];
	gpu_message_set(&vendor_shm->message, &list.caveat);
	vendor_shm->count = list.count;
	vendor_shm->phase = PHASE_READING;
	return 0;
}

static void read_quantity(struct gpu_reader *reader, size_t gpu, enum gpu_quantity quantity,
			  struct gpu_reading *reading)
{
	struct gpu_vendor_shm *vendor_shm = reader->vendor_shm;
	struct gpu_call_error *error = &vendor_shm->devices[gpu].errors[quantity];
	struct error err;
	double value;
	int result = -1;

	if (error->retry_at != 0 && clock_now() < error->retry_at)
		return;
	vendor_shm->calls_made++;
	vendor_shm->call = 1 + gpu * GPU_QUANTITY_COUNT + quantity;
	if (quantity == GPU_JOB_MEMORY && reader->members.unusable.reason)
		err = reader->members.unusable;
	else if (quantity == GPU_ENERGY)
		result = reader->backend->read_energy(gpu, reading, &err);
	else if ((result = reader->backend->read_level(gpu, quantity, &reader->members, &value,
						       &err)) == 0)
		reading->level[quantity] = value;
	vendor_shm->call = 0;
	if (result < 0 && error->crashes == 0) {
		error->reason = err.reason;
		snprintf(error->text, sizeof(error->text), "%s", err.text);
	}
}

static struct gpu_reading read_gpu(struct gpu_reader *reader, size_t gpu,
				   const struct gpu_stats *stats)
{
	struct gpu_reading reading = gpu_stats_blank_reading();
	bool shares_card = reader->vendor_shm->devices[gpu].identity.shares_card;

	reading.level[GPU_TOTAL_MEMORY] = gpu_stats_peak(&stats->level[GPU_TOTAL_MEMORY]);
	for (int quantity = 0; quantity < GPU_QUANTITY_COUNT; quantity++) {
		bool is_known = quantity == GPU_TOTAL_MEMORY && measured(reading.level[quantity]);
		bool is_the_cards = quantity == GPU_POWER || quantity == GPU_ENERGY;
		if (!is_known && !(is_the_cards && shares_card))
			read_quantity(reader, gpu, quantity, &reading);
	}
	reading.time = clock_now();
	return reading;
}

static struct gpu_reading update_gpu(struct gpu_reader *reader, size_t gpu)
{
	struct gpu_device *device = &reader->vendor_shm->devices[gpu];
	struct gpu_stats stats = gpu_device_stats(device);
	struct gpu_reading reading = read_gpu(reader, gpu, &stats);

	/* Checked after the reading, so that the stats begin with one from before the command. */
	if (reader->shm->start == 0)
		stats = (struct gpu_stats){ 0 };
	gpu_stats_add(&stats, &reading);
	gpu_device_publish(device, &stats);
	if (reading.level[GPU_MEMORY] > (double)device->highest_memory && reader->shm->start != 0)
		device->highest_memory = (uint64_t)reading.level[GPU_MEMORY];
	return reading;
}

static void publish_column(struct gpu_reader *reader, enum gpu_column column, double value)
{
	struct gpu_vendor_shm *vendor_shm = reader->vendor_shm;
	uint64_t encoded = value >= 0 ? (uint64_t)(value * GPU_COLUMN_SCALE + 0.5) + 1 : 0;

	vendor_shm->latest[column] = encoded;
	if (reader->shm->start != 0 && encoded > vendor_shm->highest[column])
		vendor_shm->highest[column] = encoded;
}

static void read_round(struct gpu_reader *reader)
{
	double power = UNMEASURED, memory = UNMEASURED, busy = UNMEASURED;

	for (size_t gpu = 0; gpu < reader->count; gpu++) {
		struct gpu_reading reading = update_gpu(reader, gpu);
		power = fold(FOLD_SUM, power, reading.level[GPU_POWER]);
		memory = fold(FOLD_SUM, memory, reading.level[GPU_MEMORY]);
		busy = fold(FOLD_MAX, busy, reading.level[GPU_BUSY]);
	}
	publish_column(reader, GPU_COLUMN_POWER, power);
	publish_column(reader, GPU_COLUMN_MEMORY, memory);
	publish_column(reader, GPU_COLUMN_BUSY, busy);
	reader->vendor_shm->has_other_users |= reader->members.met_others;
	members_prune(&reader->members, ++reader->rounds % ROUNDS_PER_FULL_PRUNE == 0);
}

static int64_t next_interval(const struct gpu_reader *reader, struct cpu_budget *budget,
			     int64_t cost)
{
	int64_t now = clock_now(), start = reader->shm->start;
	int64_t interval = start != 0 ? (now - start) / TIME_PER_INTERVAL : 0;

	interval = MIN(MAX(interval, SHORTEST_INTERVAL), LONGEST_INTERVAL);
	budget->left -= cost;
	if (cpu_budget_left(budget, now) < 0)
		interval = MAX(interval, (int64_t)((double)cost / SHARE_OF_CORE));
	return MIN(interval, LONGEST_INTERVAL_COSTLY);
}

static void read_until_hangup(struct gpu_reader *reader, int channel)
{
	struct cpu_budget budget = cpu_budget_new(CPU_BUDGET, SHARE_OF_CORE, clock_now());
	struct pollfd hangup = { .fd = channel, .events = POLLIN };

	read_round(reader);
	send(channel, "", 1, MSG_NOSIGNAL);
	for (int64_t cpu = clock_own_cpu(), cost = 0; !hangup.revents; cpu += cost) {
		poll(&hangup, 1, (int)(next_interval(reader, &budget, cost) / MILLISECOND));
		read_round(reader);
		cost = clock_own_cpu() - cpu;
	}
}

void reader_run(struct gpu_shm *shm, enum gpu_vendor vendor, int channel)
{
	struct gpu_vendor_shm *vendor_shm = &shm->vendors[vendor];
	struct gpu_reader reader = { .backend = backends[vendor],
				     .shm = shm,
				     .vendor_shm = vendor_shm };
	struct error err;

	if (open_library(&reader, &err) == 0) {
		read_until_hangup(&reader, channel);
		vendor_shm->phase = PHASE_DONE;
	} else if (vendor_shm->phase == PHASE_LOADING) {
		gpu_message_set(&vendor_shm->message, &err);
		vendor_shm->phase = PHASE_REFUSED;
	} else {
		snprintf(vendor_shm->crash_message, sizeof(vendor_shm->crash_message),
			 "cannot load %s again: %s", vendor_info[vendor].library, err.text);
		vendor_shm->phase = PHASE_BROKEN;
	}
	members_free(&reader.members);
}
