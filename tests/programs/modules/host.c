/* Loads each library as Python would, runs its main, and unloads it. */
#include "check.h"

#include <dlfcn.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
		CHECK(library != NULL && chdir("/") == 0);
		int (*run)(void) = (int (*)(void))dlsym(library, "main");
		CHECK(run && run() == 0);
		dlclose(library);
	}
	return 0;
}
