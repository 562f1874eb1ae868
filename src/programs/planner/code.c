#include "config.h"

#include "programs/planner/code.h"

#include "abi/function_plan.h"
#include "base/buf.h"

#include <dwarf.h>
#include <stdlib.h>

/* How far a short branch reaches, and a little more. */
#define SHORT_REACH 160
#define MOST_ENTRIES_OUTSIDE 32
#define DEEPEST_TAIL_CALLS 32
/* As instructions number the registers, and as the unwind table does. */
#define RSP 4
#define RBP 5
#define NO_BASE (-1)
#define DWARF_RBP 6
#define DWARF_RSP 7
#define DWARF_RETURN 16

static int32_t read_int32(const uint8_t *bytes)
{
	int32_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static void mark_target(struct code *code, uint64_t address)
{
	if (address >= code->low && address < code->high)
		code->targets[(address - code->low) / 8] |= 1U << (address - code->low) % 8;
}

bool code_is_target(const struct code *code, uint64_t address)
{
	return address >= code->low && address < code->high &&
	       code->targets[(address - code->low) / 8] >> (address - code->low) % 8 & 1;
}

static bool is_code(const GElf_Phdr *segment)
{
	return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

/* The unwind table's index has the start of each function, named or not. */
static void mark_unwind_entries(struct code *code, const GElf_Phdr *index)
{
	static const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const uint8_t *bytes = elf_file_bytes(code->file, index->p_vaddr, index->p_filesz);

	if (!bytes || index->p_filesz < 12 || memcmp(bytes, usual, sizeof(usual)) != 0)
		return;
	for (size_t at = 12; at + 8 <= index->p_filesz; at += 8)
		mark_target(code, index->p_vaddr + read_int32(bytes + at));
}

static void cut_into_parts(struct code *code, const GElf_Phdr *segment)
{
	uint64_t start = segment->p_vaddr, end = start + segment->p_filesz;

	for (uint64_t at = start + 1; at <= end; at++) {
		if (at < end && !code_is_target(code, at))
			continue;
		code->failed |= !APPEND(code->parts, code->part_count,
					(struct code_part){ .start = start, .end = at });
		start = at;
	}
}

bool name_needs_return_address(const char *symbol)
{
	static const char *const names[] = {
		"dlopen",
		"dlmopen",
		"dlsym",
		"dlvsym",
		"dl_iterate_phdr",
		"setjmp",
		"sigsetjmp",
		"vfork",
		"getcontext",
		"swapcontext",
		"Unwind_Backtrace",
		"backtrace",
		/* These never return, and nothing would end their regions. */
		"longjmp",
		"siglongjmp",
		"longjmp_chk",
		"setcontext",
	};

	symbol += strspn(symbol, "_");
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *rest = after_prefix(symbol, names[i]);
		if (rest && (*rest == '\0' || *rest == '@'))
			return true;
	}
	return false;
}

static void find_caller_slots(struct code *code)
{
	Elf *elf = code->file->elf;
	GElf_Shdr header, symbols_header;
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !gelf_getshdr(elf_getscn(elf, header.sh_link), &symbols_header))
			continue;
		Elf_Data *data = elf_getdata(section, NULL),
			 *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
		for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
			int index = (int)GELF_R_SYM(relocation.r_info);
			const char *name =
				index && gelf_getsym(symbols, index, &symbol)
					? elf_strptr(elf, symbols_header.sh_link, symbol.st_name)
					: NULL;
			if (name && name_needs_return_address(name))
				code->failed |= !APPEND(code->caller_slots, code->caller_slot_count,
							relocation.r_offset);
		}
	}
}

bool code_open(struct code *code, struct elf_file *file)
{
	GElf_Phdr segment;
	size_t count;
	const struct symbol *symbols = elf_file_functions(file, &count);

	*code = (struct code){ .file = file,
			       .frames = dwarf_getcfi_elf(file->elf),
			       .low = UINT64_MAX };
	ZydisDecoderInit(&code->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderEnableMode(&code->decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (is_code(&segment) && elf_file_bytes(file, segment.p_vaddr, segment.p_filesz)) {
			code->low = MIN(code->low, segment.p_vaddr);
			code->high = MAX(code->high, segment.p_vaddr + segment.p_filesz);
		}
	}
	if (!(code->targets = calloc(excess(code->high, code->low) / 8 + 1, 1)))
		return false;
	for (size_t i = 0; i < count; i++)
		mark_target(code, symbols[i].address);
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME)
			mark_unwind_entries(code, &segment);
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (is_code(&segment) && elf_file_bytes(file, segment.p_vaddr, segment.p_filesz))
			cut_into_parts(code, &segment);
	find_caller_slots(code);
	return !code->failed;
}

