/*
 * A program or library on disk, with its debug file if there is one. Addresses are the file's own,
 * as its program headers give them. Each table is read at its first use.
 */
#ifndef TIMEM_SYMBOLS_ELF_FILE_H
#define TIMEM_SYMBOLS_ELF_FILE_H

#include "base/util.h"

#include <elfutils/libdwfl.h>

struct symbol {
	uint64_t address, size;
	const char *name; /* mangled; from a full symbol table, it may end in "@VERSION" */
	bool is_indirect; /* an IFUNC: the address is that of its resolver */
	uint8_t binding;  /* STB_GLOBAL and so on */
};

struct elf_file {
	Dwfl *session;
	Dwfl_Module *module;
	Elf *elf;
	GElf_Ehdr header;
	uint64_t bias; /* what libdwfl adds to the file's addresses */

	bool has_read_symbols, has_read_units;
	struct symbol *symbols;
	size_t symbol_count;
	struct unit_range *units;
	size_t unit_count;
};

/* Takes over `fd`, even if it fails. Debug files are looked for beside `path`, and by build ID. */
struct elf_file *elf_file_open(int fd, const char *path);
void elf_file_close(struct elf_file *file);

/* The length of the build ID; 0 if there is none. */
size_t elf_file_build_id(const struct elf_file *file, const unsigned char **bytes);

/* What the file has at [address, address + size); NULL unless it has all of that. */
const unsigned char *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t size);

/* The address of the executable code at an offset in the file, which may be that of its page. */
bool elf_file_code_address(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* Where the last unwind entry at or below an address starts; or 0. A stripped file has these too.
 */
uint64_t elf_file_unwind_start(const struct elf_file *file, uint64_t address);

/* The functions, by address. Of several names for one address, the best known comes first. */
const struct symbol *elf_file_functions(struct elf_file *file, size_t *count);

/* The function that holds an address, by its best known name; or NULL. */
const struct symbol *elf_file_function_at(struct elf_file *file, uint64_t address);

/* The address of a function or variable that the file defines and exports; or 0. */
uint64_t elf_file_export(const struct elf_file *file, const char *name);

/* True if its DWARF is in a debug package. That is compressed, and glibc's takes 70 ms to unpack.
 */
bool elf_file_has_packaged_dwarf(struct elf_file *file);

/* Where the function that starts at `address` is in its source. The path is to be freed. */
bool elf_file_source_line(struct elf_file *file, uint64_t address, char **path, int *line);

#endif
