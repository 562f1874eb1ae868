/* The functions of a loaded object, from its file's symbol tables. Nothing here uses malloc. */
#ifndef TIMEM_LIBPRELOAD_MODULES_SYMBOLS_H
#define TIMEM_LIBPRELOAD_MODULES_SYMBOLS_H

#include "base/util.h"

struct elf_symbol {
	uintptr_t start; /* as in the file */
	size_t size;
	const char *name;
};

/* Starts zeroed, which is empty. */
struct symbols {
	struct elf_symbol *slots; /* by a hash of `start` */
	size_t slot_count;
	/* The tables of names: all of the file that stays mapped, since mlockall takes it all. */
	struct file_part {
		char *start;
		size_t size;
	} names[2];
};

/* Leaves `symbols` empty if the file is missing or is not well-formed. */
void symbols_read(struct symbols *symbols, const char *path);
void symbols_free(struct symbols *symbols);
/* The function that starts at `address` or holds it; NULL if there is none. */
const struct elf_symbol *symbols_find(const struct symbols *symbols, uintptr_t address);

#endif
