#include "config.h"

#include "sources/preload/launch.h"

#include "abi/function_plan.h"
#include "abi/kokkos_variables.h"
#include "abi/preload_shm.h"
#include "abi/range_variables.h"
#include "base/locate.h"
#include "record/preload_data.h"
#include "sources/counters/privilege.h"
#include "sources/preload/kernels.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* LD_PRELOAD and Kokkos's list are split at these with no quoting, and the loader expands a "$". */
#define LOADER_SPECIALS " :;$"

static int choose_directory(struct launch *launch, const char *library, char directory[PATH_MAX],
			    struct error *err)
{
	char path[PATH_MAX];

	locate_library(library, path, sizeof(path));
	if (!realpath(path, directory))
		return error_set(err, errno, "cannot find %s", path);
	directory[base_name(directory) - directory - 1] = '\0';

	if (!strpbrk(directory, LOADER_SPECIALS)) {
		buf_puts(&launch->directory, directory);
	} else {
		int fd = open(directory, O_PATH | O_CLOEXEC);
		if (fd < 0)
			return error_set(err, errno, "cannot open %s", directory);
		launch->directory_fd = fd;
		buf_printf(&launch->directory, "/proc/%d/fd/%d", getpid(), fd);
	}
	snprintf(path, sizeof(path), "%s/platform", directory);
	if (access(path, X_OK) == 0)
		buf_puts(&launch->directory, "/platform/$PLATFORM");
	return 0;
}

static bool is_own_library(const char *path, unsigned modules)
{
	const char *rest = after_prefix(base_name(path), "timem-");

	for (int module = 0; rest && module < MODULE_COUNT; module++) {
		const char *suffix = after_prefix(rest, module_names[module]);
		if (modules >> module & 1 && suffix && same(suffix, ".so"))
			return true;
	}
	return same(base_name(path), HELPER_NAME) || same(base_name(path), PATCH_MODULE_NAME);
}

/* Drops an outer timem's libraries: from another installation, they would count all twice. */
static void add_inherited_libraries(struct buf *settings, unsigned modules)
{
	char path[PATH_MAX];

	for (const char *next = getenv("LD_PRELOAD"); next && *(next += strspn(next, " :"));) {
		int len = (int)strcspn(next, " :");
		snprintf(path, sizeof(path), "%.*s", len, next);
		if (!is_own_library(path, modules))
			buf_printf(settings, ":%.*s", len, next);
		next += len;
	}
}

static int add_module(struct launch *launch, const char *directory, const char *name,
		      struct error *err)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	if (access(path, R_OK) < 0)
		return error_set(err, errno, "cannot read %s", path);
	buf_printf(&launch->settings, ":%s/%s", buf_text(&launch->directory), name);
	return 0;
}

/* timem's libraries come first, so that a hook goes on to the user's own allocator. */
static int set_libraries(struct launch *launch, const char *directory, unsigned modules,
			 struct error *err)
{
	struct buf *settings = &launch->settings;
	char name[NAME_MAX];

	buf_printf(settings, "LD_PRELOAD=%s/" HELPER_NAME, buf_text(&launch->directory));
	for (int module = 0; module < MODULE_COUNT; module++) {
		snprintf(name, sizeof(name), "timem-%s.so", module_names[module]);
		if (modules >> module & 1 && add_module(launch, directory, name, err) < 0)
			return -1;
	}
	if (launch->with_patches && add_module(launch, directory, PATCH_MODULE_NAME, err) < 0)
		return -1;
	add_inherited_libraries(settings, modules);
	buf_putc(settings, '\0');
	return 0;
}

/* Kokkos takes one tool. The user's own stays, and the module then says so. */
static void set_kokkos_tool(struct launch *launch)
{
	static const char *const variables[] = { KOKKOS_OLD_VARIABLE, KOKKOS_NEW_VARIABLE };

	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (kokkos_names_another_tool(getenv(variables[i])))
			return;
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		buf_printf(&launch->settings, "%s=%s" KOKKOS_MODULE_FILE, variables[i],
			   buf_text(&launch->directory));
		buf_putc(&launch->settings, '\0');
	}
}

/* So does NVTX. */
static void set_nvtx_tool(struct launch *launch)
{
	if (ranges_names_another_tool(getenv(NVTX_VARIABLE)))
		return;
	buf_printf(&launch->settings, NVTX_VARIABLE "=%s" RANGES_MODULE_FILE,
		   buf_text(&launch->directory));
	buf_putc(&launch->settings, '\0');
}

static bool is_set(const struct buf *settings, const char *entry)
{
	for (size_t at = 0; at < settings->len; at += strlen(settings->data + at) + 1)
		if (strncmp(settings->data + at, entry, strcspn(settings->data + at, "=") + 1) == 0)
			return true;
	return false;
}

