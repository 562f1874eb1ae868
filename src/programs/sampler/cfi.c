#include "config.h"

#include "programs/sampler/cfi.h"

#include <dwarf.h>
#include <stdlib.h>

#define EXPRESSION_DEPTH_MOST 16

static Dwarf_Frame *find_frame(struct elf_file *file, uint64_t address)
{
	Dwarf_Frame *frame = NULL;
	Dwarf_Addr bias;
	Dwarf_CFI *table = dwfl_module_eh_cfi(file->module, &bias);

	address += file->bias;
	if (table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0)
		return frame;
	table = elf_file_has_packaged_dwarf(file) ? NULL
						  : dwfl_module_dwarf_cfi(file->module, &bias);
	return table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0 ? frame : NULL;
}

static void read_rule(struct cfi_row *row, int number)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(row->frame, number, room, &ops, &count) != 0)
		return;
	/* Other undefined registers keep their values: libdw has rbx so, unless it is saved. */
	if (count == 0) {
		row->is_outermost |= number == row->return_register && ops;
	} else if (ops[0].atom == DW_OP_call_frame_cfa &&
		   (count == 1 || (count == 2 && ops[1].atom == DW_OP_plus_uconst))) {
		row->saved |= UINT64_C(1) << number;
		row->offsets[number] = count == 2 ? (int32_t)ops[1].number : 0;
	} else if (number != REGISTER_SP) {
		row->computed |= UINT64_C(1) << number;
	}
}

void cfi_row_read(struct cfi_row *row, struct elf_file *file, uint64_t address)
{
	Dwarf_Op *ops;
	size_t count;

	*row = (struct cfi_row){ .frame = find_frame(file, address), .cfa_register = -1 };
	int column =
		row->frame ? dwarf_frame_info(row->frame, NULL, NULL, &row->is_signal_frame) : -1;
	if (column < 0 || column >= REGISTERS || dwarf_frame_cfa(row->frame, &ops, &count) != 0) {
		cfi_row_free(row);
		return;
	}
	row->return_register = column;
	if (count == 1 && ops->atom == DW_OP_bregx && ops->number < REGISTERS) {
		row->cfa_register = (int8_t)ops->number;
		row->cfa_offset = (int32_t)ops->number2;
	}
	for (int number = 0; number < REGISTERS; number++)
		read_rule(row, number);
}

void cfi_row_free(struct cfi_row *row)
{
	free(row->frame);
	row->frame = NULL;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right % 64;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* What an operation that takes no operand pushes. */
static bool operand(const Dwarf_Op *op, const struct registers *registers, uint64_t cfa,
		    uint64_t *value)
{
	uint64_t number = op->number, offset = op->atom == DW_OP_bregx ? op->number2 : 0;

	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
		number = op->atom - DW_OP_breg0;
		offset = op->number;
	} else if (op->atom != DW_OP_bregx && op->atom != DW_OP_regx) {
		bool is_literal = op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31;
		*value = is_literal                         ? op->atom - (uint64_t)DW_OP_lit0
			 : op->atom == DW_OP_call_frame_cfa ? cfa
							    : op->number;
		return is_literal || op->atom == DW_OP_call_frame_cfa ||
		       (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts);
	}
	*value = register_is_known(registers, number) ? registers->value[number] + offset : 0;
	return register_is_known(registers, number);
}

/* As much of DWARF's expressions as PLT stubs, signal frames, realigned stacks and the stubs of
 * --functions use. */
static bool evaluate(const Dwarf_Op *ops, size_t count, const struct registers *registers,
		     struct stack *stack, uint64_t cfa, uint64_t *result)
{
	uint64_t values[EXPRESSION_DEPTH_MOST];
	size_t depth = 0;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		uint64_t *top = values + excess(depth, 1);
		if (depth < COUNT_OF(values) && operand(op, registers, cfa, &values[depth]))
			depth++;
		else if (depth >= 1 && depth < COUNT_OF(values) && op->atom == DW_OP_dup)
			values[depth++] = *top;
		else if (depth >= 1 && op->atom == DW_OP_deref_size && op->number == 4 &&
			 stack_read(stack, *top, top))
			*top &= UINT32_MAX;
		else if (depth >= 1 && op->atom == DW_OP_plus_uconst)
			*top += op->number;
		else if (depth >= 1 && (op->atom == DW_OP_drop ||
					(depth >= 2 && combine(op->atom, top - 1, *top))))
			depth--;
		else if (op->atom != DW_OP_stack_value &&
			 (depth == 0 || op->atom != DW_OP_deref || !stack_read(stack, *top, top)))
			return false;
	}
	if (depth > 0)
		*result = values[depth - 1];
	return depth > 0;
}

bool cfi_find_cfa(const struct cfi_row *row, const struct registers *registers, struct stack *stack,
		  uint64_t *cfa)
{
	Dwarf_Op *ops;
	size_t count;

	if (row->cfa_register < 0)
		return dwarf_frame_cfa(row->frame, &ops, &count) == 0 &&
		       evaluate(ops, count, registers, stack, 0, cfa);
	*cfa = registers->value[row->cfa_register] + row->cfa_offset;
	return register_is_known(registers, row->cfa_register);
}

static bool compute(const struct cfi_row *row, int number, uint64_t cfa,
		    const struct registers *registers, struct stack *stack, uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(row->frame, number, room, &ops, &count) != 0 ||
	    !evaluate(ops, count, registers, stack, cfa, value))
		return false;
	return ops[count - 1].atom == DW_OP_stack_value || ops[count - 1].atom == DW_OP_regx ||
	       stack_read(stack, *value, value);
}

bool cfi_step(const struct cfi_row *row, uint64_t cfa, const struct registers *registers,
	      struct stack *stack, struct registers *caller)
{
	*caller = *registers;
	caller->known &= ~(UINT64_C(1) << REGISTER_PC);
	for (uint64_t left = row->saved | row->computed; left; left &= left - 1) {
		int number = __builtin_ctzll(left);
		uint64_t address = cfa + row->offsets[number], value;
		/* In an epilogue the rule outlasts the pop, and the copy starts above the slot. */
		if (row->saved >> number & 1 && address < registers->value[REGISTER_SP] &&
		    number != row->return_register)
			continue;
		if (row->saved >> number & 1 ? stack_read(stack, address, &value)
					     : compute(row, number, cfa, registers, stack, &value))
			register_set(caller, number, value);
		else
			caller->known &= ~(UINT64_C(1) << number);
	}
	if (!register_is_known(caller, row->return_register))
		return false;
	register_set(caller, REGISTER_SP, cfa);
	register_set(caller, REGISTER_PC, caller->value[row->return_register]);
	return true;
}
