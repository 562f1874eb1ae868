/*
 * Hides timem's settings from a Kokkos that would object to them. From 3.7 on, it warns on stderr
 * of the old variable. And it aborts if one variable disagrees with the other or, in 3.4, with its
 * command line, as they do when a script of the job brings its own tool.
 */
#include "config.h"

#include "abi/kokkos_variables.h"

#include "libpreload/module.h"

#include <stdlib.h>

#pragma weak timem_helper_api

/* dlsym is not safe everywhere that getenv is called, so until the constructor use this. */
static char *(*next_getenv)(const char *) = secure_getenv;
static bool has_tool_option;

__attribute__((constructor)) static void prepare(int argc, char **argv)
{
	next_getenv = NEXT(getenv);
	for (int i = 1; i < argc; i++)
		has_tool_option |= argv[i] && after_prefix(argv[i], "--kokkos-tools-lib");
}

/*
 * Searches the segment that holds the string `name` for the new variable's name. Returns 1 if it is
 * there, -1 if not, and 0 if `name` is not in this object.
 */
static int search_constants(struct dl_phdr_info *object, size_t size, void *name)
{
	(void)size;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uintptr_t offset = (uintptr_t)name - (object->dlpi_addr + segment->p_vaddr);
		if (segment->p_type != PT_LOAD || offset >= segment->p_filesz)
			continue;
		/* Not memmem: ASan takes a call that spans its globals for an overflow. */
		const char *at = (const char *)name - offset, *end = at + segment->p_filesz;
		for (; end - at >= (ptrdiff_t)sizeof(KOKKOS_NEW_VARIABLE); at++) {
			size_t matched = 0;
			while (at[matched] == KOKKOS_NEW_VARIABLE[matched])
				if (++matched == sizeof(KOKKOS_NEW_VARIABLE))
					return 1;
		}
		return -1;
	}
	return 0;
}

/* Tells Kokkos 3.7 or later by its strings, even if it is linked statically and stripped. */
static bool caller_knows_new_variable(const char *name)
{
	return dl_iterate_phdr(search_constants, (void *)name) > 0;
}

static bool user_has_tool(void)
{
	return has_tool_option || kokkos_names_another_tool(next_getenv(KOKKOS_OLD_VARIABLE)) ||
	       kokkos_names_another_tool(next_getenv(KOKKOS_NEW_VARIABLE));
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HOOK char *getenv(const char *name)
{
	char *value = next_getenv(name);

	/* A sanitizer may ask for its options before its strcmp works. */
	if (name[0] != 'K' || !(same(name, KOKKOS_OLD_VARIABLE) || same(name, KOKKOS_NEW_VARIABLE)))
		return value;
	bool is_ours = value && has_suffix(value, KOKKOS_MODULE_FILE);
	if (user_has_tool()) {
		if (&timem_helper_api && timem_helper_api.wants(MODULE_KOKKOS))
			timem_helper_api.note(MODULE_KOKKOS,
					      "not measured: the program was given "
					      "another tool, and Kokkos takes only one");
		return is_ours ? NULL : value;
	}
	if (is_ours && same(name, KOKKOS_OLD_VARIABLE) && next_getenv(KOKKOS_NEW_VARIABLE) &&
	    caller_knows_new_variable(name))
		return NULL;
	return value;
}
