#include "config.h"

#include "hwinfo/topology.h"

#include "base/buf.h"

#include <errno.h>
#include <stdlib.h>

void topology_free(struct topology *topology)
{
	for (size_t i = 0; i < topology->node_count; i++)
		free(topology->nodes[i].cpus);
	for (size_t i = 0; i < topology->device_count; i++)
		free(topology->devices[i].nodes);
	free(topology->cpu_model);
	free(topology->caches);
	free(topology->nodes);
	free(topology->devices);
	free(topology->binding.cpus);
	free(topology->binding.cpu_nodes);
	free(topology->binding.memory_nodes);
}

static bool is_at(const struct topology_device *device, const char *pci)
{
	const unsigned parts[] = { device->domain, device->bus, device->device, device->function };

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		char *end;
		if (strtoul(pci, &end, 16) != parts[i] || end == pci)
			return false;
		pci = end + (*end != '\0');
	}
	return true;
}

const char *topology_nodes_of(const struct topology *topology, const char *pci)
{
	for (size_t i = 0; i < topology->device_count; i++)
		if (is_at(&topology->devices[i], pci))
			return topology->devices[i].nodes;
	return NULL;
}

#ifdef HAVE_HWLOC

#include <hwloc.h>

/* These load vendors' libraries, which can block or abort, and add nothing that is used here. */
#define UNWANTED_PLUGINS "hwloc_cuda,hwloc_gl,hwloc_levelzero,hwloc_nvml,hwloc_opencl,hwloc_rsmi"

static char *list_of(hwloc_const_bitmap_t set)
{
	char *list;

	return hwloc_bitmap_list_asprintf(&list, set) < 0 ? NULL : list;
}

static unsigned count_of(hwloc_topology_t machine, hwloc_obj_type_t type)
{
	int count = hwloc_get_nbobjs_by_type(machine, type);

	return (unsigned)MAX(count, 0);
}

static void read_cpus(hwloc_topology_t machine, struct topology *topology)
{
	hwloc_obj_t socket = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PACKAGE, 0);
	const char *model = hwloc_obj_get_info_by_name(
		socket ? socket : hwloc_get_root_obj(machine), "CPUModel");

	topology->cpu_model = model ? strdup(model) : NULL;
	topology->sockets = count_of(machine, HWLOC_OBJ_PACKAGE);
	topology->cores = count_of(machine, HWLOC_OBJ_CORE);
	topology->threads = count_of(machine, HWLOC_OBJ_PU);
}

static bool add_cache(struct topology *topology, const struct hwloc_cache_attr_s *attr)
{
	struct topology_cache cache = { .level = attr->depth, .size = attr->size, .count = 1 };

	if (attr->type != HWLOC_OBJ_CACHE_UNIFIED)
		cache.kind = attr->type == HWLOC_OBJ_CACHE_DATA ? 'd' : 'i';
	for (size_t i = 0; i < topology->cache_count; i++) {
		struct topology_cache *known = &topology->caches[i];
		if (known->level == cache.level && known->kind == cache.kind &&
		    known->size == cache.size) {
			known->count++;
			return true;
		}
	}
	return APPEND(topology->caches, topology->cache_count, cache);
}

static bool read_caches(hwloc_topology_t machine, struct topology *topology)
{
	static const hwloc_obj_type_t types[] = {
		HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L1ICACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L2ICACHE,
		HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L3ICACHE, HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L5CACHE,
	};

	for (size_t i = 0; i < COUNT_OF(types); i++)
		for (hwloc_obj_t cache = NULL;
		     (cache = hwloc_get_next_obj_by_type(machine, types[i], cache));)
			if (!add_cache(topology, &cache->attr->cache))
				return false;
	return true;
}

static bool read_nodes(hwloc_topology_t machine, struct topology *topology)
{
	for (hwloc_obj_t node = NULL;
	     (node = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_NUMANODE, node));) {
		if (!APPEND(topology->nodes, topology->node_count,
			    (struct topology_node){ node->os_index,
						    node->attr->numanode.local_memory,
						    list_of(node->cpuset) }))
			return false;
	}
	return true;
}

