/*
 * What timem and timem-sampler say to each other. timem sends a request, and the sampler answers
 * MESSAGE_READY. When timem shuts down its side, the sampler sends the tree and then MESSAGE_END.
 */
#ifndef TIMEM_ABI_SAMPLER_H
#define TIMEM_ABI_SAMPLER_H

#include "base/util.h"

#define SAMPLER_NAME "timem-sampler"
#define SAMPLER_VERSION 1
#define PROFILE_METHOD_VARIABLE "TIMEM_PROFILE_METHOD"
#define SAMPLER_MESSAGE_MOST (32 * KIB)
/* For a name, a module or a file, with its NUL. Longer ones are cut. */
#define SAMPLER_TEXT_MOST 2048

struct sampler_request {
	uint32_t version;
	int32_t attach; /* a running process; with 0, whatever timem starts from now on */
	int64_t period_ns;
	uint32_t is_rank; /* other samplers share the node */
	uint32_t wants_timer;
};

enum sampler_message_kind {
	MESSAGE_READY,  /* with the value of TIMER_VARIABLE, if the timers are to be preloaded */
	MESSAGE_FAILED, /* with the cause */
	MESSAGE_NOTE,
	MESSAGE_WARNING,
	/* Yama lets only an ancestor look into a process. timem answers at once. */
	MESSAGE_READ_SYSCALL, /* an errno value, then the text of /proc/PID/task/TID/syscall */
	MESSAGE_OPEN_MEMORY,  /* an errno value, and with it a descriptor of .../mem */
	MESSAGE_NODES,        /* any number of struct sampler_node, parents first */
	MESSAGE_END,
};

struct sampler_totals {
	uint64_t samples, whole_stacks, lost_samples;
	uint64_t threads; /* each can leave up to a period unsampled on each CPU that it uses */
	uint32_t cpus, uses_timer;
};

struct sampler_message {
	uint32_t kind;
	uint32_t reason; /* of a failure, a note or a warning */
	union {
		struct {
			int32_t pid, tid;
		};
		struct sampler_totals totals;
	};
	char text[SAMPLER_MESSAGE_MOST];
};

struct sampler_answer {
	int32_t error;
	char text[256];
};

/* Not aligned. The name, the module and the file follow, each with its NUL. */
struct sampler_node {
	uint32_t parent;
	int32_t kind, line;
	double self_s, self_wait_s;
};

#endif
