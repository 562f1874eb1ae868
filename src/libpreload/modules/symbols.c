#include "config.h"

#include "libpreload/modules/symbols.h"

#include "libpreload/modules/pages.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct elf_file {
	int fd;
	struct file_part whole;
};

static struct file_part map_part(int fd, off_t offset, size_t size)
{
	char *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, offset);

	return start == MAP_FAILED ? (struct file_part){ 0 } : (struct file_part){ start, size };
}

static void unmap_part(const struct file_part *part)
{
	if (part->start)
		munmap(part->start, part->size);
}

/* NULL unless the whole range is in the file. The loader does not validate section headers. */
static const void *file_range(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	const struct file_part *whole = &file->whole;

	if (!whole->start || offset > whole->size || size > whole->size - offset)
		return NULL;
	return whole->start + offset;
}

/* The same for a table, which must be aligned as well. */
static const void *table_at(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	return offset % _Alignof(ElfW(Shdr)) == 0 ? file_range(file, offset, size) : NULL;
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
static size_t entries_in(const struct elf_file *file, const ElfW(Shdr) * section)
{
	bool is_table = section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM;

	return is_table && table_at(file, section->sh_offset, section->sh_size)
		       ? section->sh_size / sizeof(ElfW(Sym))
		       : 0;
}

static void add_table(struct symbols *symbols, const struct elf_file *file,
		      const ElfW(Shdr) * table, const ElfW(Shdr) * strings)
{
	const ElfW(Sym) *entries = table_at(file, table->sh_offset, table->sh_size);
	const char *names = file_range(file, strings->sh_offset, strings->sh_size);
	struct file_part *kept = &symbols->names[table->sh_type == SHT_SYMTAB];
	size_t before = strings->sh_offset % getpagesize();

	if (!names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0' || kept->start)
		return;
	*kept = map_part(file->fd, (off_t)(strings->sh_offset - before), before + strings->sh_size);
	if (!kept->start)
		return;
	names = kept->start + before;
	for (size_t i = 0, count = entries_in(file, table); i < count; i++) {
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

static void add_tables(struct symbols *symbols, const struct elf_file *file)
{
	const ElfW(Ehdr) *header = file_range(file, 0, sizeof(*header));
	size_t most = 0;

	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_shentsize != sizeof(ElfW(Shdr)))
		return;
	const ElfW(Shdr) *sections =
		table_at(file, header->e_shoff, header->e_shnum * sizeof(*sections));
	if (!sections)
		return;
	for (size_t i = 0; i < header->e_shnum; i++)
		most += entries_in(file, &sections[i]);
	size_t slot_count = most + most / 2 + 1;
	symbols->slots = pages_new(slot_count * sizeof(*symbols->slots));
	if (!symbols->slots)
		return;
	symbols->slot_count = slot_count;
	for (size_t i = 0; i < header->e_shnum; i++)
		if (entries_in(file, &sections[i]) > 0 && sections[i].sh_link < header->e_shnum)
			add_table(symbols, file, &sections[i], &sections[sections[i].sh_link]);
}

/* Through syscall, since open and close are cancellation points. */
void symbols_read(struct symbols *symbols, const char *path)
{
	struct elf_file file = { .fd = (int)syscall(SYS_openat, AT_FDCWD, path,
						    O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	struct stat status;

	if (file.fd < 0)
		return;
	if (fstat(file.fd, &status) == 0)
		file.whole = map_part(file.fd, 0, status.st_size);
	add_tables(symbols, &file);
	unmap_part(&file.whole);
	syscall(SYS_close, file.fd);
}

void symbols_free(struct symbols *symbols)
{
	if (symbols->slots)
		munmap(symbols->slots, symbols->slot_count * sizeof(*symbols->slots));
	for (size_t i = 0; i < COUNT_OF(symbols->names); i++)
		unmap_part(&symbols->names[i]);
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
