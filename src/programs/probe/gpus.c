/*
 * `timem-probe gpus` loads no library itself. It forks a reader for each vendor. When one crashes
 * or hangs, it suspends the call that failed and forks another reader, so that only that figure of
 * that GPU is lost. Where the driver's files can stand in for the library, the second reader uses
 * them instead, and nothing is lost. timem could not do so: whatever it starts during the run
 * counts as the job.
 */
#include "config.h"

#include "job/side_process.h"
#include "programs/probe/probe.h"
#include "programs/probe/visible.h"
#include "sources/gpu/vendor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Hangs are counted in ticks, not by the clock, so that a suspended job does not look hung. */
#define TICK (250 * MILLISECOND)
#define HANG_TICKS 8
#define HANG_TICKS_AT_END 3

/* A call that has crashed or hung gets one more chance, after this long. */
#define RETRY_DELAY (60 * SECOND)
/* Deaths between calls, as by the OOM killer, after which a vendor is given up. */
#define MOST_UNEXPLAINED_DEATHS 3
#define REAP_TIMEOUT_MS 100

struct reader_slot {
	enum gpu_vendor vendor;
	struct gpu_vendor_shm *vendor_shm;
	struct side_process reader; /* its channel is -1 while there is none */
	bool has_read;
	uint32_t calls_seen;
	int stalled_ticks;
	int unexplained_deaths;
};

struct supervisor {
	int channel;
	struct gpu_shm *shm;
	struct reader_slot slots[VENDOR_COUNT];
	struct excluded_pids none_excluded;
	bool sent_handshake;
	int64_t deadline; /* NEVER until timem hangs up */
};

static const char *const quantity_names[GPU_QUANTITY_COUNT] = {
	[GPU_POWER] = "power",
	[GPU_MEMORY] = "memory",
	[GPU_TOTAL_MEMORY] = "the size of memory",
	[GPU_JOB_MEMORY] = "the processes' memory",
	[GPU_BUSY] = "the busy share",
	[GPU_TEMPERATURE] = "temperature",
	[GPU_ENERGY] = "energy",
};

static bool has_reader(const struct reader_slot *slot)
{
	return slot->reader.channel >= 0;
}

static bool is_ending(const struct supervisor *supervisor)
{
	return supervisor->deadline != NEVER;
}

static bool uses_library(const struct reader_slot *slot)
{
	return slot->vendor_shm->library_unused.reason == REASON_NONE;
}

static const char *source_name(const struct reader_slot *slot)
{
	return uses_library(slot) ? vendor_info[slot->vendor].library : "the driver";
}

static void note_crash(struct reader_slot *slot, const char *how, const char *when)
{
	snprintf(slot->vendor_shm->crash_message, sizeof(slot->vendor_shm->crash_message),
		 "the reader of %s %s%s", source_name(slot), how, when);
}

_Noreturn static void become_reader(struct supervisor *supervisor, enum gpu_vendor vendor,
				    pid_t parent, int channel)
{
	/* A reader that hangs would not notice that its channel has closed. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close(supervisor->channel);
	for (int other = 0; other < VENDOR_COUNT; other++)
		if (has_reader(&supervisor->slots[other]))
			close(supervisor->slots[other].reader.channel);
	if (getppid() == parent)
		reader_run(supervisor->shm, vendor, channel);
	/* No library is shut down: that can print, block or abort, and exit frees everything. */
	_exit(0);
}

static int fork_reader(struct supervisor *supervisor, struct reader_slot *slot, struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot be started");
	if (is_ending(supervisor))
		shutdown(ends[0], SHUT_WR);
	slot->reader.channel = ends[0];
	slot->reader.pid = fork();
	if (slot->reader.pid == 0)
		become_reader(supervisor, slot->vendor, parent, ends[1]);
	int cause = errno;
	close(ends[1]);
	if (slot->reader.pid > 0)
		return 0;
	close(ends[0]);
	slot->reader.channel = -1;
	return error_set(err, cause, "cannot be started");
}

