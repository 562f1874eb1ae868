/* The library timem-kernels-hip.so. hip_load.c says why this symbol cannot be in the module. */
#include "config.h"

#include "libpreload/module.h"
#include "libpreload/modules/kernels/rocprofiler_api.h"

/* The module sets it. */
HOOK rocp_configure *timem_hip_configure;

HOOK rocp_configure rocprofiler_configure;
struct rocp_tool *rocprofiler_configure(uint32_t version, const char *version_text,
					uint32_t priority, struct rocp_client *client)
{
	return timem_hip_configure ? timem_hip_configure(version, version_text, priority, client)
				   : NULL;
}
