#include "config.h"

#include "abi/cores.h"
#include "programs/probe/probe.h"

#include <sys/socket.h>

#ifdef HAVE_HWLOC
#include <hwloc.h>
#include <stdlib.h>

static void find_cores(struct cores_answer *answer)
{
	hwloc_topology_t topology;

	/* Its plugins would load GPU libraries, and its x86 back end would visit every CPU. */
	setenv("HWLOC_PLUGINS_PATH", "/dev/null", 1);
	setenv("HWLOC_COMPONENTS", "-x86", 0);
	if (hwloc_topology_init(&topology) < 0)
		return;
	/* The other ranks of the node may be in cpusets of their own. */
	hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
	if (hwloc_topology_load(topology) == 0) {
		for (hwloc_obj_t cpu = NULL;
		     (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));) {
			hwloc_obj_t core =
				hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
			if (core && cpu->os_index < CPUSET_SIZE)
				answer->core_of[cpu->os_index] = 1 + core->logical_index;
		}
	}
	hwloc_topology_destroy(topology);
}
#endif

int probe_cores(int channel)
{
	static struct cores_answer answer = { .version = CORES_VERSION };

#ifdef HAVE_HWLOC
	find_cores(&answer);
#endif
	return send(channel, &answer, sizeof(answer), MSG_NOSIGNAL) != sizeof(answer);
}
