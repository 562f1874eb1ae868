/*
 * Of a blocked thread the kernel tells only the stack pointer and the program counter. Where a
 * frame pointer is needed, the return address is looked for instead. Stacks are full of stale ones,
 * so it must be where the prologue leads, or else follow a call of this very function.
 */
#include "config.h"

#include "programs/sampler/unwind.h"

#define SEARCHED_BYTES (64 * KIB)
#define PROLOGUE_SIZE 64
#define CALL_SIZE 8

/* The CALL_SIZE bytes before a return address; NULL if it is not one of a file's code. */
static const unsigned char *code_before(struct process *process, uint64_t pc,
					const struct binary **binary, uint64_t *address)
{
	const struct mapping *mapping = process_mapping(process, pc);
	struct elf_file *file = mapping && mapping->binary ? binary_file(mapping->binary) : NULL;

	if (!file || !elf_file_code_address(file, pc - mapping->start + mapping->offset, address))
		return NULL;
	*binary = mapping->binary;
	return elf_file_bytes(file, *address - CALL_SIZE, CALL_SIZE);
}

#ifdef __x86_64__

/* The distance from the return address to the function, if the call is a direct one. */
static bool is_direct_call(const unsigned char *code, int64_t *distance)
{
	int32_t operand;

	memcpy(&operand, code + CALL_SIZE - sizeof(operand), sizeof(operand));
	*distance = operand;
	return code[CALL_SIZE - 5] == 0xe8;
}

/* ff /2, with any way of addressing. */
static bool is_indirect_call(const unsigned char *code)
{
	for (size_t length = 2; length <= 7; length++)
		if (code[CALL_SIZE - length] == 0xff &&
		    (code[CALL_SIZE - length + 1] & 0x38) == 0x10)
			return true;
	return false;
}

/* The operand of the first "sub $N, %rsp", which may also be written "add $-128, %rsp"; or 0. */
static uint64_t size_of_locals(const unsigned char *code, size_t size)
{
	int32_t operand;

	for (size_t i = 0; i + 7 <= size; i++) {
		if (memcmp(code + i, "\x48\x83\xc4\x80", 4) == 0)
			return 128;
		if (memcmp(code + i, "\x48\x83\xec", 3) == 0)
			return code[i + 3];
		memcpy(&operand, code + i + 3, sizeof(operand));
		if (memcmp(code + i, "\x48\x81\xec", 3) == 0)
			return operand;
	}
	return 0;
}

#else

static uint32_t last_instruction(const unsigned char *code)
{
	uint32_t instruction;

	memcpy(&instruction, code + CALL_SIZE - sizeof(instruction), sizeof(instruction));
	return instruction;
}

/* bl */
static bool is_direct_call(const unsigned char *code, int64_t *distance)
{
	*distance = (int32_t)(last_instruction(code) << 6) / 16 - 4;
	return last_instruction(code) >> 26 == 0x25;
}

/* blr */
static bool is_indirect_call(const unsigned char *code)
{
	return (last_instruction(code) & 0xfffffc1f) == 0xd63f0000;
}

/* The operand of a "sub sp, sp, #N" after the registers are saved; or 0. */
static uint64_t size_of_locals(const unsigned char *code, size_t size)
{
	uint32_t instruction;

	for (size_t i = sizeof(instruction); i + sizeof(instruction) <= size;
	     i += sizeof(instruction)) {
		memcpy(&instruction, code + i, sizeof(instruction));
		if ((instruction & 0xff8003ff) == 0xd10003ff)
			return (instruction >> 10 & 0xfff) << (instruction & 1 << 22 ? 12 : 0);
	}
	return 0;
}

#endif

enum caller {
	NO_CALL,
	SOME_CALL,
	CALL_OF_FUNCTION
};

static enum caller caller_at(struct stack *stack, const struct native_frame *frame, uint64_t slot)
{
	const struct binary *binary;
	uint64_t pc, address;
	int64_t distance;

	const unsigned char *code =
		stack_read(stack, slot, &pc)
			? code_before(stack->thread->process, pc, &binary, &address)
			: NULL;
	if (!code)
		return NO_CALL;
	if (!is_direct_call(code, &distance))
		return is_indirect_call(code) ? SOME_CALL : NO_CALL;
	return binary == frame->binary && address + distance == frame->site->function->start
		       ? CALL_OF_FUNCTION
		       : SOME_CALL;
}

bool frame_search(struct stack *stack, const struct native_frame *frame, uint64_t *cfa)
{
	const struct cfi_row *row = &frame->site->row;
	uint64_t start = frame->site->function->start, sp = frame->registers.value[REGISTER_SP],
		 unused;
	size_t size = MIN(frame->site->address - start, PROLOGUE_SIZE);
	const unsigned char *prologue = elf_file_bytes(frame->binary->file, start, size);
	int64_t saved_size = 0, slot_offset = row->offsets[row->return_register];

	if (!prologue || !(row->saved >> row->return_register & 1))
		return false;
	for (int number = 0; number < REGISTERS; number++)
		saved_size = MAX(saved_size, -(int64_t)row->offsets[number]);
	/* Frames are aligned to 16 bytes; clang does that with a push. */
	*cfa = (sp + size_of_locals(prologue, size) + saved_size + 15) & ~UINT64_C(15);
	if (caller_at(stack, frame, *cfa + slot_offset) != NO_CALL)
		return true;
	for (*cfa = (sp + saved_size + 15) & ~UINT64_C(15);
	     *cfa - sp < SEARCHED_BYTES && stack_read(stack, *cfa + slot_offset, &unused);
	     *cfa += 16)
		if (caller_at(stack, frame, *cfa + slot_offset) == CALL_OF_FUNCTION)
			return true;
	return false;
}
