/*
 * Nothing in the program moves. A new segment at its end has a longer dynamic section, the strings
 * of that, and timem's command line. Its program header replaces that of a note, which the loader
 * does not need.
 */
#include "config.h"

#include "programs/run/copy.h"

#include "abi/instrumented_copy.h"
#include "base/locate.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PAGE 4096
#define GO_MARK "\xff Go buildinf:"
#define DAMAGED "is damaged"

/* A private mapping of the file, which is changed in place. */
struct program {
	char *bytes;
	size_t size;
	Elf64_Ehdr *header;
	Elf64_Phdr *segments, *dynamic;
	const Elf64_Dyn *entries;
	size_t entry_count;
	const char *strings;
	uint64_t strings_address, strings_size;
};

static uint64_t page_after(uint64_t place)
{
	return (place + PAGE - 1) / PAGE * PAGE;
}

/* NULL unless the file has all of that, aligned for any of its tables. */
static void *table_at(const struct program *program, uint64_t offset, uint64_t size)
{
	return offset <= program->size && size <= program->size - offset && offset % 8 == 0
		       ? program->bytes + offset
		       : NULL;
}

static Elf64_Phdr *last_segment(const struct program *program, uint32_t type)
{
	for (size_t i = program->header->e_phnum; i-- > 0;)
		if (program->segments[i].p_type == type)
			return &program->segments[i];
	return NULL;
}

static bool find_strings(struct program *program)
{
	for (const Elf64_Dyn *entry = program->entries;
	     entry < program->entries + program->entry_count; entry++) {
		if (entry->d_tag == DT_STRTAB)
			program->strings_address = entry->d_un.d_ptr;
		if (entry->d_tag == DT_STRSZ)
			program->strings_size = entry->d_un.d_val;
	}
	for (const Elf64_Phdr *segment = program->segments;
	     segment < program->segments + program->header->e_phnum; segment++) {
		uint64_t within = program->strings_address - segment->p_vaddr,
			 offset = segment->p_offset + within;
		if (segment->p_type == PT_LOAD && within < segment->p_filesz &&
		    program->strings_size <= excess(program->size, offset))
			program->strings = program->bytes + offset;
	}
	return program->strings && program->strings_size > 0 &&
	       !program->strings[program->strings_size - 1];
}

/* Returns NULL, or what is wrong with the program, to follow its name. */
static const char *read_program(struct program *program)
{
	Elf64_Ehdr *header = program->header = table_at(program, 0, sizeof(*header));

	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
		return "is no compiled program; run it without -o, and name the functions";
	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
		return "is not for x86-64; use timem --profile";
	if (!(program->segments =
		      table_at(program, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr))))
		return DAMAGED;
	if (memmem(program->bytes, program->size, GO_MARK, strlen(GO_MARK)) &&
	    memmem(program->bytes, program->size, ".gopclntab", strlen(".gopclntab")))
		return "is written in Go, which patches would crash; use timem --profile";
	if (!last_segment(program, PT_INTERP) ||
	    !(program->dynamic = last_segment(program, PT_DYNAMIC)))
		return "is statically linked, or is a library; use timem --profile";
	if (!last_segment(program, PT_NOTE))
		return "has no program header to spare; run it without -o";
	program->entries =
		table_at(program, program->dynamic->p_offset, program->dynamic->p_filesz);
	for (size_t i = 0; program->entries && i < program->dynamic->p_filesz / sizeof(Elf64_Dyn) &&
			   program->entries[i].d_tag != DT_NULL;
	     i++) {
		if (program->entries[i].d_tag == COPY_TAG)
			return "is an instrumented copy already";
		program->entry_count++;
	}
	return last_segment(program, PT_LOAD) && find_strings(program) ? NULL : DAMAGED;
}

static uint64_t add_string(struct buf *strings, const char *text)
{
	size_t offset = strings->len;

	buf_add(strings, text, strlen(text) + 1);
	return offset;
}

