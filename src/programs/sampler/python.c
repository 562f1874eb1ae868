#include "config.h"

#include "programs/sampler/python.h"

#include "programs/sampler/channel.h"
#include "programs/sampler/python_pairing.h"
#include "record/profile.h"

#include <stdlib.h>

#define EVALUATOR "_PyEval_EvalFrameDefault"
/* A program that makes code without end has its table emptied at this size. */
#define MOST_CODES 100000
/* A few may be those of a process that had ended by the time they were handled. */
#define MOST_UNREAD 20

/* Those that a call keeps, by DWARF's numbers. */
#ifdef __aarch64__
static const unsigned char saved_registers[] = { 19, 20, 21, 22, 23, 24, 25, 26, 27, 28 };
#else
static const unsigned char saved_registers[] = { 3, 6, 12, 13, 14, 15 };
#endif

/* A file that holds the interpreter. Addresses are the file's own. */
struct python_build {
	struct python_layout layout;
	uint64_t runtime, evaluator;
	uint64_t frame_size; /* the evaluator's; 0 until it has been seen */
	struct word_scores scores;
	uint64_t unread; /* samples without Python's frames, until the first that has them */
	bool was_read;
};

bool python_needs_haste;

/* Before 3.11 there is no Py_Version, so a version is known by a function that came with it. */
static int minor_version(const struct elf_file *file)
{
	static const char *const new_in[] = { [8] = "Py_InitializeFromConfig",
					      "PyFrame_GetCode",
					      "Py_NewRef" };
	uint64_t address = elf_file_export(file, "Py_Version");
	const unsigned char *version = address ? elf_file_bytes(file, address, 4) : NULL;

	if (address)
		return version && version[3] == 3 ? version[2] : 0;
	for (int minor = COUNT_OF(new_in) - 1; new_in[minor]; minor--)
		if (elf_file_export(file, new_in[minor]))
			return minor;
	return 0;
}

static struct python_build *read_build(struct binary *binary)
{
	const struct elf_file *file = binary_file(binary);
	struct python_build build = { .runtime = file ? elf_file_export(file, "_PyRuntime") : 0 },
			    *copy;

	if (!build.runtime || !(build.evaluator = elf_file_export(file, EVALUATOR)))
		return NULL;
	if (!python_layout_of(minor_version(file), elf_file_export(file, "_Py_DecRefShared"),
			      &build.layout)) {
		channel_warn(REASON_NOT_SUPPORTED,
			     "%s has native frames only: Python's own are read in 3.8 to 3.14",
			     binary->name);
		return NULL;
	}
	return (copy = malloc(sizeof(build))) ? memcpy(copy, &build, sizeof(build)) : NULL;
}

static struct python_build *build_of(const struct native_frame *frame)
{
	struct binary *binary = frame->binary;

	if (binary && !binary->was_asked_for_python) {
		binary->was_asked_for_python = true;
		binary->python = read_build(binary);
	}
	return binary ? binary->python : NULL;
}

static uint64_t stack_pointer(const struct native_frame *frame)
{
	return frame->registers.value[REGISTER_SP];
}

/* Compilers move a function's rare paths to a part of their own, which has no prologue. */
static bool is_in_cold_part(const struct native_frame *frame)
{
	const struct site *site = frame->site;
	const struct site *first =
		binary_site(frame->binary, site->offset - (site->address - site->function->start));

	return first && first->row.frame && first->row.cfa_register == site->row.cfa_register &&
	       first->row.cfa_offset == site->row.cfa_offset && first->row.saved == site->row.saved;
}

static bool is_evaluator(const struct stack *stack, size_t index)
{
	const struct native_frame *frame = &stack->frames[index];
	struct python_build *build = build_of(frame);

	if (!build || index + 1 == stack->depth)
		return false;

	uint64_t size = stack_pointer(frame + 1) - stack_pointer(frame);

	/* In a stripped file the evaluator's cold part has no name, but it has the same frame. */
	if (frame->site->function->start != build->evaluator &&
	    !same(frame->site->function->frame.name, EVALUATOR))
		return size == build->frame_size && is_in_cold_part(frame);
	if (index > 0 && (!build->frame_size || size < build->frame_size))
		build->frame_size = size;
	/* In its prologue or epilogue, it has the registers of its caller. */
	return size >= build->frame_size;
}

static void copy_words(const struct stack *stack, const struct native_frame *frame,
		       struct evaluator_call *call)
{
	uint64_t start = stack_pointer(frame) - stack->start,
		 end = stack_pointer(frame + 1) - stack->start;
	size_t count = 0;

	*call = (struct evaluator_call){ 0 };
	for (; count < COUNT_OF(saved_registers); count++)
		if (register_is_known(&frame->registers, saved_registers[count]))
			call->words[count] = frame->registers.value[saved_registers[count]];
	if (start < end && end <= stack->size)
		memcpy(&call->words[count], stack->copy + start,
		       MIN(end - start, 8 * (EVALUATOR_WORDS - count)));
}

static size_t read_memory(const void *thread, uint64_t address, void *to, size_t size)
{
	return thread_read_memory(thread, address, to, size);
}

