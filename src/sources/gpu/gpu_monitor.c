#include "config.h"

#include "sources/gpu/gpu_monitor.h"

#include "abi/probe.h"
#include "base/segment.h"
#include "job/proc_reader.h"
#include "job/signals.h"
#include "sources/gpu/figures.h"
#include "sources/gpu/gpu_stats.h"
#include "sources/gpu/vendor.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <unistd.h>

#define START_TIMEOUT (50 * MILLISECOND)
#define START_TIMEOUT_REQUESTED (10 * SECOND)
#define INTERRUPT_POLL (100 * MILLISECOND)
/* Longer than the probe's own, so that it can say which call hung. */
#define END_TIMEOUT (GPU_LAST_READING_TIMEOUT + 500 * MILLISECOND)

/* In the history of each GPU's memory. */
#define MOST_POINTS 64

/* Adds to the note "gpus". The last arguments are a reason, a format and its values. */
#define NOTE(monitor, warning, ...) \
	record_add_note((monitor)->record, (warning), GPUS_NOTE, __VA_ARGS__)

static void describe_scope(const struct gpu_monitor *monitor, struct gpu_scope *scope)
{
	scope->root = monitor->attach ? monitor->attach : getpid();
	scope->attached = monitor->attach != 0;
	/* Parents come first in the list, and each stands for its descendants. */
	scope->excluded_count = MIN(monitor->excluded->count, GPU_EXCLUDED_MOST);
	for (size_t i = 0; i < scope->excluded_count; i++)
		scope->excluded[i] = monitor->excluded->list[i].pid;
}

static int start_probe(struct gpu_monitor *monitor, const bool *wanted, struct error *err)
{
	int id;

	monitor->shm = segment_create(sizeof(*monitor->shm), &id);
	if (!monitor->shm)
		return error_set(err, errno, "cannot share memory with %s", PROBE_NAME);
	if (side_process_start(&monitor->probe, monitor->excluded, "gpus", err) < 0) {
		shmdt(monitor->shm);
		return -1;
	}
	monitor->running = true;
	describe_scope(monitor, &monitor->shm->scope);
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		monitor->shm->vendors[vendor].wanted = wanted[vendor];
	struct gpu_handshake handshake = gpu_handshake(id);
	/* If the probe has gone already, gpu_monitor_finish reports how it ended. */
	if (side_process_send(&monitor->probe, &handshake, sizeof(handshake)) || errno == EPIPE ||
	    errno == ECONNRESET)
		return 0;
	int cause = errno;
	gpu_monitor_close(monitor);
	return error_set(err, cause, "cannot talk to %s", PROBE_NAME);
}

/* False if the deadline passed. */
static bool await_handshake(struct gpu_monitor *monitor, int64_t deadline)
{
	struct gpu_handshake handshake;

	if (monitor->greeted)
		return true;
	ssize_t len =
		side_process_receive(&monitor->probe, &handshake, sizeof(handshake), deadline);
	monitor->greeted = len >= 0;
	monitor->mismatched = len > 0 && !gpu_handshake_matches(&handshake, len);
	return monitor->greeted;
}

/* If the probe is killed, its readers become timem's children, and must not count as the job. */
static void exclude_readers(struct gpu_monitor *monitor)
{
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		pid_t pid = monitor->shm->vendors[vendor].reader;
		if (pid <= 0 || pid == monitor->known_readers[vendor])
			continue;
		monitor->known_readers[vendor] = pid;

		struct proc_stat stat;
		if (proc_read_stat_once(pid, &stat))
			excluded_pids_add(monitor->excluded, pid, stat.start_ticks);
	}
}

static bool choose_vendors(struct gpu_monitor *monitor, bool *wanted)
{
	bool any = false;

	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		wanted[vendor] =
			vendor_info[vendor].is_present() ||
			(vendor == VENDOR_NVIDIA && monitor->insistent && vendor_nvml_is_on_path());
		any |= wanted[vendor];
	}
	if (!any)
		NOTE(monitor, monitor->insistent, REASON_NO_GPU, "no AMD or NVIDIA GPU was found");
	return any;
}

bool gpu_monitor_open(struct gpu_monitor *monitor)
{
	int64_t deadline =
		clock_now() + (monitor->insistent ? START_TIMEOUT_REQUESTED : START_TIMEOUT);
	bool wanted[VENDOR_COUNT];
	struct error err;

	if (!choose_vendors(monitor, wanted))
		return false;
	if (start_probe(monitor, wanted, &err) < 0) {
		NOTE(monitor, true, err.reason, "%s", err.text);
		return false;
	}
	/* A signal to stop ends the wait, and stays pending for the run to act on. */
	for (int64_t now = clock_now(); now < deadline; now = clock_now())
		if (await_handshake(monitor, MIN(deadline, now + INTERRUPT_POLL)) ||
		    signals_pending_stop())
			break;
	exclude_readers(monitor);
	return true;
}

