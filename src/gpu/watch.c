#include "config.h"

#include "gpu/watch.h"

#include "base/segment.h"
#include "gpu/figures.h"
#include "gpu/tally.h"
#include "gpu/vendor.h"
#include "run/signals.h"
#include "tree/family.h"
#include "wire/probe.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <unistd.h>

#define START_PATIENCE (50 * MILLISECOND)
#define START_PATIENCE_INSISTENT (10 * SECOND)
#define INTERRUPT_POLL (100 * MILLISECOND)
/* Longer than the probe's own, so that it can say which call hung. */
#define END_PATIENCE (GPU_LAST_READING_PATIENCE + 500 * MILLISECOND)

PRINTF_LIKE(3, 4) static void tell(struct gpu_watch *watch, bool warning, const char *format, ...)
{
	char text[sizeof(struct error)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	(warning ? record_warn : record_note)(watch->record, GPUS_NOTE, "%s", text);
}

static void describe_scope(const struct gpu_watch *watch, struct gpu_scope *scope)
{
	scope->root = watch->attach ? watch->attach : getpid();
	scope->attached = watch->attach != 0;
	/* Parents come first in the list, and each stands for its descendants. */
	scope->outsider_count = MIN(watch->outsiders->count, GPU_OUTSIDERS_MOST);
	for (size_t i = 0; i < scope->outsider_count; i++)
		scope->outsiders[i] = watch->outsiders->list[i].pid;
}

static int start_probe(struct gpu_watch *watch, const bool *wanted, struct error *err)
{
	int id;

	watch->board = segment_create(sizeof(*watch->board), &id);
	if (!watch->board)
		return error_set(err, errno, "cannot share memory with %s", PROBE_NAME);
	if (sidecar_start(&watch->probe, watch->outsiders, "gpus", err) < 0) {
		shmdt(watch->board);
		return -1;
	}
	watch->running = true;
	describe_scope(watch, &watch->board->scope);
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		watch->board->panels[vendor].wanted = wanted[vendor];
	struct gpu_greeting greeting = gpu_greeting(id);
	/* A probe that has gone already is told of at the end, with the way it went. */
	if (sidecar_send(&watch->probe, &greeting, sizeof(greeting)) || errno == EPIPE ||
	    errno == ECONNRESET)
		return 0;
	int cause = errno;
	gpu_watch_close(watch);
	return error_set(err, cause, "cannot talk to %s", PROBE_NAME);
}

/* False if the deadline passed. */
static bool await_greeting(struct gpu_watch *watch, int64_t deadline)
{
	struct gpu_greeting greeting;

	if (watch->greeted)
		return true;
	ssize_t len = sidecar_receive(&watch->probe, &greeting, sizeof(greeting), deadline);
	watch->greeted = len >= 0;
	watch->mismatched = len > 0 && !gpu_greeting_fits(&greeting, len);
	return watch->greeted;
}

/* If the probe is killed, its readers become timem's children, and must not pass for the job's. */
static void note_readers(struct gpu_watch *watch)
{
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		pid_t pid = watch->board->panels[vendor].reader;
		if (pid <= 0 || pid == watch->known_readers[vendor])
			continue;
		watch->known_readers[vendor] = pid;

		struct proc_stat stat;
		if (family_stat_once(pid, &stat))
			outsiders_add(watch->outsiders, pid, stat.start_ticks);
	}
}

static bool choose_vendors(struct gpu_watch *watch, bool *wanted)
{
	bool any_present = false, any_wanted = false;

	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		const struct vendor_info *info = &vendor_info[vendor];
		bool present = info->is_present() || (vendor == VENDOR_NVIDIA && watch->insistent &&
						      vendor_nvml_is_on_path());
		wanted[vendor] = present && info->supported;
		any_present |= present;
		any_wanted |= wanted[vendor];
		if (present && !info->supported)
			tell(watch, watch->insistent,
			     "timem was built without %s; configure it --with-%s", info->library,
			     info->library);
	}
	if (!any_present)
		tell(watch, watch->insistent, "no AMD or NVIDIA GPU was found");
	return any_wanted;
}

bool gpu_watch_open(struct gpu_watch *watch)
{
	int64_t deadline =
		clock_now() + (watch->insistent ? START_PATIENCE_INSISTENT : START_PATIENCE);
	bool wanted[VENDOR_COUNT];
	struct error err;

	if (!choose_vendors(watch, wanted))
		return false;
	if (start_probe(watch, wanted, &err) < 0) {
		tell(watch, true, "%s", err.text);
		return false;
	}
	/* The run will act on a request to stop, which only must not wait for the probe. */
	for (int64_t now = clock_now(); now < deadline; now = clock_now())
		if (await_greeting(watch, MIN(deadline, now + INTERRUPT_POLL)) ||
		    signals_pending_stop())
			break;
	note_readers(watch);
	return true;
}

void gpu_watch_begin(struct gpu_watch *watch)
{
	watch->board->start = clock_now();
}

static double take_gauge(struct gpu_panel *panel, enum gpu_gauge gauge)
{
	uint64_t value = atomic_exchange(&panel->highest[gauge], 0);

	if (value == 0)
		value = panel->latest[gauge];
	return value == 0 ? UNMEASURED : (double)(value - 1) / GAUGE_SCALE;
}

static bool probe_has_gone(const struct gpu_watch *watch)
{
	const struct outsider *probe = outsiders_find(watch->outsiders, watch->probe.pid);
	return probe && probe->reaped;
}

