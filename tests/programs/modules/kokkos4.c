/* Finds and calls its tool by the rules of Kokkos 3.7 and 4, which Debian 12 does not have. */
#include "check.h"

#include <dlfcn.h>
#include <string.h>

int main(void)
{
	const char *old = getenv("KOKKOS_PROFILE_LIBRARY"), *path = getenv("KOKKOS_TOOLS_LIBS");

	if (old)
		fputs("Warning: deprecated variable\n", stderr);
	CHECK(path && (!old || strcmp(old, path) == 0));
	void *tool = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
	CHECK(tool != NULL);
	void (*begin)(void) = (void (*)(void))dlsym(tool, "kokkosp_init_library");
	void (*push)(const char *) =
		(void (*)(const char *))dlsym(tool, "kokkosp_push_profile_region");
	if (begin)
		begin();
	if (push)
		push("modern");
	return 0;
}