void gpu_monitor_begin(struct gpu_monitor *monitor)
{
	monitor->shm->start = clock_now();
}

static double take_column(struct gpu_vendor_shm *vendor_shm, enum gpu_column column)
{
	uint64_t value = atomic_exchange(&vendor_shm->highest[column], 0);

	if (value == 0)
		value = vendor_shm->latest[column];
	return value == 0 ? UNMEASURED : (double)(value - 1) / GPU_COLUMN_SCALE;
}

static bool probe_has_gone(const struct gpu_monitor *monitor)
{
	const struct excluded_pid *probe =
		excluded_pids_find(monitor->excluded, monitor->probe.pid);
	return probe && probe->reaped;
}

/* What was read last says nothing about the present once the probe has gone. */
static void forget_if_gone(struct gpu_monitor *monitor, struct gpu_vendor_shm *vendor_shm)
{
	if (vendor_shm->phase == PHASE_DONE || !probe_has_gone(monitor))
		return;
	for (int column = 0; column < GPU_COLUMN_COUNT; column++)
		vendor_shm->latest[column] = 0;
}

void gpu_monitor_levels(struct gpu_monitor *monitor, struct row *row)
{
	double *power = &row->value[COLUMN_GPU_POWER], *memory = &row->value[COLUMN_GPU_MEMORY];
	double *busy = &row->value[COLUMN_GPU_BUSY];

	exclude_readers(monitor);
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		struct gpu_vendor_shm *vendor_shm = &monitor->shm->vendors[vendor];
		forget_if_gone(monitor, vendor_shm);
		*power = fold(FOLD_SUM, *power, take_column(vendor_shm, GPU_COLUMN_POWER));
		*memory = fold(FOLD_SUM, *memory, take_column(vendor_shm, GPU_COLUMN_MEMORY));
		*busy = fold(FOLD_MAX, *busy, take_column(vendor_shm, GPU_COLUMN_BUSY));
	}
}

static int stop_probe(struct gpu_monitor *monitor, struct error *err)
{
	await_handshake(monitor, 0);
	monitor->running = false;
	int result = side_process_stop(&monitor->probe, clock_now() + END_TIMEOUT, err);
	exclude_readers(monitor);
	return result;
}

/* With `probe_failed`, the note already says why a library did not finish loading. */
static void note_vendors(struct gpu_monitor *monitor, bool probe_failed)
{
	const struct gpu_vendor_shm *first = monitor->shm->vendors, *end = first + VENDOR_COUNT;
	enum reason joined = REASON_NONE;

	for (const struct gpu_vendor_shm *part = first; part < end; part++)
		joined = gpu_reasons_join(joined, gpu_message_get(&part->message).reason);
	for (const struct gpu_vendor_shm *part = first; part < end; part++) {
		struct error message = gpu_message_get(&part->message);
		struct error unused = gpu_message_get(&part->library_unused);
		if (unused.reason)
			record_note(monitor->record, GPU_SOURCE_NOTE, unused.reason,
				    "read from the driver's own files: %s", unused.text);
		if (message.reason)
			NOTE(monitor, monitor->insistent || part->phase != PHASE_REFUSED,
			     gpu_reasons_join(message.reason, joined), "%s", message.text);
		if (part->crash_message[0])
			NOTE(monitor, true, gpu_reasons_join(REASON_LIBRARY_CRASHED, joined),
			     "%.*s", GPU_MESSAGE_SIZE, part->crash_message);
		if (part->wanted && part->phase == PHASE_LOADING && !probe_failed)
			NOTE(monitor, monitor->insistent,
			     gpu_reasons_join(REASON_ENDED_EARLY, joined),
			     "%s was not ready before the command ended%s",
			     vendor_info[part - first].library,
			     monitor->insistent ? "" : " (--gpu waits for it)");
	}
}

static bool is_unfinished(const struct gpu_shm *shm)
{
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		if (gpu_is_unfinished(&shm->vendors[vendor]))
			return true;
	return false;
}

/* The reader is still writing, and reuses a copy after two updates, so retry once if it moved. */
static struct gpu_stats current_stats(const struct gpu_device *device)
{
	uint32_t sequence = device->sequence;
	struct gpu_stats stats = gpu_device_stats(device);

	return sequence == device->sequence ? stats : gpu_device_stats(device);
}

