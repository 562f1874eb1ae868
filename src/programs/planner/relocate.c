#include "config.h"

#include "programs/planner/relocate.h"

#define IMMOVABLE "it starts with an instruction that cannot be moved"
#define TOO_SHORT "it is too short for a jump"
#define JUMP 0xe9
#define MODRM_OPERATION 0x38
#define MODRM_JUMP 0x20

struct writer {
	struct plan_patch *patch;
	size_t len;
	bool failed;
};

static void put(struct writer *w, const void *bytes, size_t len)
{
	w->failed |= w->len + len > sizeof(w->patch->code);
	if (w->failed)
		return;
	memcpy(w->patch->code + w->len, bytes, len);
	w->len += len;
}

#define PUT(w, ...) \
	put(w, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

/* Makes the last instruction refer to `target`, by the displacement so far before its end. */
static void aim(struct writer *w, size_t from_end, uint64_t target)
{
	int64_t distance = (int64_t)(target - (w->patch->function.address + w->len));
	int32_t displacement = (int32_t)distance;

	w->failed |= displacement != distance;
	if (w->failed)
		return;
	memcpy(w->patch->code + w->len - from_end, &displacement, sizeof(displacement));
	w->patch->relative |= UINT64_C(1) << (w->len - from_end);
}

static void put_jump(struct writer *w, uint64_t target)
{
	PUT(w, JUMP, 0, 0, 0, 0);
	aim(w, 4, target);
}

static void put_copy(struct writer *w, const struct instruction *instruction)
{
	put(w, instruction->bytes, instruction->is.length);
	if (instruction->is_rip_relative)
		aim(w, instruction->is.length - instruction->is.raw.disp.offset,
		    instruction->target);
}

/* The callee returns to the function itself, where an unwinder knows its way. */
static void put_call(struct writer *w, const struct instruction *call)
{
	const ZydisDecodedInstruction *is = &call->is;

	PUT(w, 0x50, 0x50);                   /* push %rax, twice */
	PUT(w, 0x48, 0x8d, 0x05, 0, 0, 0, 0); /* lea next(%rip), %rax */
	aim(w, 4, call->next);
	PUT(w, 0x48, 0x89, 0x44, 0x24, 0x08); /* mov %rax, 8(%rsp) */
	PUT(w, 0x58);                         /* pop %rax */
	if (call->is_branch) {
		put_jump(w, call->target);
		return;
	}
	/* The operand must not depend on the stack pointer, which has moved. */
	w->failed |= is->raw.modrm.rm == 4 && (is->raw.modrm.mod == 3 || is->raw.sib.base == 4) &&
		     !is->raw.rex.B;
	put_copy(w, call);
	if (!w->failed) {
		uint8_t *modrm = &w->patch->code[w->len - is->length + is->raw.modrm.offset];
		*modrm = (*modrm & ~MODRM_OPERATION) | MODRM_JUMP;
	}
}

static bool is_conditional_jump(const ZydisDecodedInstruction *is)
{
	return is->opcode >> 4 == (is->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x8 : 0x7);
}

/* Returns true if execution can go on to the next instruction. */
static bool put_instruction(struct writer *w, const struct instruction *instruction)
{
	const ZydisDecodedInstruction *is = &instruction->is;

	if (is->mnemonic == ZYDIS_MNEMONIC_CALL) {
		w->failed |= instruction->next < w->patch->function.address + PATCH_SIZE;
		put_call(w, instruction);
		return false;
	}
	if (!instruction->is_branch) {
		/* A thread that is cancelled while it waits is unwound from there. */
		w->failed |= is->mnemonic == ZYDIS_MNEMONIC_SYSCALL;
		put_copy(w, instruction);
	} else if (is->mnemonic == ZYDIS_MNEMONIC_JMP) {
		put_jump(w, instruction->target);
	} else {
		w->failed |= !is_conditional_jump(is);
		PUT(w, 0x0f, 0x80 | (is->opcode & 0xf), 0, 0, 0, 0);
		aim(w, 4, instruction->target);
	}
	return is->mnemonic != ZYDIS_MNEMONIC_JMP && is->mnemonic != ZYDIS_MNEMONIC_RET &&
	       is->mnemonic != ZYDIS_MNEMONIC_UD2;
}

const char *relocate(const struct code *code, struct plan_patch *patch)
{
	uint64_t start = patch->function.address, at = start;
	struct writer w = { .patch = patch };
	struct instruction instruction;
	bool goes_on = true;

	for (; at < start + PATCH_SIZE; at = instruction.next) {
		if (!code_decode(code, at, &instruction))
			return goes_on ? IMMOVABLE : TOO_SHORT;
		if (goes_on)
			goes_on = put_instruction(&w, &instruction);
		else if (instruction.is.mnemonic != ZYDIS_MNEMONIC_NOP &&
			 instruction.is.mnemonic != ZYDIS_MNEMONIC_INT3)
			return w.failed ? IMMOVABLE : TOO_SHORT;
		memcpy(patch->displaced + (at - start), instruction.bytes, instruction.is.length);
	}
	if (goes_on)
		put_jump(&w, at);
	for (uint64_t inside = start + 1; inside < start + PATCH_SIZE; inside++)
		if (code_is_target(code, inside))
			return goes_on ? "other code jumps into its first bytes" : TOO_SHORT;
	patch->function.size = at - start;
	return w.failed ? IMMOVABLE : NULL;
}
