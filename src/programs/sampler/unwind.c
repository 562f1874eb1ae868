#include "config.h"

#include "programs/sampler/unwind.h"

/* The loader's entry code has no unwind entry, and is no longer than this. */
#define ENTRY_CODE_SIZE 128

bool stack_read(struct stack *stack, uint64_t address, uint64_t *word)
{
	uint64_t page = address & ~(uint64_t)(STACK_PAGE_SIZE - 1);

	if (address - stack->start < excess(stack->size, sizeof(*word) - 1)) {
		memcpy(word, stack->copy + (address - stack->start), sizeof(*word));
		return true;
	}
	if (!stack->is_recent || page == 0)
		return false;
	if (!stack->depth_of_copy)
		stack->depth_of_copy = stack->depth;
	if (page != stack->page_address) {
		stack->page_address = page;
		stack->page_size =
			thread_read_memory(stack->thread, page, stack->page, STACK_PAGE_SIZE);
	}
	if (address - page + sizeof(*word) > stack->page_size)
		return false;
	memcpy(word, stack->page + (address - page), sizeof(*word));
	return true;
}

bool unwind_locate(struct process *process, uint64_t pc, struct native_frame *frame)
{
	const struct mapping *mapping = process_mapping(process, pc);

	if (!mapping)
		return false;
	frame->pc = pc;
	frame->binary = mapping->binary;
	frame->site = mapping->binary
			      ? binary_site(mapping->binary, pc - mapping->start + mapping->offset)
			      : NULL;
	return frame->site || !mapping->binary;
}

/* For code without unwind entries, such as a JIT compiler's. Both ABIs chain frames alike. */
static bool step_by_frame_pointer(struct stack *stack, const struct registers *registers,
				  struct registers *caller)
{
	uint64_t record = registers->value[REGISTER_FP], above, pc;

	if (!register_is_known(registers, REGISTER_FP) || record < registers->value[REGISTER_SP] ||
	    record % 8 != 0 || !stack_read(stack, record, &above) ||
	    !stack_read(stack, record + 8, &pc) || pc == 0)
		return false;
	*caller = (struct registers){ 0 };
	register_set(caller, REGISTER_FP, above);
	register_set(caller, REGISTER_SP, record + 16);
	register_set(caller, REGISTER_PC, pc);
	return true;
}

static bool step(struct stack *stack, const struct native_frame *frame, struct registers *caller)
{
	const struct cfi_row *row = frame->site ? &frame->site->row : NULL;
	uint64_t cfa;

	if (!row || !row->frame)
		return step_by_frame_pointer(stack, &frame->registers, caller);
	return (cfi_find_cfa(row, &frame->registers, stack, &cfa) ||
		frame_search(stack, frame, &cfa)) &&
	       cfi_step(row, cfa, &frame->registers, stack, caller) &&
	       (cfa >= frame->registers.value[REGISTER_SP] || row->is_signal_frame);
}

/* makecontext makes a coroutine return to the start of a function, which no call comes before. */
static bool finds_coroutine_start(struct process *process, struct native_frame *frame)
{
	struct native_frame next = *frame;

	if (!unwind_locate(process, frame->pc + 1, &next) || !next.site ||
	    next.site->function->start != next.site->address)
		return false;
	*frame = next;
	return true;
}

static bool is_outermost(struct process *process, struct native_frame *frame)
{
	const struct site *site = frame->site;

	if (!site || !site->address)
		return false;
	if (site->row.frame)
		return site->row.is_outermost ||
		       after_prefix(site->function->frame.name, "runtime.goexit");
	return site->address - frame->binary->file->header.e_entry < ENTRY_CODE_SIZE ||
	       (!site->function->start && finds_coroutine_start(process, frame));
}

static uint64_t without_signature(uint64_t pc)
{
#ifdef __aarch64__
	return pc & ((UINT64_C(1) << 48) - 1);
#else
	return pc;
#endif
}

void unwind(struct stack *stack, const struct registers *registers)
{
	static struct native_frame frames[UNWIND_FRAMES_MOST + 1];
	static unsigned char page[STACK_PAGE_SIZE];
	struct process *process = stack->thread->process;
	bool was_interrupted = true;

	stack->frames = frames;
	stack->page = page;
	frames[0].registers = *registers;
	for (struct native_frame *frame = frames; stack->depth < UNWIND_FRAMES_MOST; frame++) {
		/* A call that never returns can be the last instruction of its function. */
		uint64_t pc =
			without_signature(frame->registers.value[REGISTER_PC]) - !was_interrupted;
		if (stack->depth == 0 || !process_mapping(process, pc))
			thread_refresh_maps(stack->thread, pc);
		if (!unwind_locate(process, pc, frame))
			break;
		stack->depth++;
		if ((stack->is_whole = is_outermost(process, frame)) ||
		    !step(stack, frame, &frame[1].registers))
			break;
		if ((stack->is_whole = frame[1].registers.value[REGISTER_PC] == 0))
			break;
		was_interrupted = frame->site && frame->site->row.is_signal_frame;
	}
	/* The thread has run on since its sample, so only a stack that ends well is believed. */
	if (!stack->is_whole && stack->size > 0 && stack->depth_of_copy &&
	    stack->depth < UNWIND_FRAMES_MOST)
		stack->depth = stack->depth_of_copy;
}
