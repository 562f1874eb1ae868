/*
 * A file's x86-64 code, cut into parts at each symbol and each entry of the unwind table. A part is
 * decoded only when something must be known of it.
 */
#ifndef TIMEM_PROGRAMS_PLANNER_CODE_H
#define TIMEM_PROGRAMS_PLANNER_CODE_H

#include "symbols/elf_file.h"

#include <Zydis/Zydis.h>

struct code_part {
	uint64_t start, end;
	bool is_decoded;
	bool has_loop, has_call; /* a tail call counts */
	bool jumps_to_own_start;
	bool reads_return_address;
	size_t last_search;            /* that has followed its exits */
	size_t first_exit, exit_count; /* in the code's `exits` */
};

struct code {
	struct elf_file *file;
	Dwarf_CFI *frames; /* or NULL */
	ZydisDecoder decoder;
	struct code_part *parts;
	size_t part_count;
	uint64_t low, high;
	uint8_t *targets; /* a bit for each address from `low`: execution may arrive there by a jump
			   */
	uint64_t *exits;  /* where parts jump to outside themselves, or the words that they jump
			     through */
	size_t exit_count;
	uint64_t *caller_slots; /* the words of the GOT for functions such as dlopen */
	size_t caller_slot_count;
	size_t search_count;
	bool failed; /* memory ran out, so something may have been missed */
};

struct instruction {
	uint64_t address, next;
	const uint8_t *bytes;
	ZydisDecodedInstruction is;
	bool is_branch;       /* to `target`: a direct jump or call */
	bool is_rip_relative; /* its operand is at `target` */
	uint64_t target;
};

/* Starts zeroed. False if memory runs out. */
bool code_open(struct code *code, struct elf_file *file);
void code_close(struct code *code);

bool code_decode(const struct code *code, uint64_t address, struct instruction *instruction);
/* The address after an endbr64 at `address`, if there is one. */
uint64_t code_skip_endbr(const struct code *code, uint64_t address);

/* The part that holds an address, decoded; NULL if that is not code. */
struct code_part *code_part_at(struct code *code, uint64_t address);

/* Decodes every part that may branch into a patch at one of these addresses, which are in order. */
void code_find_branches_into(struct code *code, const uint64_t *patches, size_t count);
bool code_is_target(const struct code *code, uint64_t address);

/* False if the unwind table says that no return address is on top of the stack there. */
bool code_may_be_called(const struct code *code, uint64_t address);

/* True if the part, or something that it tail-calls, must find its true return address. */
bool code_needs_return_address(struct code *code, struct code_part *part);
/* The same for libc's functions, by name. */
bool name_needs_return_address(const char *symbol);

#endif
