#include "config.h"

#include "symbols/elf_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In one of the places where debuggers look. */
static bool has_linked_file(const char *path, const char *link)
{
	static const char *const around[][2] = { { "", "" },
						 { "", ".debug/" },
						 { "/usr/lib/debug", "" } };
	char candidate[PATH_MAX];

	for (size_t i = 0; i < COUNT_OF(around); i++) {
		snprintf(candidate, sizeof(candidate), "%s%.*s%s%s", around[i][0],
			 (int)(base_name(path) - path), path, around[i][1], link);
		if (access(*link == '/' ? link : candidate, F_OK) == 0)
			return true;
	}
	return false;
}

/* Where the standard search finds nothing, it loads libdebuginfod and libcurl, which takes 10 ms.
 */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	bool is_linked = path && link && has_linked_file(path, link);

	return (is_linked ? dwfl_standard_find_debuginfo : dwfl_build_id_find_debuginfo)(
		module, data, name, base, path, link, checksum, found);
}

struct elf_file *elf_file_open(int fd, const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_debug_file,
		.section_address = dwfl_offline_section_address,
	};
	struct elf_file *file = calloc(1, sizeof(*file));

	/* Otherwise libdwfl asks a server for each missing debug file, and waits for it. */
	unsetenv("DEBUGINFOD_URLS");
	if (file && (file->session = dwfl_begin(&callbacks)))
		file->module = dwfl_report_elf(file->session, base_name(path), path, fd, 0, true);
	if (!file || !file->module) {
		close(fd);
	} else {
		dwfl_report_end(file->session, NULL, NULL);
		file->elf = dwfl_module_getelf(file->module, &file->bias);
		if (file->elf && gelf_getehdr(file->elf, &file->header))
			return file;
	}
	elf_file_close(file);
	return NULL;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	dwfl_end(file->session);
	free(file->symbols);
	free(file->units);
	free(file);
}

size_t elf_file_build_id(const struct elf_file *file, const unsigned char **bytes)
{
	GElf_Addr address;
	int len = dwfl_module_build_id(file->module, bytes, &address);

	return MAX(len, 0);
}

const unsigned char *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t size)
{
	size_t file_size = 0;
	const char *contents = elf_rawfile(file->elf, &file_size);
	GElf_Phdr segment;

	for (int i = 0; contents && gelf_getphdr(file->elf, i, &segment); i++) {
		uint64_t within = address - segment.p_vaddr,
			 present = MIN(segment.p_filesz, excess(file_size, segment.p_offset));
		if (segment.p_type == PT_LOAD && within < present && size <= present - within)
			return (const unsigned char *)contents + segment.p_offset + within;
	}
	return NULL;
}

bool elf_file_code_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    offset < segment.p_offset - segment.p_offset % getpagesize() ||
		    offset >= segment.p_offset + segment.p_filesz)
			continue;
		*address = segment.p_vaddr + offset - segment.p_offset;
		return true;
	}
	return false;
}

/* Of .eh_frame_hdr, in the one encoding that linkers write. Pairs of offsets from it follow. */
struct unwind_index {
	unsigned char encodings[4];
	int32_t entries;
	uint32_t count;
};

uint64_t elf_file_unwind_start(const struct elf_file *file, uint64_t address)
{
	const unsigned char *bytes = NULL;
	struct unwind_index index;
	uint64_t found = 0;
	GElf_Phdr segment;
	int32_t pair[2];

	for (int i = 0; !bytes && gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME && segment.p_filesz >= sizeof(index))
			bytes = elf_file_bytes(file, segment.p_vaddr, segment.p_filesz);
	if (!bytes || memcmp(memcpy(&index, bytes, sizeof(index)), "\x01\x1b\x03\x3b", 4) != 0)
		return 0;
	size_t low = 0, high = MIN(index.count, (segment.p_filesz - sizeof(index)) / sizeof(pair));
	while (low < high) {
		size_t middle = (low + high) / 2;
		memcpy(pair, bytes + sizeof(index) + middle * sizeof(pair), sizeof(pair));
		if (segment.p_vaddr + pair[0] > address) {
			high = middle;
		} else {
			found = segment.p_vaddr + pair[0];
			low = middle + 1;
		}
	}
	return found;
}
