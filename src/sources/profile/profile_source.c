/* --profile: runs timem-sampler beside the job, and takes its tree of stacks at the end. */
#include "config.h"

#include "abi/probe.h"
#include "abi/sample_event.h"
#include "base/clock.h"
#include "base/descriptor_passing.h"
#include "base/locate.h"
#include "job/side_process.h"
#include "sources/preload/launch.h"
#include "sources/profile/unsampled.h"
#include "sources/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define NOTE "profile"
/* For the sampler's start, and for each of its last messages. It may be reading from a slow disk.
 */
#define START_PATIENCE (5 * SECOND)
#define END_PATIENCE (20 * SECOND)

struct profile_state {
	struct side_process sampler;
	bool wants_timer, is_running, is_ready, has_failed, has_totals;
	struct launch launch;
	struct sampler_totals totals;
	uint32_t *node_ids; /* in the record, of the sampler's nodes in their order */
	size_t node_count;
	struct sampler_message message;
};

static enum source_opening profile_open(void *opaque, struct job *job, struct error *err)
{
	struct profile_state *state = opaque;
	const char *method = getenv(PROFILE_METHOD_VARIABLE);
	char path[PATH_MAX];

	state->wants_timer = method && same(method, "timer");
	if (method && *method && !state->wants_timer && !same(method, "perf")) {
		error_set(err, 0, PROFILE_METHOD_VARIABLE ": '%s' is neither perf nor timer",
			  method);
		return SOURCE_REFUSES;
	}
#ifndef HAVE_LIBDW
	record_warn(job->record, NOTE, REASON_WITHOUT_LIBDW, "none: timem was built without libdw");
	return SOURCE_IDLE;
#endif
	if (!job_has_proc(job)) {
		record_warn(job->record, NOTE, REASON_NO_PROC,
			    "none: it needs this pid namespace's /proc");
		return SOURCE_IDLE;
	}
	locate_libexec(SAMPLER_NAME, path, sizeof(path));
	state->is_running = side_process_start_program(&state->sampler, &job->excluded, path,
						       (const char *const[]){ SAMPLER_NAME, NULL },
						       PROBE_CHANNEL, err) == 0;
	if (!state->is_running)
		record_warn(job->record, NOTE, err->reason, "none: %s", err->text);
	return state->is_running ? SOURCE_READY : SOURCE_IDLE;
}

static void preload_timers(struct profile_state *state, struct job *job, const char *address)
{
	char setting[96];
	bool loader_complains = false;
	struct error err;

	snprintf(setting, sizeof(setting), TIMER_VARIABLE "=%.48s", address);
	if (launch_add_library(&state->launch, job->environment ? job->environment : environ,
			       TIMER_LIBRARY, setting, &err) < 0) {
		record_warn(job->record, NOTE, REASON_HELPER_NOT_LOADED, "%s", err.text);
		return;
	}
	const char *why_not =
		launch_why_not_loadable(&state->launch, job->plan->argv[0], &loader_complains);
	if (why_not)
		record_warn(job->record, NOTE, REASON_HELPER_NOT_LOADED,
			    "they cannot enter the command, which %s", why_not);
	if (!loader_complains)
		job->environment = state->launch.environment;
}

static void answer(struct profile_state *state)
{
	const struct sampler_message *question = &state->message;
	struct sampler_answer reply = { 0 };
	bool wants_memory = question->kind == MESSAGE_OPEN_MEMORY;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", question->pid, question->tid,
		 wants_memory ? "mem" : "syscall");
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || (!wants_memory && read(fd, reply.text, sizeof(reply.text) - 1) < 0))
		reply.error = errno;
	descriptor_send(state->sampler.channel, &reply, sizeof(reply), wants_memory ? fd : -1);
	if (fd >= 0)
		close(fd);
}

/* NULL for the empty text. */
static char *next_text(char **cursor, char *end)
{
	char *text = MIN(*cursor, end);

	*cursor = text + strlen(text) + 1;
	return *text ? text : NULL;
}

static void take_nodes(struct profile_state *state, struct call_tree *tree, char *end)
{
	struct sampler_node node;

	for (char *cursor = state->message.text;
	     cursor < end && (size_t)(end - cursor) > sizeof(node);) {
		memcpy(&node, cursor, sizeof(node));
		cursor += sizeof(node);
		struct frame frame = { .name = next_text(&cursor, end),
				       .line = node.line,
				       .kind = (uint32_t)node.kind % FRAME_ALL_KINDS };
		frame.module = next_text(&cursor, end);
		frame.file = next_text(&cursor, end);
		frame.name = frame.name ? frame.name : (char *)"?";
		uint32_t parent = node.parent - 1 < state->node_count
					  ? state->node_ids[node.parent - 1]
					  : 0,
			 id = profile_add(tree, parent, &frame, node.self_s, node.self_wait_s);
		state->has_failed |= !id || !APPEND(state->node_ids, state->node_count, id);
	}
}

