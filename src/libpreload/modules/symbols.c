#include "config.h"

#include "libpreload/modules/symbols.h"

#include "libpreload/modules/pages.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Through syscall, since open and close are cancellation points. */
static void map_file(struct symbols *symbols, const char *path)
{
	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd < 0)
		return;
	void *file = fstat(fd, &status) == 0
			     ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
			     : MAP_FAILED;
	syscall(SYS_close, fd);
	if (file != MAP_FAILED) {
		symbols->file = file;
		symbols->file_size = status.st_size;
	}
}

/* NULL unless the whole range is in the file. The loader does not validate section headers. */
static const void *file_range(const struct symbols *symbols, uint64_t offset, uint64_t size)
{
	if (!symbols->file || offset > symbols->file_size || size > symbols->file_size - offset)
		return NULL;
	return (const char *)symbols->file + offset;
}

/* The same for a table, which must be aligned as well. */
static const void *table_at(const struct symbols *symbols, uint64_t offset, uint64_t size)
{
	return offset % _Alignof(ElfW(Shdr)) == 0 ? file_range(symbols, offset, size) : NULL;
}

/* Where `start` is, or would go. */
static struct elf_symbol *slot_for(const struct symbols *symbols, uintptr_t start)
{
	size_t index = (start * UINT64_C(0x9e3779b97f4a7c15) >> 32) % symbols->slot_count;

	while (symbols->slots[index].name && symbols->slots[index].start != start)
		index = (index + 1) % symbols->slot_count;
	return &symbols->slots[index];
}

/* 0 for any section but a symbol table. */
static size_t entries_in(const struct symbols *symbols, const ElfW(Shdr) * section)
{
	bool is_table = section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM;

	return is_table && table_at(symbols, section->sh_offset, section->sh_size)
		       ? section->sh_size / sizeof(ElfW(Sym))
		       : 0;
}

static void add_table(struct symbols *symbols, const ElfW(Shdr) * table, const ElfW(Shdr) * strings)
{
	const ElfW(Sym) *entries = table_at(symbols, table->sh_offset, table->sh_size);
	const char *names = file_range(symbols, strings->sh_offset, strings->sh_size);

	if (!entries || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0')
		return;
	for (size_t i = 0, count = entries_in(symbols, table); i < count; i++) {
		const ElfW(Sym) *entry = &entries[i];
		/* An undefined symbol with a value is kept: it is a non-PIE program's PLT entry. */
		if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || entry->st_value == 0 ||
		    entry->st_name >= strings->sh_size)
			continue;
		struct elf_symbol *slot = slot_for(symbols, entry->st_value);
		if (!slot->name)
			*slot = (struct elf_symbol){ entry->st_value, entry->st_size,
						     names + entry->st_name };
	}
}

void symbols_read(struct symbols *symbols, const char *path)
{
	size_t most = 0;

	map_file(symbols, path);
	const ElfW(Ehdr) *header = file_range(symbols, 0, sizeof(*header));
	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_shentsize != sizeof(ElfW(Shdr)))
		return;
	const ElfW(Shdr) *sections =
		table_at(symbols, header->e_shoff, header->e_shnum * sizeof(*sections));
	if (!sections)
		return;
	for (size_t i = 0; i < header->e_shnum; i++)
		most += entries_in(symbols, &sections[i]);
	size_t slot_count = most + most / 2 + 1;
	symbols->slots = pages_new(slot_count * sizeof(*symbols->slots));
	if (!symbols->slots)
		return;
	symbols->slot_count = slot_count;
	for (size_t i = 0; i < header->e_shnum; i++)
		if (entries_in(symbols, &sections[i]) > 0 && sections[i].sh_link < header->e_shnum)
			add_table(symbols, &sections[i], &sections[sections[i].sh_link]);
}

void symbols_free(struct symbols *symbols)
{
	if (symbols->slots)
		munmap(symbols->slots, symbols->slot_count * sizeof(*symbols->slots));
	if (symbols->file)
		munmap(symbols->file, symbols->file_size);
	*symbols = (struct symbols){ 0 };
}

const struct elf_symbol *symbols_find(const struct symbols *symbols, uintptr_t address)
{
	if (symbols->slot_count == 0)
		return NULL;
	const struct elf_symbol *exact = slot_for(symbols, address);
	if (exact->name)
		return exact;
	for (size_t i = 0; i < symbols->slot_count; i++)
		if (address - symbols->slots[i].start < symbols->slots[i].size)
			return &symbols->slots[i];
	return NULL;
}