static void start_reader(struct supervisor *supervisor, struct reader_slot *slot)
{
	struct error err;

	slot->vendor_shm->call = 0;
	slot->stalled_ticks = 0;
	if (fork_reader(supervisor, slot, &err) == 0) {
		slot->vendor_shm->reader = slot->reader.pid;
	} else {
		note_crash(slot, err.text, "");
		slot->vendor_shm->phase = PHASE_BROKEN;
	}
}

/* Kills the reader unless it has ended, and says how it ended. */
static void remove_reader(struct reader_slot *slot, struct error *how)
{
	if (side_process_stop(&slot->reader, 0, how) == 0)
		error_set(how, 0, "exited");
	slot->reader.channel = -1;
	/* Reaped here, or timem would inherit it; but one stuck in a driver may never end. */
	for (int waited = 0; waited < REAP_TIMEOUT_MS; waited++) {
		if (waitpid(slot->reader.pid, NULL, WNOHANG) != 0)
			break;
		poll(NULL, 0, 1);
	}
	slot->vendor_shm->reader = 0;
	for (int column = 0; column < GPU_COLUMN_COUNT && slot->vendor_shm->phase != PHASE_DONE;
	     column++)
		slot->vendor_shm->latest[column] = 0;
}

/* Records the failure against the call in progress, and suspends it. False if there was none. */
static bool note_failed_call(struct reader_slot *slot, const char *how)
{
	uint32_t call = slot->vendor_shm->call - 1;
	size_t gpu = call / GPU_QUANTITY_COUNT, quantity = call % GPU_QUANTITY_COUNT;

	if (gpu >= gpu_device_count(slot->vendor_shm))
		return false;
	struct gpu_call_error *error = &slot->vendor_shm->devices[gpu].errors[quantity];
	error->retry_at = error->crashes++ == 0 ? clock_now() + RETRY_DELAY : NEVER;
	error->reason = REASON_LIBRARY_CRASHED;
	snprintf(error->text, sizeof(error->text), "%s %s while reading %s", source_name(slot), how,
		 quantity_names[quantity]);
	return true;
}

/* True if the next reader is to leave the library alone. */
static bool give_up_library(struct reader_slot *slot, const char *how)
{
	const struct vendor_info *vendor = &vendor_info[slot->vendor];
	struct error why;

	if (!vendor->has_files || !uses_library(slot))
		return false;
	error_set_reason(&why, REASON_LIBRARY_CRASHED, 0, "%s %s", vendor->library, how);
	gpu_message_set(&slot->vendor_shm->library_unused, &why);
	return true;
}

static void note_death(struct reader_slot *slot, const char *how)
{
	if (slot->vendor_shm->phase == PHASE_LOADING) {
		note_crash(slot, how, " while loading it");
		slot->vendor_shm->phase = PHASE_BROKEN;
	} else if (!note_failed_call(slot, how)) {
		note_crash(slot, how, "");
		if (++slot->unexplained_deaths == MOST_UNEXPLAINED_DEATHS)
			slot->vendor_shm->phase = PHASE_BROKEN;
	}
}

static void replace_reader(struct supervisor *supervisor, struct reader_slot *slot)
{
	struct gpu_vendor_shm *vendor_shm = slot->vendor_shm;
	struct error how;

	remove_reader(slot, &how);
	if (gpu_is_unfinished(vendor_shm) && !give_up_library(slot, how.text))
		note_death(slot, how.text);
	if (gpu_is_unfinished(vendor_shm) && clock_now() < supervisor->deadline)
		start_reader(supervisor, slot);
}

static void receive_from_reader(struct supervisor *supervisor, struct reader_slot *slot)
{
	char byte;
	ssize_t len = side_process_receive(&slot->reader, &byte, 1, 0);

	if (len > 0)
		slot->has_read = true;
	else if (len == 0)
		replace_reader(supervisor, slot);
}