/* False if no message came by the deadline. */
static bool take_message(struct profile_state *state, struct job *job, int64_t deadline)
{
	struct sampler_message *message = &state->message;
	ssize_t len =
		side_process_receive(&state->sampler, message, sizeof(*message) - 1, deadline);

	if (len == 0)
		job_unwatch(job, state->sampler.channel);
	if (len < (ssize_t)offsetof(struct sampler_message, text) ||
	    len >= (ssize_t)sizeof(*message))
		return false;
	char *end = (char *)message + len;
	*end = '\0';
	switch (message->kind) {
	case MESSAGE_READY:
		state->is_ready = true;
		if (*message->text)
			preload_timers(state, job, message->text);
		break;
	case MESSAGE_READ_SYSCALL:
	case MESSAGE_OPEN_MEMORY:
		answer(state);
		break;
	case MESSAGE_NODES:
		take_nodes(state, &job->record->profile.tree, end);
		break;
	case MESSAGE_END:
		state->totals = message->totals;
		state->has_totals = true;
		break;
	default:
		record_add_note(job->record, message->kind != MESSAGE_NOTE, NOTE,
				reason_checked(message->reason), "%s", message->text);
		break;
	}
	return true;
}

static void stop_sampler(struct profile_state *state, struct job *job, bool has_answered)
{
	struct error err;

	job_unwatch(job, state->sampler.channel);
	state->is_running = false;
	if (side_process_stop(&state->sampler, clock_now() + (has_answered ? SECOND : 0), &err) <
		    0 &&
	    !state->has_totals)
		record_warn(job->record, NOTE, REASON_FAILED, "none: " SAMPLER_NAME " %s",
			    err.text);
}

/* Not before now: the events are for whatever timem starts next. */
static void profile_before_start(void *opaque, struct job *job)
{
	struct profile_state *state = opaque;
	int64_t deadline = clock_now() + START_PATIENCE;
	const struct sampler_request request = {
		.version = SAMPLER_VERSION,
		.attach = job->plan->attach,
		.period_ns = SECOND / job->plan->profile_hz,
		.is_rank = job->plan->node_roster != NULL,
		.wants_timer = state->wants_timer,
	};

	side_process_send(&state->sampler, &request, sizeof(request));
	while (!state->is_ready && take_message(state, job, deadline))
		;
	if (!state->is_ready)
		stop_sampler(state, job, clock_now() < deadline);
}

static void on_message(void *state, struct job *job)
{
	take_message(state, job, 0);
}

static void profile_started(void *opaque, struct job *job)
{
	struct profile_state *state = opaque;

	if (state->is_running)
		job_watch(job, state->sampler.channel, on_message, state);
}

static void profile_finish(void *opaque, struct job *job)
{
	struct profile_state *state = opaque;
	struct profile *profile = &job->record->profile;
	const struct sampler_totals *totals = &state->totals;
	int64_t deadline;

	if (!state->is_running)
		return;
	shutdown(state->sampler.channel, SHUT_WR);
	do
		deadline = clock_now() + END_PATIENCE;
	while (!state->has_totals && take_message(state, job, deadline));
	stop_sampler(state, job, clock_now() < deadline);
	if (state->has_failed)
		record_warn(job->record, NOTE, REASON_OUT_OF_MEMORY, "none: out of memory");
	if (!state->has_totals || state->has_failed) {
		call_tree_free(&profile->tree);
		return;
	}
	profile->method = totals->uses_timer ? PROFILE_TIMER : PROFILE_PERF;
	profile->rate_hz = job->plan->profile_hz;
	profile->samples = (double)totals->samples;
	profile->whole_stacks_percent =
		totals->samples ? 100.0 * totals->whole_stacks / totals->samples : UNMEASURED;
	unsampled_add_rows(job->record, totals);
}

static void profile_close(void *opaque, struct job *job)
{
	struct profile_state *state = opaque;

	if (state->is_running)
		stop_sampler(state, job, true);
	if (state->launch.environment)
		job->environment = NULL;
	launch_free(&state->launch);
	free(state->node_ids);
}

const struct source profile_source = {
	.name = NOTE,
	.serves = NEED_PROFILE,
	.state_size = sizeof(struct profile_state),
	.open = profile_open,
	.before_start = profile_before_start,
	.started = profile_started,
	.finish = profile_finish,
	.close = profile_close,
};
