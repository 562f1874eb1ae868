#include "config.h"

#include "record/frame_origin.h"

/* `prefixes` has spaces between them. */
static bool starts_with_one_of(const char *text, const char *prefixes)
{
	for (size_t len; text && *prefixes; prefixes += len + (prefixes[len] == ' ')) {
		len = strcspn(prefixes, " ");
		if (strncmp(text, prefixes, len) == 0)
			return true;
	}
	return false;
}

bool frame_is_of_runtime(const struct frame *frame)
{
	return starts_with_one_of(frame->module,
				  "libc. libc- libpthread librt. ld- [vdso linux-vdso "
				  "libstdc++ libc++ libgomp libomp. libiomp libgfortran");
}

/* The names are for a library that is linked statically. */
bool frame_is_of_mpi(const struct frame *frame)
{
	return frame->kind == FRAME_NATIVE_CODE &&
	       (starts_with_one_of(
			frame->module,
			"libmpi. libmpi_ libmpich libmpifort libmpicxx libopen-pal mca_") ||
		starts_with_one_of(frame->name, "MPI_ PMPI_ pmpi_"));
}

bool frame_serves_mpi(const struct frame *frame)
{
	return frame_is_of_mpi(frame) ||
	       starts_with_one_of(
		       frame->module,
		       "libpmi libopen-rte libevent libucp libucs libuct libfabric libpsm");
}