static bool merge_environment(struct launch *launch, char **base)
{
	const struct buf *settings = &launch->settings;
	size_t most = 1, count = 0;

	for (char **entry = base; *entry; entry++)
		most++;
	for (size_t at = 0; at < settings->len; at++)
		most += settings->data[at] == '\0';
	launch->environment = settings->failed ? NULL : calloc(most, sizeof(*launch->environment));
	if (!launch->environment)
		return false;
	for (char **entry = base; *entry; entry++)
		if (!is_set(settings, *entry))
			launch->environment[count++] = *entry;
	for (size_t at = 0; at < settings->len; at += strlen(settings->data + at) + 1)
		launch->environment[count++] = settings->data + at;
	return true;
}

static const char *value_in(char **environment, const char *name_and_sign)
{
	const char *value = NULL;

	while (*environment && !(value = after_prefix(*environment, name_and_sign)))
		environment++;
	return value && *value ? value : NULL;
}

/* Ends the last setting, and makes the environment. */
static int finish(struct launch *launch, char **base, struct error *err)
{
	struct buf *settings = &launch->settings;
	const char *asan_options = value_in(base, "ASAN_OPTIONS=");

	buf_putc(settings, '\0');
	/* Otherwise a program built with gcc's ASan refuses to start behind any other library. */
	buf_puts(settings, "ASAN_OPTIONS=verify_asan_link_order=0");
	if (asan_options)
		buf_printf(settings, ":%s", asan_options);
	buf_putc(settings, '\0');
	if (launch->directory.failed || !merge_environment(launch, base))
		return error_set(err, ENOMEM, "cannot prepare the environment");
	return 0;
}

int launch_add_library(struct launch *launch, char **base, const char *library, const char *setting,
		       struct error *err)
{
	const char *others = value_in(base, "LD_PRELOAD=");
	char directory[PATH_MAX];

	if (choose_directory(launch, library, directory, err) < 0)
		return -1;
	buf_printf(&launch->settings, "LD_PRELOAD=%s/%s%s%s%c%s", buf_text(&launch->directory),
		   library, others ? ":" : "", others ? others : "", '\0', setting);
	return finish(launch, base, err);
}

int launch_prepare(struct launch *launch, unsigned modules, const char *shm_address,
		   struct error *err)
{
	struct buf *settings = &launch->settings;
	/* The library for kernels is CUDA's tool, through which ranges hear of a pause. */
	unsigned libraries = modules | (modules >> MODULE_RANGES & 1) << MODULE_KERNELS;
	char directory[PATH_MAX];

	if (choose_directory(launch, HELPER_NAME, directory, err) < 0 ||
	    set_libraries(launch, directory, libraries, err) < 0)
		return -1;
	if (modules >> MODULE_KOKKOS & 1)
		set_kokkos_tool(launch);
	if (modules >> MODULE_KERNELS & 1)
		kernels_set_variables(settings, buf_text(&launch->directory));
	else if (modules >> MODULE_RANGES & 1)
		kernels_set_cuda_variable(settings, buf_text(&launch->directory));
	if (modules >> MODULE_RANGES & 1)
		set_nvtx_tool(launch);
	buf_printf(settings, SHM_VARIABLE "=%s", shm_address);
	return finish(launch, environ, err);
}

void launch_free(struct launch *launch)
{
	if (launch->directory_fd > 0)
		close(launch->directory_fd);
	free(launch->environment);
	buf_free(&launch->settings);
	buf_free(&launch->directory);
}

static const char *elf_why_not_loadable(int fd, bool *other_abi)
{
	ElfW(Ehdr) header;
	ElfW(Phdr) segment;
	char loader[PATH_MAX] = "";

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return NULL;
	*other_abi = header.e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
	if (*other_abi)
		return sizeof(void *) == 8 ? "is a 32-bit program" : "is a 64-bit program";
	for (size_t i = 0; i < header.e_phnum; i++) {
		if (pread(fd, &segment, sizeof(segment),
			  (off_t)(header.e_phoff + i * sizeof(segment))) != sizeof(segment))
			return NULL;
		if (segment.p_type != PT_INTERP)
			continue;
		bool named = pread(fd, loader, MIN(segment.p_filesz, sizeof(loader) - 1),
				   (off_t)segment.p_offset) > 0;
		*other_abi = named && strstr(loader, "ld-musl");
		return *other_abi ? "uses musl, and the helper glibc" : NULL;
	}
	return "is statically linked";
}

const char *launch_why_not_loadable(const struct launch *launch, const char *command,
				    bool *loader_complains)
{
	char path[PATH_MAX];
	int fd = locate_program(command, path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	*loader_complains = false;
	if (fd < 0)
		return privilege_of(command);
	const char *reason = elf_why_not_loadable(fd, loader_complains);
	close(fd);
	/* $PLATFORM gives another ABI's loader an empty library, or a path that it ignores. */
	*loader_complains &= !has_suffix(buf_text(&launch->directory), "$PLATFORM");
	return reason ? reason : privilege_of(command);
}
