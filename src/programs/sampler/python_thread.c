#include "config.h"

#include "programs/sampler/python_thread.h"

#define TRIES 5
#define STRICT_TRIES 3
#define SAMPLES_BETWEEN_COUNTS 16
/* These end a walk along pointers that have come to form a ring. */
#define MOST_INTERPRETERS 256
#define MOST_THREADS 8192

/* From 3.13 on, _PyRuntime starts with offsets for debuggers. They hold for every patch release. */
static void take_published_offsets(struct python_process *process)
{
	struct python_layout *layout = &process->memory.layout;
	uint64_t words[10];

	if (python_read(&process->memory, process->runtime, words, sizeof(words)) &&
	    memcmp(words, "xdebugpy", 8) == 0 && (words[5] | words[8] | words[9]) < MIB) {
		layout->runtime_interpreters = (int)words[5];
		layout->interpreter_next = (int)words[8];
		layout->interpreter_threads = (int)words[9];
	}
}

/*
 * The states of a thread: one for each interpreter that it has entered, the newest first.
 *
 * A thread's id is the address of libc's structure for it, which lies at the top of its stack. Only
 * the main thread has none above its stack pointer, and its state is the oldest of all.
 */
static size_t find_states(struct python_process *process, uint64_t stack_pointer,
			  uint64_t states[MOST_INTERPRETERS])
{
	struct python_memory *memory = &process->memory;
	const struct python_layout *layout = &memory->layout;
	uint64_t ids[MOST_INTERPRETERS], nearest = UINT64_MAX, oldest = 0;
	size_t count = 0, kept = 0, threads = 0;

	take_published_offsets(process);
	for (uint64_t interpreter =
		     python_read_word(memory, process->runtime, layout->runtime_interpreters);
	     interpreter && count < MOST_INTERPRETERS;
	     interpreter = python_read_word(memory, interpreter, layout->interpreter_next),
		      count++) {
		ids[count] = states[count] = 0;
		for (uint64_t state =
			     python_read_word(memory, interpreter, layout->interpreter_threads);
		     state && threads++ < MOST_THREADS;
		     state = python_read_word(memory, state, layout->thread_next)) {
			oldest = python_read_word(memory, state, layout->thread_id);
			if (ids[count] <= stack_pointer ||
			    (oldest > stack_pointer && oldest <= ids[count])) {
				ids[count] = oldest;
				states[count] = state;
			}
		}
		if (ids[count] > stack_pointer)
			nearest = MIN(nearest, ids[count]);
	}
	for (size_t i = 0; i < count; i++)
		if (states[i] && ids[i] == (nearest == UINT64_MAX ? oldest : nearest))
			states[kept++] = states[i];
	return kept;
}

/* False if the frame is not running this code, and so has been overwritten. */
static bool is_running(struct python_process *process, uint64_t frame, struct python_code *code)
{
	struct python_memory *memory = &process->memory;
	const struct python_layout *layout = &memory->layout;

	if (layout->frame_instruction == NO)
		return true;

	uint64_t instruction = python_read_word(memory, frame, layout->frame_instruction);
	uint64_t copy = layout->frame_copy == NO
				? 0
				: python_read_number(memory, frame, layout->frame_copy, 4);

	if (copy && python_code_holding(&process->codes, instruction) != code) {
		/* An array of pointers, after its length. */
		uint64_t copies = python_read_word(memory, code->address, layout->code_copies);
		uint64_t start = python_read_word(memory, copies + 8 * copy, 8);

		if (instruction - start < code->bytecode_size)
			python_code_add_copy(&process->codes, code, start);
	}
	/* Up to 3.12, a new frame points to the instruction before its first. */
	return python_code_holding(&process->codes, instruction) == code ||
	       python_code_holding(&process->codes, instruction + 2) == code;
}

/* From 3.13 on, a frame of the interpreter's own checks what each __init__ returns. */
static bool is_init_check(const struct python_code *code)
{
	return same(code->file, "__init__") && same(code->name, "__init__");
}

/*
 * Adds the frames of one state. False if they changed meanwhile.
 *
 * From 3.11 to 3.13 a frame that has returned looks whole, though its caller's place may have been
 * taken. But it has saved the top of its stack, which one that runs has only in rare moments.
 */
static bool add_frames(struct python_process *process, uint64_t state, bool is_strict,
		       struct python_stack *stack)
{
	struct python_memory *memory = &process->memory;
	const struct python_layout *layout = &memory->layout;
	uint64_t frame = python_read_word(memory, state, layout->thread_frame);