void code_close(struct code *code)
{
	dwarf_cfi_end(code->frames);
	free(code->parts);
	free(code->targets);
	free(code->exits);
	free(code->caller_slots);
}

static bool decode(const struct code *code, uint64_t address, const uint8_t *bytes, size_t size,
		   struct instruction *instruction)
{
	const ZydisDecodedInstruction *is = &instruction->is;

	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&code->decoder, NULL, bytes, size,
							&instruction->is)))
		return false;
	instruction->address = address;
	instruction->next = address + is->length;
	instruction->bytes = bytes;
	instruction->is_branch = is->raw.imm[0].is_relative;
	instruction->is_rip_relative = is->attributes & ZYDIS_ATTRIB_HAS_MODRM &&
				       is->raw.modrm.mod == 0 && is->raw.modrm.rm == RBP;
	instruction->target = instruction->next + (instruction->is_branch ? is->raw.imm[0].value.s
									  : is->raw.disp.value);
	return true;
}

bool code_decode(const struct code *code, uint64_t address, struct instruction *instruction)
{
	for (size_t size = ZYDIS_MAX_INSTRUCTION_LENGTH; size > 0; size--) {
		const uint8_t *bytes = elf_file_bytes(code->file, address, size);
		if (bytes)
			return decode(code, address, bytes, size, instruction);
	}
	return false;
}

uint64_t code_skip_endbr(const struct code *code, uint64_t address)
{
	static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
	const uint8_t *bytes = elf_file_bytes(code->file, address, sizeof(endbr64));

	return bytes && memcmp(bytes, endbr64, sizeof(endbr64)) == 0 ? address + sizeof(endbr64)
								     : address;
}

/* Where the unwind table has the return address at some instruction. */
struct return_place {
	bool is_known, has_caller;
	int base; /* RSP, RBP or NO_BASE */
	int64_t offset;
};

static struct return_place find_return_place(const struct code *code, uint64_t address)
{
	struct return_place place = { .base = NO_BASE };
	Dwarf_Op room[3], *operations;
	Dwarf_Frame *frame;
	size_t count;

	if (!code->frames || dwarf_cfi_addrframe(code->frames, address, &frame) != 0)
		return place;
	place.is_known = true;
	place.has_caller =
		dwarf_frame_register(frame, DWARF_RETURN, room, &operations, &count) == 0 &&
		count > 0;
	if (dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1 &&
	    operations->atom == DW_OP_bregx) {
		place.base = operations->number == DWARF_RSP   ? RSP
			     : operations->number == DWARF_RBP ? RBP
							       : NO_BASE;
		place.offset = (int64_t)operations->number2 - 8;
	}
	free(frame);
	return place;
}

bool code_may_be_called(const struct code *code, uint64_t address)
{
	struct return_place place = find_return_place(code, address);

	return !place.is_known || (place.has_caller && place.base == RSP && place.offset == 0);
}

/* What a part's instructions so far have done, in the order of their addresses. */
struct progress {
	int64_t locals;    /* the size of the first subtraction from rsp */
	int64_t depth;     /* that, and all pushes */
	bool has_returned; /* so what follows may be a path that makes no frame */
	bool has_frame_pointer, has_indirect_jump;
	uint64_t *tables; /* addresses of data, any of which may be a jump table */
	size_t table_count;
};

/* The register of a memory operand that has no index; or NO_BASE. */
static int base_of(const ZydisDecodedInstruction *is)
{
	if (!(is->attributes & ZYDIS_ATTRIB_HAS_MODRM) || is->raw.modrm.mod == 3 || is->raw.rex.B)
		return NO_BASE;
	if (is->raw.modrm.rm != RSP)
		return is->raw.modrm.mod == 0 && is->raw.modrm.rm == RBP ? NO_BASE
									 : is->raw.modrm.rm;
	return is->raw.sib.index == RSP && !is->raw.rex.X && is->raw.sib.base == RSP ? RSP
										     : NO_BASE;
}

