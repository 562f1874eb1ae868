/*
 * ROCm's runtimes announce themselves to librocprofiler-register, which loads rocprofiler-sdk if
 * the process has a symbol rocprofiler_configure. If the SDK is not installed, it then aborts the
 * program. So that symbol is in a library of its own, which is loaded only after the SDK has been.
 */
#include "config.h"

#include "libpreload/modules/kernels/rocprofiler_api.h"
#include "libpreload/modules/kernels/table.h"
#include "libpreload/modules/vendor.h"

#include <limits.h>
#include <stdio.h>

struct rocp rocp;

static void *open_beside(const char *neighbour, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%.*s%s", (int)(base_name(neighbour) - neighbour), neighbour,
		 name);
	return dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
}

/* The one that is loaded, or else that of the runtime's own release, or else any. */
static void *open_sdk(const char *register_path)
{
	static const char *const names[] = { "librocprofiler-sdk.so", "librocprofiler-sdk.so.1",
					     "librocprofiler-sdk.so.0" };
	void *sdk = NULL;

	for (size_t i = 0; !sdk && i < COUNT_OF(names); i++)
		sdk = dlopen(names[i], RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD);
	for (size_t i = 0; !sdk && i < 2 * COUNT_OF(names); i++)
		sdk = open_beside(i < COUNT_OF(names) ? register_path : "",
				  names[i % COUNT_OF(names)]);
	/* What librocprofiler-register will look for. */
	return sdk && dlsym(RTLD_DEFAULT, "rocprofiler_set_api_table") ? sdk : NULL;
}

static void offer_tool(const void *register_function)
{
	static const char *const symbols[] = { ROCP_FUNCTIONS(BOUND_SYMBOL) NULL };
	static _Atomic bool has_tried;

	if (atomic_exchange(&has_tried, true))
		return;
	int saved_errno = errno;
	const struct link_map *object = object_at(register_function);
	void *sdk = open_sdk(object ? object->l_name : "");
	const char *missing = sdk ? bind_functions(sdk, symbols, &rocp) : NULL;
	void *entry =
		sdk && !missing ? open_beside(lookup_own_path(), "timem-kernels-hip.so") : NULL;
	rocp_configure **configure = entry ? dlsym(entry, "timem_hip_configure") : NULL;

	if (configure)
		*configure = hip_configure;
	else if (missing)
		table_note("HIP's are not measured: rocprofiler-sdk has no %s", missing);
	else
		table_note("HIP's are not measured: %s cannot be loaded",
			   sdk ? "timem-kernels-hip.so"
			       : "librocprofiler-sdk.so, of ROCm 6.2 or later,");
	/* The program's own dlerror must not report these failures. */
	dlerror();
	errno = saved_errno;
}

VENDOR_HOOK(rocprofiler_register_library_api_table,
	    (const char *name, void *import, uint32_t version, void **tables, uint64_t count,
	     void *id),
	    (name, import, version, tables, count, id), ROCP_REGISTER_NO_TOOLS, table_attach(),
	    offer_tool((const void *)real), (void)status)
