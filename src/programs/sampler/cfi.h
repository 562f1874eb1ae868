/* One step of unwinding, by the call frame information that libdw reads. */
#ifndef TIMEM_SAMPLER_CFI_H
#define TIMEM_SAMPLER_CFI_H

#include "abi/sample_event.h"
#include "symbols/elf_file.h"

struct registers {
	uint64_t value[REGISTERS];
	uint64_t known; /* a bit for each */
};

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
	registers->value[number] = value;
	registers->known |= UINT64_C(1) << number;
}

static inline bool register_is_known(const struct registers *registers, uint64_t number)
{
	return number < REGISTERS && registers->known >> number & 1;
}

/* How to get from the registers at one address to those of the caller. */
struct cfi_row {
	Dwarf_Frame *frame; /* NULL if the file has no entry for the address */
	bool is_outermost, is_signal_frame;
	uint8_t return_register;
	/* The canonical frame address is the caller's stack pointer. */
	int8_t cfa_register; /* -1 if it takes an expression */
	int32_t cfa_offset;
	/* A bit for each register that is saved at an offset from that, or has another rule. */
	uint64_t saved, computed;
	int32_t offsets[REGISTERS];
};

void cfi_row_read(struct cfi_row *row, struct elf_file *file, uint64_t address);
void cfi_row_free(struct cfi_row *row);

struct stack;
/* unwind.c has this. */
bool stack_read(struct stack *stack, uint64_t address, uint64_t *word);

bool cfi_find_cfa(const struct cfi_row *row, const struct registers *registers, struct stack *stack,
		  uint64_t *cfa);
/* False if the return address cannot be found. */
bool cfi_step(const struct cfi_row *row, uint64_t cfa, const struct registers *registers,
	      struct stack *stack, struct registers *caller);

#endif