/* The copy may lie anywhere, and must find the libraries that lie beside the program. */
static uint64_t add_without_origin(struct buf *strings, const char *text, const char *directory)
{
	size_t offset = strings->len;

	for (const char *rest; *text;) {
		if ((rest = after_prefix(text, "$ORIGIN")) ||
		    (rest = after_prefix(text, "${ORIGIN}"))) {
			buf_puts(strings, directory);
			text = rest;
		} else {
			buf_putc(strings, *text++);
		}
	}
	buf_putc(strings, '\0');
	return offset;
}

static void add_entry(struct buf *segment, int64_t tag, uint64_t value)
{
	buf_add(segment, &(Elf64_Dyn){ tag, { value } }, sizeof(Elf64_Dyn));
}

/* Debuggers go by the section headers. */
static void move_section(const struct program *program, uint64_t old_address, const Elf64_Phdr *to)
{
	size_t count = program->header->e_shnum;
	Elf64_Shdr *sections =
		table_at(program, program->header->e_shoff, count * sizeof(*sections));

	for (size_t i = 0; sections && i < count; i++) {
		if (sections[i].sh_addr == old_address &&
		    (sections[i].sh_type == SHT_DYNAMIC || sections[i].sh_type == SHT_STRTAB)) {
			sections[i].sh_addr = to->p_vaddr;
			sections[i].sh_offset = to->p_offset;
			sections[i].sh_size = to->p_filesz;
		}
	}
}

static Elf64_Phdr part_of(const Elf64_Phdr *whole, uint32_t type, uint64_t at, uint64_t size)
{
	return (Elf64_Phdr){ .p_type = type,
			     .p_flags = PF_R | PF_W,
			     .p_offset = whole->p_offset + at,
			     .p_vaddr = whole->p_vaddr + at,
			     .p_paddr = whole->p_vaddr + at,
			     .p_filesz = size,
			     .p_memsz = size,
			     .p_align = type == PT_LOAD ? PAGE : 8 };
}

/* Loadable segments must be listed in order of address. */
static void replace_note(const struct program *program, Elf64_Phdr load)
{
	Elf64_Phdr *note = last_segment(program, PT_NOTE),
		   *end = program->segments + program->header->e_phnum;

	memmove(note, note + 1, (end - note - 1) * sizeof(*note));
	end[-1] = load;
}

static void make_segment(struct program *program, const char *directory, const char *library,
			 const struct buf *words, struct buf *segment)
{
	const Elf64_Phdr *last = last_segment(program, PT_LOAD);
	const Elf64_Phdr place = { .p_offset = page_after(program->size),
				   .p_vaddr = page_after(last->p_vaddr + last->p_memsz) };
	size_t entries_size = (program->entry_count + 4) * sizeof(Elf64_Dyn),
	       strings_at = entries_size + words->len + 1;
	struct buf strings = { 0 };

	buf_add(&strings, program->strings, program->strings_size);
	for (size_t i = 0; i < program->entry_count; i++) {
		int64_t tag = program->entries[i].d_tag;
		uint64_t value = program->entries[i].d_un.d_val;
		if ((tag == DT_RPATH || tag == DT_RUNPATH || tag == DT_NEEDED) &&
		    value < program->strings_size)
			value = add_without_origin(&strings, program->strings + value, directory);
		if (tag != DT_STRSZ)
			add_entry(segment, tag,
				  tag == DT_STRTAB ? place.p_vaddr + strings_at : value);
	}
	add_entry(segment, DT_NEEDED, add_string(&strings, library));
	add_entry(segment, DT_STRSZ, strings.len);
	add_entry(segment, COPY_TAG, place.p_vaddr + entries_size);
	while (segment->len < entries_size && !segment->failed)
		add_entry(segment, DT_NULL, 0);
	buf_add(segment, words->data, words->len + 1);
	buf_add(segment, strings.data, strings.len);
	segment->failed |= strings.failed;

	Elf64_Phdr dynamic = part_of(&place, PT_DYNAMIC, 0, entries_size),
		   moved_strings = part_of(&place, PT_NULL, strings_at, strings.len);
	move_section(program, program->dynamic->p_vaddr, &dynamic);
	move_section(program, program->strings_address, &moved_strings);
	*program->dynamic = dynamic;
	replace_note(program, part_of(&place, PT_LOAD, 0, segment->len));
	buf_free(&strings);
}