/* The unwind table decides, but is slow to ask. So the obvious is ruled out first. */
static bool reads_return_address(const struct code *code, const struct instruction *instruction,
				 const struct progress *progress)
{
	const ZydisDecodedInstruction *is = &instruction->is;
	bool is_pop = is->mnemonic == ZYDIS_MNEMONIC_POP;
	int base = is_pop ? RSP : base_of(is);
	int64_t offset = is_pop ? 0 : is->raw.disp.value;

	if (is->operand_width != 64 || is->mnemonic == ZYDIS_MNEMONIC_LEA ||
	    is->mnemonic == ZYDIS_MNEMONIC_NOP || (is_pop && progress->depth > 0) ||
	    !(base == RSP ? offset >= progress->locals || (offset == 0 && progress->has_returned)
			  : base == RBP && offset == 8 && progress->has_frame_pointer))
		return false;
	struct return_place place = find_return_place(code, instruction->address);
	if (!place.is_known)
		return base == RBP || offset == progress->depth;
	/* A function that realigns its stack keeps a copy of the address above its frame pointer.
	 */
	return place.base == NO_BASE ? base == RBP : place.base == base && place.offset == offset;
}

static void follow_stack(const struct instruction *instruction, struct progress *progress)
{
	static const uint8_t set_frame_pointer[] = { 0x48, 0x89, 0xe5 };
	const ZydisDecodedInstruction *is = &instruction->is;

	progress->has_returned |= is->mnemonic == ZYDIS_MNEMONIC_RET;
	if (is->mnemonic == ZYDIS_MNEMONIC_PUSH) {
		progress->depth += 8;
	} else if (is->mnemonic == ZYDIS_MNEMONIC_SUB && is->raw.imm[0].size > 0 &&
		   is->raw.modrm.mod == 3 && is->raw.modrm.rm == RSP && !is->raw.rex.B &&
		   progress->locals == 0) {
		progress->locals = is->raw.imm[0].value.s;
		progress->depth += progress->locals;
	} else if (is->length == sizeof(set_frame_pointer)) {
		progress->has_frame_pointer |=
			!memcmp(instruction->bytes, set_frame_pointer, is->length);
	}
}

static void add_exit(struct code *code, struct code_part *part, uint64_t target)
{
	bool is_added = APPEND(code->exits, code->exit_count, target) != NULL;

	part->has_call = true;
	part->exit_count += is_added;
	code->failed |= !is_added;
}

static void add_jump(struct code *code, struct code_part *part, uint64_t from, uint64_t target)
{
	mark_target(code, target);
	if (target < part->start || target >= part->end)
		add_exit(code, part, target);
	else if (target <= from)
		part->has_loop = true;
	if (target >= part->start && target <= from && target <= code_skip_endbr(code, part->start))
		part->jumps_to_own_start = true;
}

static void follow_branches(struct code *code, struct code_part *part,
			    const struct instruction *instruction, struct progress *progress)
{
	const ZydisDecodedInstruction *is = &instruction->is;
	uint64_t table = 0;

	if (is->mnemonic == ZYDIS_MNEMONIC_CALL || is->mnemonic == ZYDIS_MNEMONIC_SYSCALL) {
		part->has_call = true;
		if (instruction->is_branch)
			mark_target(code, instruction->target);
	} else if (instruction->is_branch) {
		add_jump(code, part, instruction->address, instruction->target);
	} else if (is->mnemonic == ZYDIS_MNEMONIC_JMP && instruction->is_rip_relative) {
		add_exit(code, part, instruction->target);
	} else if (is->mnemonic == ZYDIS_MNEMONIC_LEA && instruction->is_rip_relative) {
		/* It may be a label's address. */
		mark_target(code, table = instruction->target);
	} else {
		progress->has_indirect_jump |= is->mnemonic == ZYDIS_MNEMONIC_JMP;
		if (is->attributes & ZYDIS_ATTRIB_HAS_SIB && is->raw.modrm.mod == 0 &&
		    is->raw.sib.base == RBP)
			table = is->raw.disp.value;
	}
	if (table)
		code->failed |= !APPEND(progress->tables, progress->table_count, table);
}

/*
 * A table holds addresses, or offsets from itself. Its length is unknown, so it is taken to go on
 * until it leads outside the code, or to many different places outside the part.
 */
static void follow_table(struct code *code, struct code_part *part, uint64_t table, size_t size)
{
	uint64_t previous = 0;
	const uint8_t *entry;

	for (size_t i = 0, outside = 0;
	     outside < MOST_ENTRIES_OUTSIDE &&
	     (entry = elf_file_bytes(code->file, table + i * size, size));
	     i++) {
		uint64_t target = table + read_int32(entry);
		if (size == sizeof(target))
			memcpy(&target, entry, size);
		if (target < code->low || target >= code->high)
			break;
		bool is_inside = target >= part->start && target < part->end;
		if (is_inside)
			add_jump(code, part, part->end, target);
		outside = is_inside ? 0 : outside + (target != previous);
		previous = target;
	}
}

