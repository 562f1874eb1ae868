/* What happens in a profiled job, in one form for perf events and for the preloaded timers. */
#ifndef TIMEM_ABI_SAMPLE_EVENT_H
#define TIMEM_ABI_SAMPLE_EVENT_H

#include "base/proc.h"

#include <stdatomic.h>

/* Registers have DWARF's numbers. */
#if defined(__x86_64__) && !defined(__ILP32__)
enum {
	REGISTER_FP = 6,
	REGISTER_SP = 7,
	REGISTER_PC = 16,
	REGISTERS
};
#define CAN_SAMPLE 1
#elif defined(__aarch64__)
enum {
	REGISTER_FP = 29,
	REGISTER_SP = 31,
	REGISTER_PC = 32,
	REGISTERS
};
#define CAN_SAMPLE 1
#else
enum {
	REGISTER_FP,
	REGISTER_SP,
	REGISTER_PC,
	REGISTERS
};
#define CAN_SAMPLE 0
#endif

#define SAMPLE_STACK_SIZE (32 * KIB)

enum sample_event_kind {
	EVENT_SAMPLE, /* the bytes are the stack, from its pointer up */
	EVENT_FORK,   /* of a process or a thread */
	EVENT_EXEC,
	EVENT_UNLOAD, /* of a library; from the timers, which have no EVENT_MAP */
	EVENT_EXIT,   /* of a thread */
	EVENT_MAP,    /* of code; the bytes are the path, with its NUL */
	EVENT_LOST,
};

struct sample_event {
	uint32_t kind;
	uint32_t size; /* of the bytes that follow */
	int32_t pid, tid;
	int64_t time; /* on the monotonic clock */
	union {
		struct {
			int64_t cpu_ns;
			uint32_t is_in_kernel;
			uint32_t is_foreign; /* a 32-bit program, whose stack is not unwound */
			uint64_t registers[REGISTERS];
		} sample;
		struct {
			uint64_t address, length, offset, inode, device;
		} map;
		int32_t parent;
		char name[PROC_NAME_SIZE];
		uint64_t lost;
	};
};

static inline bool event_begins_process(const struct sample_event *event)
{
	return (event->kind == EVENT_FORK || event->kind == EVENT_EXEC) && event->pid == event->tid;
}

#define TIMER_VARIABLE "TIMEM_TIMER_SHM"
#define TIMER_LIBRARY "timem-timer.so"
#define TIMER_SLOTS 1024

/* It is urgent if a process has begun, or if this many slots are in use. */
#define TIMER_URGENT_SLOTS 32

enum timer_wakes {
	WAKE_FOR_NONE,
	WAKE_IF_URGENT,
	WAKE_FOR_ALL
};
/* Any other state is the id of the thread that is writing, which may be killed meanwhile. */
enum timer_slot_state {
	SLOT_FULL = -1,
	SLOT_FREE
};

/*
 * The timers' way to the sampler, which trusts nothing in it. A writer takes the lowest free slot,
 * since the pages that it touches count as the job's memory.
 */
struct timer_shm {
	uint64_t token, pid_namespace;
	int64_t period_ns;
	_Atomic uint64_t lost_samples;
	_Atomic uint32_t posts;        /* a futex */
	_Atomic uint32_t handled;      /* a futex: how many of those the sampler is done with */
	_Atomic uint32_t wanted_wakes; /* by the sampler, which waits on `posts` */
	_Atomic int32_t states[TIMER_SLOTS];
	struct timer_slot {
		struct sample_event event;
		unsigned char stack[SAMPLE_STACK_SIZE];
	} slots[TIMER_SLOTS];
};

#endif
