#include "config.h"

#include "programs/sampler/channel.h"

#include "abi/probe.h"
#include "base/descriptor_passing.h"
#include "programs/sampler/function.h"
#include "record/profile.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* timem may be in a long scan, or stopped with its job. */
#define ANSWER_WAIT_MS 100

static struct sampler_message message;

static bool send_message(enum sampler_message_kind kind, size_t text_size)
{
	message.kind = kind;
	return send(PROBE_CHANNEL, &message, offsetof(struct sampler_message, text) + text_size,
		    MSG_NOSIGNAL) > 0;
}

void channel_send(enum sampler_message_kind kind, enum reason reason, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message.text, SAMPLER_TEXT_MOST, format, arguments);
	va_end(arguments);
	message.reason = reason;
	send_message(kind, strlen(message.text));
}

bool channel_has_ended(void)
{
	return poll(&(struct pollfd){ PROBE_CHANNEL, POLLRDHUP, 0 }, 1, 0) > 0;
}

/* `*fd` gets any descriptor that comes with it. */
static bool receive_answer(struct sampler_answer *answer, int *fd, int wait_ms)
{
	return poll(&(struct pollfd){ PROBE_CHANNEL, POLLIN, 0 }, 1, wait_ms) > 0 &&
	       descriptor_receive(PROBE_CHANNEL, answer, sizeof(*answer), fd);
}

/* Asks nothing more until an answer that is overdue has come. */
static bool ask(enum sampler_message_kind kind, pid_t pid, pid_t tid, struct sampler_answer *answer,
		int *fd)
{
	static bool is_overdue;

	if (is_overdue && receive_answer(answer, fd, 0)) {
		is_overdue = false;
		if (*fd >= 0)
			close(*fd);
	}
	message.pid = pid;
	message.tid = tid;
	is_overdue =
		is_overdue || !send_message(kind, 0) || !receive_answer(answer, fd, ANSWER_WAIT_MS);
	errno = is_overdue ? EAGAIN : answer->error;
	return errno == 0;
}

bool channel_read_syscall(pid_t pid, pid_t tid, char *text, size_t size)
{
	struct sampler_answer answer;
	int unused;

	return ask(MESSAGE_READ_SYSCALL, pid, tid, &answer, &unused) &&
	       snprintf(text, size, "%s", answer.text) > 0;
}

int channel_open_memory(pid_t pid, pid_t tid)
{
	struct sampler_answer answer;
	int fd = -1;

	return ask(MESSAGE_OPEN_MEMORY, pid, tid, &answer, &fd) ? fd : -1;
}

static size_t add_text(size_t len, const char *text)
{
	size_t size = text ? strnlen(text, SAMPLER_TEXT_MOST - 1) : 0;

	memcpy(message.text + len, text ? text : "", size);
	message.text[len + size] = '\0';
	return len + size + 1;
}

void channel_send_profile(const struct call_tree *tree, const struct sampler_totals *totals)
{
	size_t len = 0;

	for (uint32_t id = 1; id <= tree->count; id++) {
		const struct profile_node *node = profile_node(tree, id);
		const struct frame final = function_final_frame(call_tree_frame(tree, id)),
				   *frame = &final;
		const struct sampler_node head = { node->node.parent, frame->kind, frame->line,
						   node->self_s, node->self_wait_s };
		memcpy(message.text + len, &head, sizeof(head));
		len = add_text(add_text(add_text(len + sizeof(head), frame->name), frame->module),
			       frame->file);
		if (id < tree->count &&
		    len + sizeof(head) + 3 * SAMPLER_TEXT_MOST < sizeof(message.text))
			continue;
		if (!send_message(MESSAGE_NODES, len))
			return;
		len = 0;
	}
	message.totals = *totals;
	send_message(MESSAGE_END, 0);
}