/* A GPU's memory often stays the same for hours, and one point then says it all. */
static void add_point(struct history *history, double time_s, double bytes)
{
	if (history->count > 0 && history_last(history).memory_bytes == bytes)
		history->points[history->count - 1].time_s = time_s;
	else
		history_add(history, (struct history_point){ time_s, 0, bytes }, MOST_POINTS);
}

void gpu_monitor_follow_memory(struct gpu_monitor *monitor, double time_s)
{
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		struct gpu_vendor_shm *vendor_shm = &monitor->shm->vendors[vendor];
		if (vendor_shm->latest[GPU_COLUMN_MEMORY] == 0)
			continue;
		for (size_t i = 0; i < gpu_device_count(vendor_shm); i++) {
			struct gpu_device *device = &vendor_shm->devices[i];
			struct gpu_level level = current_stats(device).level[GPU_MEMORY];
			double bytes = (double)atomic_exchange(&device->highest_memory, 0);
			if (bytes == 0)
				bytes = level.last;
			if (level.last_time != 0 && gpu_stats_is_plausible(bytes))
				add_point(&monitor->memory[vendor][i], time_s, bytes);
		}
	}
}

void gpu_monitor_save_memory(struct gpu_monitor *monitor)
{
	struct record *record = monitor->record;
	size_t next = 0;

	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		size_t count = gpu_device_count(&monitor->shm->vendors[vendor]);
		for (size_t i = 0; i < count && next < record->gpu_count; i++) {
			record->gpus[next++].history = monitor->memory[vendor][i];
			monitor->memory[vendor][i] = (struct history){ 0 };
		}
	}
}

struct gpu_snapshot gpu_monitor_snapshot(const struct gpu_monitor *monitor)
{
	struct gpu_snapshot snapshot = { .energy_j = UNMEASURED, .memory_bytes = UNMEASURED };

	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		const struct gpu_vendor_shm *vendor_shm = &monitor->shm->vendors[vendor];
		for (size_t i = 0; i < gpu_device_count(vendor_shm); i++) {
			struct gpu_stats stats = current_stats(&vendor_shm->devices[i]);
			const struct gpu_level *memory = &stats.level[GPU_MEMORY];
			bool has_energy =
				stats.level[GPU_POWER].last_time || stats.energy.last_time;
			snapshot.time = MAX(snapshot.time, stats.last_time);
			if (has_energy && !vendor_shm->devices[i].identity.shares_card)
				snapshot.energy_j =
					fold(FOLD_SUM, snapshot.energy_j,
					     fold(FOLD_MAX, 0, gpu_stats_energy(&stats)));
			if (memory->last_time)
				snapshot.memory_bytes =
					fold(FOLD_SUM, snapshot.memory_bytes, memory->last);
		}
	}
	if (!gpu_stats_is_plausible(snapshot.energy_j))
		snapshot.energy_j = UNMEASURED;
	if (!gpu_stats_is_plausible(snapshot.memory_bytes))
		snapshot.memory_bytes = UNMEASURED;
	return snapshot;
}

void gpu_monitor_finish(struct gpu_monitor *monitor, int64_t start, int64_t end)
{
	struct error err;
	/*
	 * A probe that is only slow to exit, held by a driver, has not failed if the readings are
	 * in. One that died has, even then: a reader may have taken its death for the end of the
	 * run.
	 */
	bool failed = stop_probe(monitor, &err) < 0 &&
		      (probe_has_gone(monitor) || is_unfinished(monitor->shm));

	if (monitor->mismatched) {
		NOTE(monitor, true, REASON_NO_PROBE,
		     PROBE_NAME " belongs to another version of timem");
		return;
	}
	if (failed)
		NOTE(monitor, true, REASON_PROBE_FAILED, "%s %s", PROBE_NAME, err.text);
	note_vendors(monitor, failed);
	figures_record(monitor->record, monitor->shm, start, end);
}

void gpu_monitor_close(struct gpu_monitor *monitor)
{
	struct error err;

	if (monitor->running)
		stop_probe(monitor, &err);
	shmdt(monitor->shm);
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		for (size_t i = 0; i < GPUS_MOST; i++)
			history_free(&monitor->memory[vendor][i]);
}

void gpu_list(struct record *record)
{
	struct excluded_pids excluded = { 0 };
	struct gpu_monitor monitor = { .record = record, .excluded = &excluded, .insistent = true };

	if (gpu_monitor_open(&monitor)) {
		gpu_monitor_begin(&monitor);
		int64_t now = clock_now();
		gpu_monitor_finish(&monitor, now, now);
		gpu_monitor_close(&monitor);
	}
	free(excluded.list);
}