/* What was read last says nothing about the present once the probe has gone. */
static void forget_if_gone(struct gpu_watch *watch, struct gpu_panel *panel)
{
	if (panel->phase == PHASE_DONE || !probe_has_gone(watch))
		return;
	for (int gauge = 0; gauge < GAUGE_COUNT; gauge++)
		panel->latest[gauge] = 0;
}

void gpu_watch_levels(struct gpu_watch *watch, struct row *row)
{
	double *power = &row->value[COLUMN_GPU_POWER], *memory = &row->value[COLUMN_GPU_MEMORY];
	double *busy = &row->value[COLUMN_GPU_BUSY];

	note_readers(watch);
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		struct gpu_panel *panel = &watch->board->panels[vendor];
		forget_if_gone(watch, panel);
		*power = fold(FOLD_SUM, *power, take_gauge(panel, GAUGE_POWER));
		*memory = fold(FOLD_SUM, *memory, take_gauge(panel, GAUGE_MEMORY));
		*busy = fold(FOLD_MAX, *busy, take_gauge(panel, GAUGE_BUSY));
	}
}

static int stop_probe(struct gpu_watch *watch, struct error *err)
{
	await_greeting(watch, 0);
	watch->running = false;
	int result = sidecar_stop(&watch->probe, clock_now() + END_PATIENCE, err);
	note_readers(watch);
	return result;
}

/* `probe_failed` means that the note has the reason for whatever is unfinished. */
static void tell_of_vendor(struct gpu_watch *watch, enum gpu_vendor vendor, bool probe_failed)
{
	const struct gpu_panel *panel = &watch->board->panels[vendor];

	if (panel->remark[0])
		tell(watch, watch->insistent || panel->phase != PHASE_REFUSED, "%.*s",
		     GPU_REMARK_SIZE, panel->remark);
	if (panel->incident[0])
		tell(watch, true, "%.*s", GPU_REMARK_SIZE, panel->incident);
	if (panel->wanted && panel->phase == PHASE_LOADING && !probe_failed)
		tell(watch, watch->insistent, "%s was not ready before the command ended%s",
		     vendor_info[vendor].library, watch->insistent ? "" : " (--gpu waits for it)");
}

static bool is_unfinished(const struct gpu_board *board)
{
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		const struct gpu_panel *panel = &board->panels[vendor];
		if (panel->wanted &&
		    (panel->phase == PHASE_LOADING || panel->phase == PHASE_READING))
			return true;
	}
	return false;
}

/* The writer goes on meanwhile, and overwrites a tally with its next edition but one. */
static struct gpu_tally current_tally(const struct gpu_device *device)
{
	uint32_t edition = device->edition;
	struct gpu_tally tally = gpu_device_tally(device);

	return edition == device->edition ? tally : gpu_device_tally(device);
}

struct gpu_moment gpu_watch_moment(const struct gpu_watch *watch)
{
	struct gpu_moment moment = { .energy_j = UNMEASURED, .memory_bytes = UNMEASURED };

	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		const struct gpu_panel *panel = &watch->board->panels[vendor];
		for (size_t i = 0; i < gpu_panel_count(panel); i++) {
			struct gpu_tally tally = current_tally(&panel->devices[i]);
			const struct gpu_level *memory = &tally.level[GPU_MEMORY];
			bool has_energy =
				tally.level[GPU_POWER].last_time || tally.energy.last_time;
			moment.time = MAX(moment.time, tally.last_time);
			if (has_energy && !panel->devices[i].identity.shares_card)
				moment.energy_j = fold(FOLD_SUM, moment.energy_j,
						       fold(FOLD_MAX, 0, tally_energy(&tally)));
			if (memory->last_time)
				moment.memory_bytes =
					fold(FOLD_SUM, moment.memory_bytes, memory->last);
		}
	}
	if (!tally_is_plausible(moment.energy_j))
		moment.energy_j = UNMEASURED;
	if (!tally_is_plausible(moment.memory_bytes))
		moment.memory_bytes = UNMEASURED;
	return moment;
}

void gpu_watch_finish(struct gpu_watch *watch, int64_t start, int64_t end)
{
	struct error err;
	/*
	 * A driver can be slow to let go of a process, which is no loss once the readings are in. A
	 * death is one even then, for a reader may have taken the hangup for the end of the run.
	 */
	bool failed = stop_probe(watch, &err) < 0 &&
		      (probe_has_gone(watch) || is_unfinished(watch->board));

	if (watch->mismatched) {
		tell(watch, true, PROBE_NAME " belongs to another version of timem");
		return;
	}
	if (failed)
		tell(watch, true, "%s %s", PROBE_NAME, err.text);
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		tell_of_vendor(watch, vendor, failed);
	figures_record(watch->record, watch->board, start, end);
}

void gpu_watch_close(struct gpu_watch *watch)
{
	struct error err;

	if (watch->running)
		stop_probe(watch, &err);
	shmdt(watch->board);
}

void gpu_survey(struct record *record)
{
	struct outsiders outsiders = { 0 };
	struct gpu_watch watch = { .record = record, .outsiders = &outsiders, .insistent = true };

	if (gpu_watch_open(&watch)) {
		gpu_watch_begin(&watch);
		int64_t now = clock_now();
		gpu_watch_finish(&watch, now, now);
		gpu_watch_close(&watch);
	}
	free(outsiders.list);
}