/* False if memory runs out. `frame` is one of the evaluator's. */
static bool prepare(struct thread *thread, const struct native_frame *frame)
{
	const struct python_build *build = frame->binary->python;
	struct process *process = thread->process;
	uint64_t runtime = build->runtime + frame->pc - frame->site->address;

	if (process->python &&
	    (process->python->runtime != runtime || process->python->codes.count > MOST_CODES))
		python_forget_process(process);
	if (!process->python && (process->python = calloc(1, sizeof(*process->python)))) {
		process->python->runtime = runtime;
		process->python->memory.layout = build->layout;
		process->python->memory.read = read_memory;
	}
	if (!process->python ||
	    (!thread->python && !(thread->python = calloc(1, sizeof(*thread->python)))))
		return false;
	process->python->memory.source = thread;
	return true;
}

bool python_is_interpreter(const struct binary *binary)
{
	const char *library = after_prefix(binary->name, "lib");
	const char *version = after_prefix(library ? library : binary->name, "python");

	return version && (*version == '\0' || *version == '3');
}

/* A program may have the interpreter linked into it, and then keeps its own functions. */
static bool is_interpreters_own(const struct native_frame *frame)
{
	const char *name = frame->site ? frame->site->function->frame.name : "";

	return (frame->binary && python_is_interpreter(frame->binary)) ||
	       (build_of(frame) && after_prefix(name + strspn(name, "_"), "Py"));
}

/* How many frames remain without those that only start the interpreter or its thread. */
static size_t depth_without_start(const struct stack *stack, size_t outermost_call)
{
	for (size_t i = outermost_call + 1; i < stack->depth; i++) {
		const char *binary = stack->frames[i].binary ? stack->frames[i].binary->name : "";

		if (!is_interpreters_own(&stack->frames[i]) && !after_prefix(binary, "libc.so") &&
		    !after_prefix(binary, "libc-") && !after_prefix(binary, "libpthread"))
			return stack->depth;
	}
	return outermost_call + 1;
}

static struct mixed_frame mixed[UNWIND_FRAMES_MOST + PYTHON_MOST_FRAMES];

static size_t add_python_frames(size_t depth, const struct python_stack *stack, size_t first,
				size_t end)
{
	for (size_t i = first; i < end; i++) {
		const struct python_code *code = stack->frames[i].code;

		mixed[depth++] = (struct mixed_frame){ .python = { .name = code->name,
								   .file = code->file,
								   .line = code->line,
								   .kind = FRAME_PYTHON_CODE } };
	}
	return depth;
}

/* `calls` has the indexes of the evaluator's frames. */
static struct mixed_stack interleave(const struct stack *stack, const size_t *calls,
				     size_t call_count, const struct paired_stack *paired)
{
	size_t native_depth = depth_without_start(stack, calls[call_count - 1]), depth = 0,
	       call = 0, added = 0;

	for (size_t i = 0; i < native_depth; i++) {
		if (call < call_count && i == calls[call]) {
			depth = add_python_frames(depth, &paired->stack, added, paired->ends[call]);
			added = paired->ends[call++];
		} else if (!is_interpreters_own(&stack->frames[i])) {
			mixed[depth++] = (struct mixed_frame){ .native = &stack->frames[i] };
		}
	}
	depth = add_python_frames(depth, &paired->stack, added, paired->stack.count);

	bool is_whole = (stack->is_whole || added < paired->stack.count) &&
			paired->stack.count < PYTHON_MOST_FRAMES;

	return (struct mixed_stack){ mixed, MIN(depth, UNWIND_FRAMES_MOST),
				     is_whole && depth <= UNWIND_FRAMES_MOST };
}

struct mixed_stack python_mix(const struct stack *stack)
{
	static struct evaluator_call calls[EVALUATOR_CALLS];
	static struct paired_stack paired;
	size_t indexes[EVALUATOR_CALLS], count = 0;

	for (size_t i = 0; i < stack->depth && count < EVALUATOR_CALLS; i++) {
		if (is_evaluator(stack, i)) {
			copy_words(stack, &stack->frames[i], &calls[count]);
			indexes[count++] = i;
		}
	}
	if (count > 0 && prepare(stack->thread, &stack->frames[indexes[0]])) {
		struct python_sample sample = {
			.calls = calls,
			.call_count = count,
			.is_whole = stack->is_whole &&
				    count<EVALUATOR_CALLS, .has_copy = stack->size> 0,
			.stack_pointer = stack_pointer(&stack->frames[indexes[0]]),
		};
		const struct binary *binary = stack->frames[indexes[0]].binary;
		struct python_build *build = binary->python;

		python_pair(stack->thread->process->python, stack->thread->python, &build->scores,
			    &sample, &paired);
		python_needs_haste |= sample.has_copy && paired.depends_on_delay;
		if (paired.stack.count > 0) {
			build->was_read = true;
			return interleave(stack, indexes, count, &paired);
		}
		if (!build->was_read && ++build->unread == MOST_UNREAD)
			channel_warn(
				REASON_NOT_SUPPORTED,
				"Python's frames are missing: the memory of %s could not be read",
				binary->name);
	}
	for (size_t i = 0; i < stack->depth; i++)
		mixed[i] = (struct mixed_frame){ .native = &stack->frames[i] };
	return (struct mixed_stack){ mixed, stack->depth, stack->is_whole };
}

void python_forget_thread(struct thread *thread)
{
	if (thread->python)
		free(thread->python->earlier);
	free(thread->python);
	thread->python = NULL;
}

void python_forget_process(struct process *process)
{
	if (!process->python)
		return;
	for (struct thread *thread = all_threads; thread; thread = thread->next)
		if (thread->process == process)
			python_forget_thread(thread);
	python_codes_free(&process->python->codes);
	free(process->python);
	process->python = NULL;
}