	if (layout->cframe_frame != NO)
		frame = python_read_word(memory, frame, layout->cframe_frame);
	if (frame && is_strict && layout->frame_top != NO &&
	    python_read_number(memory, frame, layout->frame_top, 4) != UINT32_MAX)
		return false;
	for (size_t steps = 0; frame;
	     frame = python_read_word(memory, frame, layout->frame_previous)) {
		if (stack->count == PYTHON_MOST_FRAMES)
			return true;
		if (++steps > 2 * PYTHON_MOST_FRAMES)
			return false;
		/* From 3.12 on, each call of the evaluator starts with a frame that runs nothing.
		 */
		if (layout->frame_owner != NO &&
		    (int)python_read_number(memory, frame, layout->frame_owner, 1) >=
			    layout->shim_owner) {
			if (stack->count > 0)
				stack->frames[stack->count - 1].is_entry = true;
			continue;
		}

		/* From 3.14 on, the low bits of a reference are flags. */
		uint64_t address =
			python_read_word(memory, frame, layout->frame_code) & ~UINT64_C(7);
		struct python_code *code = python_code_at(&process->codes, memory, address);
		bool is_entry = layout->frame_instruction == NO ||
				(layout->frame_is_entry != NO &&
				 python_read_number(memory, frame, layout->frame_is_entry, 1));

		if (!code || !is_running(process, frame, code))
			return false;
		if (!is_init_check(code))
			stack->frames[stack->count++] = (struct python_frame){ code, is_entry };
	}
	return stack->count == 0 || stack->frames[stack->count - 1].is_entry;
}

static bool has_one_interpreter(struct python_process *process)
{
	struct python_memory *memory = &process->memory;

	if (process->codes.clock >= process->count_due) {
		uint64_t newest = python_read_word(memory, process->runtime,
						   memory->layout.runtime_interpreters);

		process->has_subinterpreters =
			python_read_word(memory, newest, memory->layout.interpreter_next);
		process->count_due = process->codes.clock + SAMPLES_BETWEEN_COUNTS;
	}
	return !process->has_subinterpreters;
}

static bool read_once(struct python_process *process, struct python_thread *thread,
		      uint64_t stack_pointer, bool is_strict, struct python_stack *stack)
{
	struct python_memory *memory = &process->memory;
	uint64_t states[MOST_INTERPRETERS];
	bool is_whole = true;

	stack->count = 0;
	python_memory_refresh(memory);
	/* A thread that native code started may get a new state each time that it enters Python. */
	if (thread->state && has_one_interpreter(process) &&
	    python_read_word(memory, thread->state, memory->layout.thread_id) == thread->id) {
		is_whole = add_frames(process, thread->state, is_strict, stack);
		if (!is_whole || stack->count > 0)
			return is_whole;
	}
	for (size_t i = 0, count = find_states(process, stack_pointer, states);
	     i < count && is_whole; i++) {
		thread->state = states[i];
		thread->id = python_read_word(memory, states[i], memory->layout.thread_id);
		is_whole = add_frames(process, states[i], is_strict, stack);
	}
	return is_whole;
}

static void note_callers(const struct python_stack *stack)
{
	/* Outward, so that a recursive function keeps the caller of its outermost call. */
	for (size_t i = 0; i < stack->count; i++) {
		struct python_code *code = stack->frames[i].code;
		struct python_code *caller =
			i + 1 < stack->count ? stack->frames[i + 1].code : NULL;

		code->has_other_callers |= code->caller && code->caller != caller;
		code->caller = caller;
		code->is_entry = stack->frames[i].is_entry;
	}
}

void python_thread_read(struct python_process *process, struct python_thread *thread,
			uint64_t stack_pointer, struct python_stack *stack)
{
	for (int tries = 0; tries < TRIES; tries++) {
		bool is_strict = tries < STRICT_TRIES;

		if (!read_once(process, thread, stack_pointer, is_strict, stack))
			continue;
		if (stack->count == 0)
			return;

		/* A frame that returns may lose its link to its caller, so a new root needs two
		 * reads. */
		struct python_code *root = stack->frames[stack->count - 1].code;
		bool is_known = root == thread->root || stack->count == PYTHON_MOST_FRAMES;

		thread->root = root;
		if (is_known && is_strict)
			note_callers(stack);
		if (is_known)
			return;
	}
	thread->state = 0;
	stack->count = 0;
}
