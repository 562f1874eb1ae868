/* The sampler's side of the socket to timem. */
#ifndef TIMEM_SAMPLER_CHANNEL_H
#define TIMEM_SAMPLER_CHANNEL_H

#include "abi/sampler.h"
#include "base/error.h"
#include "record/call_tree.h"

#include <sys/types.h>

void channel_send(enum sampler_message_kind kind, enum reason reason, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* For the record's notes; the text report shows a warning too. */
#define channel_note(...) channel_send(MESSAGE_NOTE, __VA_ARGS__)
#define channel_warn(...) channel_send(MESSAGE_WARNING, __VA_ARGS__)

/* True once timem wants the profile, or has gone. */
bool channel_has_ended(void);

/* Both have timem do what this process may not. They fail with errno set. */
bool channel_read_syscall(pid_t pid, pid_t tid, char *text, size_t size);
int channel_open_memory(pid_t pid, pid_t tid);

void channel_send_profile(const struct call_tree *tree, const struct sampler_totals *totals);

#endif
