/* libdw finds a compilation unit by .debug_aranges, which clang and rustc may leave out. */
#include "config.h"

#include "symbols/elf_file.h"

#include "base/buf.h"

#include <dwarf.h>
#include <stdlib.h>

/* In the addresses of the debug file, like all below. */
struct unit_range {
	uint64_t start, end;
	Dwarf_Off entry;
};

static int by_range(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static int holds_address(const void *key, const void *element)
{
	const struct unit_range *range = element;
	uint64_t address = *(const uint64_t *)key;

	return (address >= range->end) - (address < range->start);
}

static void read_units(struct elf_file *file, Dwarf *dwarf)
{
	size_t header_size;
	Dwarf_Die unit;

	file->has_read_units = true;
	for (Dwarf_Off at = 0, next;
	     dwarf_nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0 &&
	     dwarf_offdie(dwarf, at + header_size, &unit);
	     at = next) {
		Dwarf_Addr base, start, end;
		/* Code that the linker has dropped is left at address 0 or 1. */
		for (ptrdiff_t i = 0; (i = dwarf_ranges(&unit, i, &base, &start, &end)) > 0;)
			if (start > 1 && end > start)
				APPEND(file->units, file->unit_count,
				       (struct unit_range){ start, end, at + header_size });
	}
	if (file->units)
		qsort(file->units, file->unit_count, sizeof(*file->units), by_range);
}

/* The later rows of one address are those of what is inlined there. */
static Dwarf_Line *first_row_at(Dwarf_Die *unit, uint64_t address)
{
	size_t low = 0, count;
	Dwarf_Lines *rows;
	Dwarf_Addr found;
	bool is_end;

	if (dwarf_getsrclines(unit, &rows, &count) != 0)
		return NULL;
	for (size_t high = count; low < high;) {
		size_t middle = (low + high) / 2;
		if (dwarf_lineaddr(dwarf_onesrcline(rows, middle), &found) == 0 && found < address)
			low = middle + 1;
		else
			high = middle;
	}
	for (Dwarf_Line *row; (row = dwarf_onesrcline(rows, low)) &&
			      dwarf_lineaddr(row, &found) == 0 && found == address;
	     low++)
		if (dwarf_lineendsequence(row, &is_end) == 0 && !is_end)
			return row;
	return NULL;
}

bool elf_file_source_line(struct elf_file *file, uint64_t address, char **path, int *line)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(file->module, &bias);
	Dwarf_Attribute attribute;
	Dwarf_Die unit;
	struct buf joined = { 0 };

	if (dwarf && !file->has_read_units)
		read_units(file, dwarf);
	if (!dwarf || !file->units)
		return false;
	address += file->bias - bias;
	const struct unit_range *range =
		bsearch(&address, file->units, file->unit_count, sizeof(*range), holds_address);
	Dwarf_Line *row = range && dwarf_offdie(dwarf, range->entry, &unit)
				  ? first_row_at(&unit, address)
				  : NULL;
	const char *name = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	if (!name || dwarf_lineno(row, line) != 0)
		return false;

	const char *directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
	if (*name != '/' && directory && *directory == '/')
		buf_printf(&joined, "%s/", directory);
	buf_puts(&joined, name);
	return (*path = joined.data) != NULL;
}

bool elf_file_has_packaged_dwarf(struct elf_file *file)
{
	const char *path = NULL;

	dwfl_module_getsymtab(file->module);
	dwfl_module_info(file->module, NULL, NULL, NULL, NULL, NULL, NULL, &path);
	return path && after_prefix(path, "/usr/lib/debug/");
}
