/* CUPTI comes with the CUDA toolkit, not with the driver, and is often off the loader's path. */
#include "config.h"

#include "libpreload/modules/kernels/cupti_api.h"
#include "libpreload/modules/kernels/table.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define OLDEST_MAJOR 12
#define NEWEST_MAJOR 20

/*
 * No CUPTI works with a driver of an earlier major version. It must not even be tried: 13.2
 * overflows the stack at the first call if it cannot use the driver.
 */
static int driver_major(void)
{
	void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
	int (*get_version)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL;
	int version;

	return get_version && get_version(&version) == 0 ? version / 1000 : NEWEST_MAJOR;
}

static void *open_newest(const char *root, const char *directory, int newest, int flags)
{
	char path[PATH_MAX];
	void *library = NULL;

	for (int major = newest; root && !library && major >= OLDEST_MAJOR; major--) {
		snprintf(path, sizeof(path), "%s%slibcupti.so.%d", root, directory, major);
		library = dlopen(path, RTLD_LAZY | flags);
	}
	return library;
}

static void *find_library(void)
{
	static const char *const directories[] = { "/lib64/", "/extras/CUPTI/lib64/", "/lib/" };
	const char *const roots[] = { getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CUDA_ROOT"),
				      getenv("CONDA_PREFIX"), "/usr/local/cuda" };
	int newest = driver_major();
	/* Two copies in one process would compete for the driver. */
	void *library = open_newest("", "", newest, RTLD_NOLOAD);

	if (!library)
		library = open_newest("", "", newest, 0);
	for (size_t i = 0; i < COUNT_OF(roots); i++)
		for (size_t k = 0; !library && k < COUNT_OF(directories); k++)
			library = open_newest(roots[i], directories[k], newest, 0);
	return library;
}

bool cupti_load(struct cupti *cupti)
{
	static const char *const symbols[] = { CUPTI_FUNCTIONS(BOUND_SYMBOL) NULL };
	void *library = find_library();
	const char *missing = library ? bind_functions(library, symbols, cupti) : NULL;

	/* The program's own dlerror must not report these failures. */
	dlerror();
	if (!library)
		table_note("CUDA's are not measured: no libcupti of CUDA %d or later that suits "
			   "the driver was found; set CUDA_HOME or LD_LIBRARY_PATH",
			   OLDEST_MAJOR);
	else if (missing)
		table_note("CUDA's are not measured: libcupti has no %s", missing);
	return library && !missing;
}