static bool read_devices(hwloc_topology_t machine, struct topology *topology)
{
	for (hwloc_obj_t device = NULL; (device = hwloc_get_next_pcidev(machine, device));) {
		const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
		hwloc_obj_t above = hwloc_get_non_io_ancestor_obj(machine, device);
		if (!APPEND(topology->devices, topology->device_count,
			    (struct topology_device){ pci->domain, pci->bus, pci->dev, pci->func,
						      list_of(above->nodeset) }))
			return false;
	}
	return true;
}

static const char *name_of_policy(hwloc_membind_policy_t policy)
{
	switch (policy) {
	case HWLOC_MEMBIND_DEFAULT:
	case HWLOC_MEMBIND_FIRSTTOUCH:
		return "first touch";
	case HWLOC_MEMBIND_BIND:
		return "bind";
	case HWLOC_MEMBIND_INTERLEAVE:
		return "interleave";
	default:
		return "other";
	}
}

static void read_cpu_binding(hwloc_topology_t machine, hwloc_bitmap_t cpus, hwloc_bitmap_t nodes,
			     struct topology_binding *binding)
{
	if (hwloc_get_cpubind(machine, cpus, HWLOC_CPUBIND_THREAD) < 0)
		return;
	hwloc_bitmap_and(cpus, cpus, hwloc_topology_get_topology_cpuset(machine));
	hwloc_cpuset_to_nodeset(machine, cpus, nodes);
	binding->cpus = list_of(cpus);
	binding->cpu_nodes = list_of(nodes);
	binding->threads = (unsigned)hwloc_bitmap_weight(cpus);
	for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_covering_cpuset_by_type(
					       machine, cpus, HWLOC_OBJ_CORE, core));)
		binding->cores++;
}

static void read_memory_binding(hwloc_topology_t machine, hwloc_bitmap_t nodes,
				struct topology_binding *binding)
{
	hwloc_membind_policy_t policy;

	if (hwloc_get_membind(machine, nodes, &policy,
			      HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET) < 0)
		return;
	/* The default policy names every node, even those that a cpuset forbids. */
	hwloc_bitmap_and(nodes, nodes, hwloc_topology_get_allowed_nodeset(machine));
	binding->memory_nodes = list_of(nodes);
	binding->memory_policy = name_of_policy(policy);
}

static bool read_binding(hwloc_topology_t machine, struct topology_binding *binding)
{
	hwloc_bitmap_t cpus = hwloc_bitmap_alloc(), nodes = hwloc_bitmap_alloc();
	bool allocated = cpus && nodes;

	if (allocated) {
		read_cpu_binding(machine, cpus, nodes, binding);
		read_memory_binding(machine, nodes, binding);
	}
	hwloc_bitmap_free(nodes);
	hwloc_bitmap_free(cpus);
	return allocated;
}

static int describe(hwloc_topology_t machine, struct topology *topology, struct error *err)
{
	/* Otherwise hwloc shows only this job's cpuset. */
	hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
	hwloc_topology_set_icache_types_filter(machine, HWLOC_TYPE_FILTER_KEEP_ALL);
	hwloc_topology_set_type_filter(machine, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
	if (hwloc_topology_load(machine) < 0)
		return error_set(err, errno, "hwloc cannot describe the machine");

	topology->is_this_machine = hwloc_topology_is_thissystem(machine);
	read_cpus(machine, topology);
	/* For another machine, hwloc would say that we are bound to all of it. */
	if (!read_caches(machine, topology) || !read_nodes(machine, topology) ||
	    !read_devices(machine, topology) ||
	    (topology->is_this_machine && !read_binding(machine, &topology->binding)))
		return error_set(err, ENOMEM, "cannot keep the topology");
	return 0;
}

int topology_read(struct topology *topology, struct error *err)
{
	hwloc_topology_t machine;

	*topology = (struct topology){ 0 };
	setenv("HWLOC_PLUGINS_BLACKLIST", UNWANTED_PLUGINS, 0);
	if (hwloc_topology_init(&machine) < 0)
		return error_set(err, errno, "hwloc does not start");
	int result = describe(machine, topology, err);
	hwloc_topology_destroy(machine);
	return result;
}

#else

int topology_read(struct topology *topology, struct error *err)
{
	*topology = (struct topology){ 0 };
	return error_set_reason(err, REASON_WITHOUT_HWLOC, 0, "timem was built without hwloc");
}

#endif
