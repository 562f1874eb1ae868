/*
 * Finds the Python frames that a thread had when it was sampled.
 *
 * The interpreter's memory is read later than that, and Python functions are often shorter than the
 * delay. But each native frame of the evaluator holds, in a register or on the stack, a pointer
 * into the code that it runs, and the sample has a copy of those. That settles the innermost
 * function of each call of the evaluator. Its callers are those that it has now, or else those that
 * it had when it was last seen running.
 */
#ifndef TIMEM_SAMPLER_PYTHON_PAIRING_H
#define TIMEM_SAMPLER_PYTHON_PAIRING_H

#include "programs/sampler/python_thread.h"

#define EVALUATOR_WORDS 80
#define EVALUATOR_CALLS 256
/* Extra readings of a stack, to find a function's callers, that need not be earned by samples. */
#define PYTHON_FREE_LOOKS 256

/* A native frame of _PyEval_EvalFrameDefault: its saved registers and then its stack; 0 if unknown.
 */
struct evaluator_call {
	uint64_t words[EVALUATOR_WORDS];
};

/* How well each of those words has told the running code. It starts zeroed, for each build of
 * Python. */
struct word_scores {
	uint64_t score[EVALUATOR_WORDS], best;
	uint64_t last_code[EVALUATOR_WORDS];
	uint64_t samples, looks;
};

struct python_sample {
	const struct evaluator_call *calls; /* innermost first */
	size_t call_count;                  /* at least 1 */
	bool is_whole;                      /* there are no more calls beyond those */
	bool has_copy; /* of the stack; a blocked thread has none, and needs none */
	uint64_t stack_pointer;
};

struct paired_stack {
	struct python_stack stack;
	/* Where the frames of each call end. Any that follow the last lie beyond the native stack.
	 */
	size_t ends[EVALUATOR_CALLS];
	bool depends_on_delay; /* a later reading might have given other frames */
};

void python_pair(struct python_process *process, struct python_thread *thread,
		 struct word_scores *scores, const struct python_sample *sample,
		 struct paired_stack *paired);

#endif
