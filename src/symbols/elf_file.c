#include "config.h"

#include "symbols/elf_file.h"

#include <stdlib.h>
#include <unistd.h>

struct elf_file *elf_file_open(int fd, const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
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
