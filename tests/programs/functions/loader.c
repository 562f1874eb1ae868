/*
 * loader TIMES LIBRARY [OTHER]: loads, calls and unloads the library, and has it open the other.
 * It prints the last result, and by how much its mappings grew after the second time.
 */
#include "../modules/check.h"

#include <dlfcn.h>
#include <sys/prctl.h>

#define SET_MDWE 65

static int count_pages(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	char line[200] = "";

	CHECK(file && fgets(line, sizeof(line), file));
	fclose(file);
	return (int)strtol(line, NULL, 10);
}

int main(int argc, char **argv)
{
	int result = 0, pages = count_pages();

	if (getenv("FORBID_CHANGING_CODE") && prctl(SET_MDWE, 1L, 0L, 0L, 0L) < 0)
		return 77;
	for (long i = 0; i < strtol(argv[1], NULL, 10); i++) {
		void *library = dlopen(argv[2], RTLD_NOW);
		CHECK(library != NULL);
		result = ((int (*)(void))dlsym(library, "plugin_step"))();
		if (argc > 3)
			CHECK(((void *(*)(const char *))dlsym(library, "plugin_open"))(argv[3]) !=
			      NULL);
		dlclose(library);
		pages = i < 2 ? count_pages() : pages;
	}
	printf("%d %d\n", result, (count_pages() - pages) / 100);
	return 0;
}
