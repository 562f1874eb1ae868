/*
 * `timem-probe gpus` loads no library itself. It forks a reader for each vendor, and when one
 * crashes or hangs, it sets the guilty call aside and forks another, so that only that figure of
 * that GPU is lost. timem could not do so: whatever it starts during the run counts as the job.
 */
#include "config.h"

#include "job/side_process.h"
#include "programs/probe/probe.h"
#include "programs/probe/reader.h"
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

/* A hang is counted in ticks, not read off the clock, so that a suspended job has none. */
#define TICK (250 * MILLISECOND)
#define TICKS_OF_A_HANG 8
#define TICKS_OF_A_HANG_AT_THE_END 3

/* A call that has crashed or hung gets one more chance, after this long. */
#define REST (60 * SECOND)
/* Deaths between calls, as by the OOM killer, after which a vendor is given up. */
#define MOST_UNEXPLAINED_DEATHS 3
#define REAPING_PATIENCE_MS 100

struct post {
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
	struct post posts[VENDOR_COUNT];
	struct excluded_pids nobody;
	bool greeted;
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

static bool is_manned(const struct post *post)
{
	return post->reader.channel >= 0;
}

static bool is_ending(const struct supervisor *supervisor)
{
	return supervisor->deadline != NEVER;
}

static void note_incident(struct post *post, const char *how, const char *when)
{
	snprintf(post->vendor_shm->incident, sizeof(post->vendor_shm->incident),
		 "the reader of %s %s%s", vendor_info[post->vendor].library, how, when);
}

_Noreturn static void become_reader(struct supervisor *supervisor, enum gpu_vendor vendor,
				    pid_t parent, int channel)
{
	/* A reader that hangs would never see the hang-up. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close(supervisor->channel);
	for (int other = 0; other < VENDOR_COUNT; other++)
		if (is_manned(&supervisor->posts[other]))
			close(supervisor->posts[other].reader.channel);
	if (getppid() == parent)
		reader_run(supervisor->shm, vendor, channel);
	/* The libraries' own ways of shutting down can print, block and abort, and free nothing. */
	_exit(0);
}

static int fork_reader(struct supervisor *supervisor, struct post *post, struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_set(err, errno, "cannot be started");
	if (is_ending(supervisor))
		shutdown(ends[0], SHUT_WR);
	post->reader.channel = ends[0];
	post->reader.pid = fork();
	if (post->reader.pid == 0)
		become_reader(supervisor, post->vendor, parent, ends[1]);
	int cause = errno;
	close(ends[1]);
	if (post->reader.pid > 0)
		return 0;
	close(ends[0]);
	post->reader.channel = -1;
	return error_set(err, cause, "cannot be started");
}

static void start_reader(struct supervisor *supervisor, struct post *post)
{
	struct error err;

	post->vendor_shm->call = 0;
	post->stalled_ticks = 0;
	if (fork_reader(supervisor, post, &err) == 0) {
		post->vendor_shm->reader = post->reader.pid;
	} else {
		note_incident(post, err.text, "");
		post->vendor_shm->phase = PHASE_BROKEN;
	}
}

/* Kills the reader unless it has ended, and says how it went. */
static void remove_reader(struct post *post, struct error *how)
{
	if (side_process_stop(&post->reader, 0, how) == 0)
		error_set(how, 0, "exited");
	post->reader.channel = -1;
	/* One that is stuck in a driver may never end, but the others must not be left to timem. */
	for (int waited = 0; waited < REAPING_PATIENCE_MS; waited++) {
		if (waitpid(post->reader.pid, NULL, WNOHANG) != 0)
			break;
		poll(NULL, 0, 1);
	}
	post->vendor_shm->reader = 0;
	for (int column = 0; column < GPU_COLUMN_COUNT && post->vendor_shm->phase != PHASE_DONE;
	     column++)
		post->vendor_shm->latest[column] = 0;
}

/* False if the reader was in no call. */
static bool blame_call(struct post *post, const char *how)
{
	uint32_t call = post->vendor_shm->call - 1;
	size_t gpu = call / GPU_QUANTITY_COUNT, quantity = call % GPU_QUANTITY_COUNT;

	if (gpu >= gpu_device_count(post->vendor_shm))
		return false;
	struct gpu_trouble *trouble = &post->vendor_shm->devices[gpu].trouble[quantity];
	trouble->rest_until = trouble->crashes++ == 0 ? clock_now() + REST : NEVER;
	snprintf(trouble->reason, sizeof(trouble->reason), "%s %s while reading %s",
		 vendor_info[post->vendor].library, how, quantity_names[quantity]);
	return true;
}

static void replace_reader(struct supervisor *supervisor, struct post *post)
{
	struct gpu_vendor_shm *vendor_shm = post->vendor_shm;
	struct error how;

	remove_reader(post, &how);
	if (vendor_shm->phase == PHASE_LOADING) {
		note_incident(post, how.text, " while loading it");
		vendor_shm->phase = PHASE_BROKEN;
	} else if (vendor_shm->phase == PHASE_READING && !blame_call(post, how.text)) {
		note_incident(post, how.text, "");
		if (++post->unexplained_deaths == MOST_UNEXPLAINED_DEATHS)
			vendor_shm->phase = PHASE_BROKEN;
	}
	if (vendor_shm->phase == PHASE_READING && clock_now() < supervisor->deadline)
		start_reader(supervisor, post);
}

static void hear_reader(struct supervisor *supervisor, struct post *post)
{
	char byte;
	ssize_t len = side_process_receive(&post->reader, &byte, 1, 0);

	if (len > 0)
		post->has_read = true;
	else if (len == 0)
		replace_reader(supervisor, post);
}

static void check_progress(struct supervisor *supervisor, struct post *post)
{
	uint32_t calls = post->vendor_shm->calls_made;
	bool stalled = post->vendor_shm->call != 0 && calls == post->calls_seen;

	post->calls_seen = calls;
	post->stalled_ticks = stalled ? post->stalled_ticks + 1 : 0;
	if (clock_now() >= supervisor->deadline ||
	    post->stalled_ticks >=
		    (is_ending(supervisor) ? TICKS_OF_A_HANG_AT_THE_END : TICKS_OF_A_HANG))
		replace_reader(supervisor, post);
}

static void begin_ending(struct supervisor *supervisor)
{
	struct error how;

	supervisor->deadline = clock_now() + GPU_LAST_READING_PATIENCE;
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		struct post *post = &supervisor->posts[vendor];
		if (!is_manned(post))
			continue;
		/* Loading can take seconds, and nothing read from now on would be of the job. */
		if (post->vendor_shm->phase == PHASE_LOADING)
			remove_reader(post, &how);
		else
			shutdown(post->reader.channel, SHUT_WR);
	}
}

