/* libdwfl finds the best table, but searches it from end to end for each address. */
#include "config.h"

#include "symbols/elf_file.h"

#include <stdlib.h>

/* Prefers "write" to "__write" and "__GI___libc_write", and "memcmp" to its weak alias "bcmp". */
static int by_address_and_name(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	long order = (a->size == 0) - (b->size == 0);
	if (!order)
		order = (a->binding == STB_LOCAL) - (b->binding == STB_LOCAL);
	if (!order)
		order = (long)strspn(a->name, "_") - (long)strspn(b->name, "_");
	if (!order)
		order = (a->binding == STB_WEAK) - (b->binding == STB_WEAK);
	if (!order)
		order = (long)strcspn(a->name, "@") - (long)strcspn(b->name, "@");
	return order ? (order > 0) - (order < 0) : strcmp(a->name, b->name);
}

static void read_symbols(struct elf_file *file)
{
	int count = dwfl_module_getsymtab(file->module);

	file->has_read_symbols = true;
	if (count <= 0 || !(file->symbols = calloc(count, sizeof(*file->symbols))))
		return;
	for (int i = 1; i < count; i++) {
		GElf_Sym entry;
		GElf_Addr address;
		const char *name = dwfl_module_getsym_info(file->module, i, &entry, &address, NULL,
							   NULL, NULL);
		int type = name && *name ? GELF_ST_TYPE(entry.st_info) : STT_NOTYPE;
		if ((type == STT_FUNC || type == STT_GNU_IFUNC) && entry.st_shndx != SHN_UNDEF)
			file->symbols[file->symbol_count++] = (struct symbol){
				.address = address - file->bias,
				.size = entry.st_size,
				.name = name,
				.is_indirect = type == STT_GNU_IFUNC,
				.binding = GELF_ST_BIND(entry.st_info),
			};
	}
	qsort(file->symbols, file->symbol_count, sizeof(*file->symbols), by_address_and_name);
}

const struct symbol *elf_file_functions(struct elf_file *file, size_t *count)
{
	if (!file->has_read_symbols)
		read_symbols(file);
	*count = file->symbol_count;
	return file->symbols;
}

const struct symbol *elf_file_function_at(struct elf_file *file, uint64_t address)
{
	size_t low = 0, high;
	const struct symbol *symbols = elf_file_functions(file, &high);

	while (low < high) {
		size_t middle = (low + high) / 2;
		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0)
		return NULL;
	const struct symbol *found = &symbols[low - 1];
	while (found > symbols && found[-1].address == found->address)
		found--;
	return address - found->address < MAX(found->size, 1) ? found : NULL;
}

uint64_t elf_file_export(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	GElf_Sym entry;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
			continue;
		Elf_Data *data = elf_getdata(section, NULL);
		for (int i = 1; gelf_getsym(data, i, &entry); i++) {
			if (entry.st_shndx == SHN_UNDEF)
				continue;
			const char *found = elf_strptr(file->elf, header.sh_link, entry.st_name);
			if (found && same(found, name))
				return entry.st_value;
		}
	}
	return 0;
}
