/* Puts the frames of CPython's functions in the place of the interpreter's own native ones. */
#ifndef TIMEM_SAMPLER_PYTHON_H
#define TIMEM_SAMPLER_PYTHON_H

#include "programs/sampler/unwind.h"

/* One of the two is set. */
struct mixed_frame {
	const struct native_frame *native;
	struct frame python;
};

struct mixed_stack {
	const struct mixed_frame *frames; /* the innermost first; they last until the next call */
	size_t depth;
	bool is_whole;
};

/* A stack that runs no Python keeps its native frames. */
struct mixed_stack python_mix(const struct stack *stack);

/* True for a file that holds nothing but the interpreter. */
bool python_is_interpreter(const struct binary *binary);

/* Set by a sample whose frames are the surer the sooner it is handled. The caller clears it. */
extern bool python_needs_haste;

/* At a thread's end, and at a process's exec or end. */
void python_forget_thread(struct thread *thread);
void python_forget_process(struct process *process);

#endif
