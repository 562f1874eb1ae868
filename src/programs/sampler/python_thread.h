/* A thread's Python frames, as they are in the interpreter's memory now. */
#ifndef TIMEM_SAMPLER_PYTHON_THREAD_H
#define TIMEM_SAMPLER_PYTHON_THREAD_H

#include "programs/sampler/python_code.h"

/* Above Python's default limit of recursion. A deeper stack loses its outer frames. */
#define PYTHON_MOST_FRAMES 1024

/* Innermost first. */
struct python_stack {
	size_t count;
	struct python_frame {
		struct python_code *code;
		/* Native code called it: it is the outermost that one call of the evaluator runs.
		 */
		bool is_entry;
	} frames[PYTHON_MOST_FRAMES];
};

/* What is kept of a thread between its samples. It starts zeroed. */
struct python_thread {
	uint64_t state, id;       /* its PyThreadState, and its pthread_t */
	struct python_code *root; /* its outermost frame */
	/* Its frames in its last sample. */
	struct python_frame *earlier;
	size_t earlier_count;
};

struct python_process {
	struct python_memory memory;
	struct python_codes codes;
	uint64_t runtime; /* the address of _PyRuntime */
	bool has_subinterpreters;
	uint64_t count_due; /* of the interpreters, by the clock of `codes` */
};

/*
 * Reads the frames of the thread that has this stack pointer, and notes each one's caller in its
 * code. Leaves no frames if the process has ended, or if they changed under each of a few tries.
 */
void python_thread_read(struct python_process *process, struct python_thread *thread,
			uint64_t stack_pointer, struct python_stack *stack);

#endif