static void greet(int channel)
{
	struct gpu_greeting greeting = gpu_greeting(0);

	send(channel, &greeting, sizeof(greeting), MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Waits for the next event, and deals with it. False once there is no reader left. */
static bool step(struct supervisor *supervisor, int64_t *tick)
{
	struct pollfd watched[VENDOR_COUNT + 1];
	bool any_manned = false, all_have_read = true;

	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		const struct post *post = &supervisor->posts[vendor];
		watched[vendor] = (struct pollfd){ post->reader.channel, POLLIN, 0 };
		any_manned |= is_manned(post);
		all_have_read &= post->has_read || !is_manned(post);
	}
	watched[VENDOR_COUNT] =
		(struct pollfd){ is_ending(supervisor) ? -1 : supervisor->channel, POLLIN, 0 };
	if (all_have_read && !supervisor->greeted)
		greet(supervisor->channel);
	supervisor->greeted |= all_have_read;
	if (!any_manned)
		return false;

	struct timespec left = time_until(MIN(*tick, supervisor->deadline));
	bool ticked = ppoll(watched, COUNT_OF(watched), &left, NULL) == 0;
	if (ticked)
		*tick = clock_now() + TICK;
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		struct post *post = &supervisor->posts[vendor];
		if (watched[vendor].revents)
			hear_reader(supervisor, post);
		else if (ticked && is_manned(post))
			check_progress(supervisor, post);
	}
	if (watched[VENDOR_COUNT].revents)
		begin_ending(supervisor);
	return true;
}

static struct gpu_shm *receive_shm(int channel)
{
	struct gpu_greeting greeting;
	ssize_t len = recv(channel, &greeting, sizeof(greeting), MSG_TRUNC);

	if (len <= 0 || !gpu_greeting_fits(&greeting, len)) {
		greet(channel);
		return NULL;
	}
	void *shm = shmat(greeting.shm, NULL, 0);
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
		supervisor.posts[vendor] = (struct post){
			.vendor = vendor,
			.vendor_shm = &shm->vendors[vendor],
			.reader = { .channel = -1, .excluded = &supervisor.nobody },
		};
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		if (shm->vendors[vendor].wanted)
			start_reader(&supervisor, &supervisor.posts[vendor]);
	for (int64_t tick = clock_now() + TICK; step(&supervisor, &tick);)
		continue;
	return 0;
}
