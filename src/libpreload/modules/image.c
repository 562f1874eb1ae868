#include "config.h"

#include "libpreload/modules/image.h"

#include "libpreload/modules/pages.h"
#include "libpreload/modules/planner.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic(struct image *) images;

static bool mapping_holds(const char *line, const void *address)
{
	char *end;

	return strtoull(line, &end, 16) <= (uintptr_t)address && *end == '-' &&
	       (uintptr_t)address < strtoull(end + 1, NULL, 16);
}

/*
 * Sets `line` to the path of the file that is mapped at `address`. The loader's l_name may be
 * relative to a directory that the program has left, or lead to a newer build by now.
 */
static bool path_from_maps(char line[PATH_MAX], const void *address)
{
	long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC), got;
	bool found = false;
	char chunk[512];
	size_t len = 0;

	if (fd < 0)
		return false;
	while (!found && (got = syscall(SYS_read, fd, chunk, sizeof(chunk))) > 0) {
		for (long i = 0; !found && i < got; i++) {
			if (chunk[i] == '\n') {
				line[len] = '\0';
				len = 0;
				found = mapping_holds(line, address);
			} else if (len < PATH_MAX - 1) {
				line[len++] = chunk[i];
			}
		}
	}
	syscall(SYS_close, fd);
	const char *path = found ? strchr(line, '/') : NULL;
	if (path)
		memmove(line, path, strlen(path) + 1);
	return path != NULL;
}

static void find_path(struct image *image)
{
	const char *name = *image->object->l_name ? image->object->l_name : program_invocation_name;
	size_t len = strnlen(name, PATH_MAX - 1);

	if (path_from_maps(image->path, image->address))
		return;
	memcpy(image->path, name, len);
	image->path[len] = '\0';
}

const struct image *image_at(const void *address)
{
	const struct link_map *object = object_at(address);
	struct image *image;

	if (!object)
		return NULL;
	for (image = images; image; image = image->next)
		if (image->object == object && !image->unloaded)
			return image;
	/* Threads that race here each add their own, which costs only memory. */
	image = pages_new(sizeof(*image));
	if (!image)
		return NULL;
	image->object = object;
	image->address = address;
	image->bias = object->l_addr;
	find_path(image);
	image->names = planner_ask(PLAN_NAMES, image->path, base_name(image->path));
	image->next = images;
	while (!atomic_compare_exchange_weak(&images, &image->next, image))
		;
	return image;
}

const struct plan_function *image_function(const struct image *image, uint64_t address)
{
	if (!image->names)
		return NULL;
	const struct plan_function *functions = (const struct plan_function *)(image->names + 1);
	size_t low = 0, high = image->names->count;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;
		*(functions[middle].address <= address ? &low : &high) = middle;
	}
	return address - functions[low].address < MAX(functions[low].size, 1) ? &functions[low]
									      : NULL;
}

/* Marks the images that were unloaded, since the next library is likely to get their addresses. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HOOK int dlclose(void *handle)
{
	int result = NEXT(dlclose)(handle), saved_errno = errno;

	for (struct image *image = images; image; image = image->next)
		if (!image->unloaded && object_at(image->address) != image->object &&
		    !atomic_exchange(&image->unloaded, true) && !timem_helper_api.refuses())
			planner_free(image->names);
	errno = saved_errno;
	return result;
}
