/* Which libraries a program will start with, as its own loader lists them. */
#include "config.h"

#include "programs/planner/planner.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* False unless it is glibc's, which lists without running any of the program's code. */
static bool find_loader(const char *program, char loader[PATH_MAX])
{
	int fd = open(program, O_RDONLY | O_CLOEXEC);
	struct elf_file *file = fd >= 0 ? elf_file_open(fd, program) : NULL;
	GElf_Phdr segment;

	*loader = '\0';
	for (int i = 0;
	     file && file->header.e_machine == EM_X86_64 && gelf_getphdr(file->elf, i, &segment);
	     i++) {
		const unsigned char *path = elf_file_bytes(file, segment.p_vaddr, segment.p_filesz);
		if (segment.p_type == PT_INTERP && path)
			snprintf(loader, PATH_MAX, "%.*s", (int)MIN(segment.p_filesz, PATH_MAX),
				 path);
	}
	elf_file_close(file);
	return same(base_name(loader), "ld-linux-x86-64.so.2");
}

/* A line is as in "\tlibm.so.6 => /lib/libm.so.6 (0x00007f0123456000)". */
static void visit_lines(FILE *lines, library_visitor *visit, void *context)
{
	char *line = NULL;
	size_t size;

	while (getline(&line, &size, lines) > 0) {
		char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
		if (!arrow || !address || address <= arrow + strlen(" => "))
			continue;
		address[-1] = '\0';
		visit(context, arrow + strlen(" => "));
	}
	free(line);
}

void visit_first_files(const char *program, library_visitor *visit, void *context)
{
	char loader[PATH_MAX], list[] = "--list", path[PATH_MAX + 2];
	posix_spawn_file_actions_t actions;
	int ends[2];
	pid_t pid = 0;

	if (!find_loader(program, loader) || pipe2(ends, O_CLOEXEC) < 0)
		return;
	snprintf(path, sizeof(path), "%s%s", *program == '/' ? "" : "./", program);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn(&pid, loader, &actions, NULL, (char *[]){ loader, list, path, NULL }, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	visit(context, program);
	FILE *lines = fdopen(ends[0], "r");
	if (lines) {
		visit_lines(lines, visit, context);
		fclose(lines);
	} else {
		close(ends[0]);
	}
	if (pid > 0)
		waitpid(pid, NULL, 0);
}