/* What follows the ELF file proper. A program may look for that from the end of its file. */
static size_t trailer_size(const struct program *program)
{
	const Elf64_Ehdr *header = program->header;
	uint64_t end = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);

	for (const Elf64_Phdr *segment = program->segments;
	     segment < program->segments + header->e_phnum; segment++)
		end = MAX(end, segment->p_offset + segment->p_filesz);
	return excess(program->size, end);
}

static int write_file(const char *destination, const struct program *program,
		      const struct buf *segment, struct error *err)
{
	char temporary[PATH_MAX + 8];
	mode_t mask = umask(0);

	umask(mask);
	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", destination);
	int fd = mkstemp(temporary);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	bool is_written = file && fwrite(program->bytes, program->size, 1, file) == 1 &&
			  fseeko(file, (off_t)page_after(program->size), SEEK_SET) == 0 &&
			  fwrite(segment->data, segment->len, 1, file) == 1 &&
			  fchmod(fd, 0777 & ~mask) == 0;

	is_written &= file && fclose(file) == 0;
	if (is_written && rename(temporary, destination) == 0)
		return 0;
	error_set(err, errno, "cannot write %s", destination);
	if (fd >= 0)
		unlink(temporary);
	return -1;
}

static int write_changed(struct program *program, const char *path, const char *destination,
			 const struct buf *words, struct error *err)
{
	char located[PATH_MAX], library[PATH_MAX], directory[PATH_MAX];
	const char *fault = read_program(program);
	struct buf segment = { 0 };

	if (fault)
		return error_set(err, 0, "%s %s", path, fault);
	locate_library(COPY_LIBRARY, located, sizeof(located));
	if (!realpath(located, library))
		return error_set(err, errno, "cannot find %s", located);
	if (!realpath(path, directory))
		return error_set(err, errno, "cannot read %s", path);
	directory[base_name(directory) - directory - 1] = '\0';
	size_t trailer = trailer_size(program);
	make_segment(program, directory, library, words, &segment);
	buf_add(&segment, program->bytes + program->size - trailer, trailer);
	int result = segment.failed ? error_set(err, ENOMEM, "cannot write %s", destination)
				    : write_file(destination, program, &segment, err);
	buf_free(&segment);
	return result;
}

static int check_destination(const char *destination, const struct stat *program, struct error *err)
{
	struct stat file;

	if (stat(destination, &file) < 0)
		return 0;
	if (file.st_dev == program->st_dev && file.st_ino == program->st_ino)
		return error_set(err, 0, "-o: %s is the program itself", destination);
	return S_ISREG(file.st_mode)
		       ? 0
		       : error_set(err, 0, "-o: %s is not a regular file", destination);
}

int copy_write(const char *path, const char *destination, const struct buf *words,
	       struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat file;

	if (fd < 0 || fstat(fd, &file) < 0)
		return error_set(err, errno, "cannot read %s", path);
	struct program program = {
		.bytes = mmap(NULL, MAX(file.st_size, 1), PROT_READ | PROT_WRITE, MAP_PRIVATE, fd,
			      0),
		.size = file.st_size,
	};
	close(fd);
	if (program.bytes == MAP_FAILED)
		return error_set(err, errno, "cannot read %s", path);
	int result = check_destination(destination, &file, err) < 0
			     ? -1
			     : write_changed(&program, path, destination, words, err);
	munmap(program.bytes, MAX(file.st_size, 1));
	return result;
}