static void decode_part(struct code *code, struct code_part *part)
{
	const uint8_t *bytes = elf_file_bytes(code->file, part->start, part->end - part->start);
	struct progress progress = { 0 };
	struct instruction instruction;

	part->is_decoded = true;
	part->first_exit = code->exit_count;
	for (uint64_t at = part->start; bytes && at < part->end;) {
		if (!decode(code, at, bytes + (at - part->start), part->end - at, &instruction)) {
			at++;
			continue;
		}
		at = instruction.next;
		part->reads_return_address |= reads_return_address(code, &instruction, &progress);
		follow_stack(&instruction, &progress);
		follow_branches(code, part, &instruction, &progress);
	}
	part->has_call |= progress.has_indirect_jump;
	for (size_t i = 0; progress.has_indirect_jump && i < progress.table_count; i++) {
		follow_table(code, part, progress.tables[i], sizeof(int32_t));
		follow_table(code, part, progress.tables[i], sizeof(uint64_t));
	}
	free(progress.tables);
}

static int compare_with_part(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct code_part *part = element;

	return (address >= part->end) - (address < part->start);
}

struct code_part *code_part_at(struct code *code, uint64_t address)
{
	struct code_part *part = code->parts ? bsearch(&address, code->parts, code->part_count,
						       sizeof(*part), compare_with_part)
					     : NULL;

	if (part && !part->is_decoded)
		decode_part(code, part);
	return part;
}

static int compare_with_patch(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key, patch = *(const uint64_t *)element;

	return (address >= patch + PATCH_SIZE) - (address <= patch);
}

/* Far quicker than decoding: wherever the bytes could be a long branch, see where it would go. */
static bool may_branch_into(const struct code *code, const struct code_part *part,
			    const uint64_t *patches, size_t count)
{
	size_t size = part->end - part->start;
	const uint8_t *bytes = elf_file_bytes(code->file, part->start, size);

	for (size_t at = 0; bytes && at + 5 <= size; at++) {
		if ((bytes[at] & 0xfe) != 0xe8 &&
		    !(at > 0 && bytes[at - 1] == 0x0f && (bytes[at] & 0xf0) == 0x80))
			continue;
		uint64_t target = part->start + at + 5 + read_int32(bytes + at + 1);
		if (bsearch(&target, patches, count, sizeof(*patches), compare_with_patch))
			return true;
	}
	return false;
}

void code_find_branches_into(struct code *code, const uint64_t *patches, size_t count)
{
	size_t next = 0;

	for (size_t i = 0; i < code->part_count; i++) {
		struct code_part *part = &code->parts[i];
		while (next < count && patches[next] + SHORT_REACH < part->start)
			next++;
		if (!part->is_decoded &&
		    ((next < count && patches[next] < part->end + SHORT_REACH) ||
		     may_branch_into(code, part, patches, count)))
			decode_part(code, part);
	}
}

static bool is_caller_slot(const struct code *code, uint64_t address)
{
	for (size_t i = 0; i < code->caller_slot_count; i++)
		if (code->caller_slots[i] == address)
			return true;
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_TAIL_CALLS */
static bool follow_exits(struct code *code, struct code_part *part, int depth)
{
	bool needs = part->reads_return_address;
	struct instruction first;

	if (part->last_search == code->search_count || depth == DEEPEST_TAIL_CALLS)
		return needs;
	part->last_search = code->search_count;
	for (size_t i = 0; !needs && i < part->exit_count; i++) {
		uint64_t target = code->exits[part->first_exit + i];
		struct code_part *next = code_part_at(code, target);
		if (!next)
			needs = is_caller_slot(code, target);
		/* An entry of the PLT is no part of its own. */
		else if (code_decode(code, code_skip_endbr(code, target), &first) &&
			 first.is.mnemonic == ZYDIS_MNEMONIC_JMP && first.is_rip_relative)
			needs = is_caller_slot(code, first.target);
		else
			needs = follow_exits(code, next, depth + 1);
	}
	return needs;
}

bool code_needs_return_address(struct code *code, struct code_part *part)
{
	code->search_count++;
	return follow_exits(code, part, 0);
}
