/* Loads a tool as CUDA's driver does or, with -DHIP, as librocprofiler-register does. */
#include "simulated.h"

#include <dlfcn.h>
#include <stdio.h>

void (*runtime_tracer)(const struct work *work);

void runtime_submit(const struct work *work)
{
	if (runtime_tracer)
		runtime_tracer(work);
}

#ifdef HIP
int rocprofiler_register_library_api_table(const char *name, void *import, uint32_t version,
					   void **tables, uint64_t count, void *id);

int rocprofiler_register_library_api_table(const char *name, void *import, uint32_t version,
					   void **tables, uint64_t count, void *id)
{
	if (!name || import || version != 3 || tables || count != 5 || !id)
		abort();
	if (!dlsym(RTLD_DEFAULT, "rocprofiler_configure") && !getenv("ROCP_TOOL_LIBRARIES"))
		return 1;
	void (*start)(void) = dlsym(RTLD_DEFAULT, "rocprofiler_set_api_table");
	if (!start && dlopen("librocprofiler-sdk.so", RTLD_LAZY | RTLD_GLOBAL))
		start = dlsym(RTLD_DEFAULT, "rocprofiler_set_api_table");
	if (!start) {
		fputs("there is a tool, but no rocprofiler-sdk\n", stderr);
		abort();
	}
	start();
	return 0;
}

void runtime_start(void)
{
	uint64_t id;

	rocprofiler_register_library_api_table("hip", NULL, 3, NULL, 5, &id);
	rocprofiler_register_library_api_table("hsa", NULL, 3, NULL, 5, &id);
}
#else
int cuDriverGetVersion(int *version);

int cuDriverGetVersion(int *version)
{
	*version = (int)setting("DRIVER_VERSION", 13000);
	return 0;
}

void runtime_start(void)
{
	const char *path = getenv("CUDA_INJECTION64_PATH");
	void *tool = path ? dlopen(path, RTLD_NOW) : NULL;
	int (*initialize)(void) = tool ? dlsym(tool, "InitializeInjection") : NULL;

	if (path && !(initialize && initialize() == 1)) {
		fprintf(stderr, "%s has failed\n", path);
		abort();
	}
}
#endif