static void check_progress(struct supervisor *supervisor, struct reader_slot *slot)
{
	uint32_t calls = slot->vendor_shm->calls_made;
	bool stalled = slot->vendor_shm->call != 0 && calls == slot->calls_seen;

	slot->calls_seen = calls;
	slot->stalled_ticks = stalled ? slot->stalled_ticks + 1 : 0;
	if (clock_now() >= supervisor->deadline ||
	    slot->stalled_ticks >= (is_ending(supervisor) ? HANG_TICKS_AT_END : HANG_TICKS))
		replace_reader(supervisor, slot);
}

static void begin_ending(struct supervisor *supervisor)
{
	struct error how;

	supervisor->deadline = clock_now() + GPU_LAST_READING_TIMEOUT;
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		struct reader_slot *slot = &supervisor->slots[vendor];
		if (!has_reader(slot))
			continue;
		/* Loading can take seconds, and nothing read from now on would be of the job. */
		if (slot->vendor_shm->phase == PHASE_LOADING)
			remove_reader(slot, &how);
		else
			shutdown(slot->reader.channel, SHUT_WR);
	}
}

static void send_handshake(int channel)
{
	struct gpu_handshake handshake = gpu_handshake(0);

	send(channel, &handshake, sizeof(handshake), MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Waits for the next event, and deals with it. False once there is no reader left. */
static bool step(struct supervisor *supervisor, int64_t *tick)
{
	struct pollfd fds[VENDOR_COUNT + 1];
	bool any_reader = false, all_have_read = true;

	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		const struct reader_slot *slot = &supervisor->slots[vendor];
		fds[vendor] = (struct pollfd){ slot->reader.channel, POLLIN, 0 };
		any_reader |= has_reader(slot);
		all_have_read &= slot->has_read || !has_reader(slot);
	}
	fds[VENDOR_COUNT] =
		(struct pollfd){ is_ending(supervisor) ? -1 : supervisor->channel, POLLIN, 0 };
	if (all_have_read && !supervisor->sent_handshake)
		send_handshake(supervisor->channel);
	supervisor->sent_handshake |= all_have_read;
	if (!any_reader)
		return false;

	struct timespec left = time_until(MIN(*tick, supervisor->deadline));
	bool ticked = ppoll(fds, COUNT_OF(fds), &left, NULL) == 0;
	if (ticked)
		*tick = clock_now() + TICK;
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		struct reader_slot *slot = &supervisor->slots[vendor];
		if (fds[vendor].revents)
			receive_from_reader(supervisor, slot);
		else if (ticked && has_reader(slot))
			check_progress(supervisor, slot);
	}
	if (fds[VENDOR_COUNT].revents)
		begin_ending(supervisor);
	return true;
}

static struct gpu_shm *receive_shm(int channel)
{
	struct gpu_handshake handshake;
	ssize_t len = recv(channel, &handshake, sizeof(handshake), MSG_TRUNC);

	if (len <= 0 || !gpu_handshake_matches(&handshake, len)) {
		send_handshake(channel);
		return NULL;
	}
	void *shm = shmat(handshake.shm, NULL, 0);
	return (intptr_t)shm == -1 ? NULL : shm;
}

int probe_gpus(int channel)
{
	struct gpu_shm *shm = receive_shm(channel);
	struct supervisor supervisor = { .channel = channel, .shm = shm, .deadline = NEVER };

	if (!shm)
		return 1;
	if (shm->scope.attached)
		visible_adopt(shm->scope.root);
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		supervisor.slots[vendor] = (struct reader_slot){
			.vendor = vendor,
			.vendor_shm = &shm->vendors[vendor],
			.reader = { .channel = -1, .excluded = &supervisor.none_excluded },
		};
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		if (shm->vendors[vendor].wanted)
			start_reader(&supervisor, &supervisor.slots[vendor]);
	for (int64_t tick = clock_now() + TICK; step(&supervisor, &tick);)
		continue;
	return 0;
}
