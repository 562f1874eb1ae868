/*
 * timem-sampler, the side process of --profile. It unwinds each sample as it comes, and keeps only
 * the time of each distinct stack, so the profile is ready when the job ends.
 */
#include "config.h"

#include "abi/probe.h"
#include "base/clock.h"
#include "programs/sampler/channel.h"
#include "programs/sampler/function.h"
#include "programs/sampler/jit.h"
#include "programs/sampler/python.h"
#include "programs/sampler/queue.h"
#include "programs/sampler/stacks.h"
#include "programs/sampler/waits.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* For so long after a sample, the live stack may complete its copy. */
#define RECENT (80 * MILLISECOND)
#define LONGEST_DRAIN_INTERVAL (55 * MILLISECOND)
/*
 * A wake costs more than a sample, so samples wait. After one that should not have, each is handled
 * at once. The delay then grows again with the time that the job has run since. So if it changes
 * its ways, only this part of that time is handled late.
 */
#define DELAY_DIVISOR 50
#define SHORTEST_DELAY (5 * MILLISECOND)

#define NO_TIMERS "timers cannot be preloaded into a running process"

static struct sampler_totals totals;
static int64_t delay = LONGEST_DRAIN_INTERVAL;

static void pace(const struct sample_event *sample, bool needed_haste)
{
	static int64_t last;
	int64_t run_time = MIN(MAX(sample->time - last, 0), sample->sample.cpu_ns);

	last = sample->time;
	delay = needed_haste ? 0 : MIN(delay + run_time / DELAY_DIVISOR, LONGEST_DRAIN_INTERVAL);
}

static void take_sample(const struct sample_event *event, const unsigned char *bytes)
{
	struct registers registers = { .known = (UINT64_C(1) << REGISTERS) - 1 };
	struct stack stack = {
		.thread = thread_get(event->pid, event->tid, event->time),
		.start = event->sample.registers[REGISTER_SP],
		.copy = bytes,
		.size = event->sample.is_foreign ? 0 : event->size,
		.is_recent = !event->sample.is_foreign && clock_now() - event->time < RECENT,
	};
	const char *row = event->sample.is_in_kernel ? PROFILE_SYSTEM_TIME : NULL;

	if (!stack.thread || event->sample.cpu_ns <= 0)
		return;
	memcpy(registers.value, event->sample.registers, sizeof(registers.value));
	unwind(&stack, &registers);
	/* timem counts that time as not sampled, and warns of it. */
	if (stack.depth == 0 && stack.thread->process->hides_maps)
		return;
	/* It had ended before its maps could be read. */
	if (!row && stack.depth == 0 && !maps_are_told)
		row = PROFILE_TOO_BRIEF;
	stacks_add_time(stacks_node(&stack, row), event->sample.cpu_ns, 0);
	if (stack.depth > 0 && stack.frames->binary && !row)
		functions_add_time(stack.frames->binary, stack.frames->site, event->sample.cpu_ns);
	pace(event, stack.depth_of_copy || python_needs_haste);
	python_needs_haste = false;
	totals.samples++;
	/* In the midst of an exec or an exit there is no stack to find. */
	totals.whole_stacks += stack.is_whole || (event->sample.is_in_kernel && stack.depth == 0);
}

static void take_event(const struct sample_event *event, const unsigned char *bytes)
{
	if (event->kind == EVENT_SAMPLE)
		take_sample(event, bytes);
	else
		processes_update(event, bytes);
	/* A new process's maps can be read only while it lives. */
	if (!maps_are_told && event_begins_process(event))
		delay = 0;
	if (event->kind == EVENT_LOST)
		totals.lost_samples += event->lost;
	binaries_trim();
}

static void follow_job(const struct feed *feed)
{
	for (int64_t waits_due = clock_now();;) {
		bool is_prompt = delay < SHORTEST_DELAY;
		int64_t longest =
			is_prompt ? feed->drain_interval : MIN(feed->drain_interval, delay);
		feed->wait(MIN(waits_due, clock_now() + longest), is_prompt);
		bool is_last = channel_has_ended();
		queue_handle_events(take_event);
		if (is_last)
			return;
		if (clock_now() >= waits_due)
			waits_due = waits_observe();
	}
}

static bool open_feed(struct feed *feed, const struct sampler_request *request)
{
	struct error refusal = { REASON_TURNED_OFF, 0, "as " PROFILE_METHOD_VARIABLE " asks" }, err;
	struct buf address = { 0 };

	if (request->wants_timer || perf_feed_open(feed, request, &refusal) < 0) {
		if (request->attach) {
			channel_send(MESSAGE_FAILED, refusal.reason, "none: %s%s",
				     request->wants_timer ? "" : refusal.text,
				     request->wants_timer ? NO_TIMERS : "; " NO_TIMERS);
			return false;
		}
		if (timer_feed_open(feed, request, &address, &err) < 0) {
			channel_send(MESSAGE_FAILED, refusal.reason, "none: %s; %s", refusal.text,
				     err.text);
			return false;
		}
		channel_warn(refusal.reason, "sampled by preloaded timers: %s", refusal.text);
		totals.uses_timer = true;
	}
	feed->drain_interval = MIN(feed->drain_interval, LONGEST_DRAIN_INTERVAL);
	maps_are_told = feed->tells_maps;
	totals.cpus = feed->cpus;
	channel_send(MESSAGE_READY, REASON_NONE, "%s", buf_text(&address));
	buf_free(&address);
	return true;
}

/* Two for each thread, and with --pid one more for each thread and CPU. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return;
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	first_unkept_descriptor = (int)MIN(limit.rlim_max / 2, INT_MAX);
}

int main(void)
{
	static struct feed feed;
	struct sampler_request request;

	if (recv(PROBE_CHANNEL, &request, sizeof(request), MSG_TRUNC) != sizeof(request) ||
	    request.version != SAMPLER_VERSION) {
		fputs(SAMPLER_NAME " is run by timem --profile, of the same version\n", stderr);
		return 2;
	}
	if (!CAN_SAMPLE) {
		channel_send(MESSAGE_FAILED, REASON_NOT_SUPPORTED,
			     "none: only x86-64 and arm64 are unwound");
		return 0;
	}
	allow_many_descriptors();
	binaries_survive_shrinking();
	if (!open_feed(&feed, &request))
		return 0;
	queue_start(&feed);
	follow_job(&feed);
	totals.threads = threads_seen;
	if (a_file_has_shrunk)
		channel_warn(REASON_REMARK,
			     "a file of the job was rewritten as it ran, so names may be missing");
	jit_name_late(&all_stacks);
	channel_send_profile(&all_stacks, &totals);
	return 0;
}
