/* The machine's sockets, cores, caches and NUMA nodes, and where this process and each GPU are. */
#include "config.h"

#include "hwinfo/topology.h"
#include "programs/avail/remedy.h"
#include "programs/avail/section.h"

#include <stdio.h>

#define NAME_SIZE 48
#define REMEDY_HWLOC "see whether lstopo works, and check the HWLOC_ variables"
#define REMEDY_OTHER_MACHINE \
	"unset HWLOC_XMLFILE, HWLOC_SYNTHETIC and HWLOC_FSROOT, or set HWLOC_THISSYSTEM=1"

static double known(uint64_t amount)
{
	return amount > 0 ? (double)amount : UNMEASURED;
}

static void add_count(struct listing *listing, const char *name, unsigned count,
		      const char *description)
{
	struct item item = { name, .description = description };

	item_number(&item, "count", known(count), SHOWN_OR("unknown"));
	listing_add(listing, &item);
}

static void add_cache(struct listing *listing, const struct topology_cache *cache)
{
	char name[NAME_SIZE];
	struct item item = { .name = name };

	snprintf(name, sizeof(name), "L%u%.1s cache", cache->level, &cache->kind);
	item_number(&item, "count", cache->count, SHOWN("", ""));
	item_bytes(&item, "size_bytes", known(cache->size), SHOWN(" x ", ""));
	listing_add(listing, &item);
}

static void add_node(struct listing *listing, const struct topology_node *node)
{
	char name[NAME_SIZE];
	struct item item = { .name = name };

	snprintf(name, sizeof(name), "NUMA node %u", node->index);
	item_bytes(&item, "memory_bytes", known(node->memory_bytes), SHOWN("", ""));
	item_text(&item, "cpus", node->cpus && *node->cpus ? node->cpus : NULL,
		  SHOWN(", CPUs ", ""));
	listing_add(listing, &item);
}

static void add_binding(struct listing *listing, const struct topology *topology)
{
	const struct topology_binding *binding = &topology->binding;
	struct item cpus = { .name = "CPU binding" }, memory = { .name = "memory binding" };

	if (!topology->is_this_machine) {
		item_lacks(&cpus, "hwloc has been told to describe another machine than this one",
			   REMEDY_OTHER_MACHINE);
		item_lacks(&memory, cpus.reason, cpus.remedy);
	} else {
		if (!binding->cpus)
			item_lacks(&cpus, "the kernel does not tell", "allow sched_getaffinity");
		if (!binding->memory_nodes)
			item_lacks(&memory, "the kernel has no NUMA support, or refuses to tell",
				   "in a container, allow get_mempolicy, as CAP_SYS_NICE does");
	}
	item_text(&cpus, "cpus", binding->cpus, SHOWN("CPUs ", ""));
	item_number(&cpus, "threads", known(binding->threads), UNSHOWN);
	item_number(&cpus, "cores", known(binding->cores),
		    SHOWN(", ", binding->cores == 1 ? " core" : " cores"));
	item_text(&cpus, "nodes", binding->cpu_nodes, SHOWN(", node ", ""));
	item_flag(&cpus, "unbound", binding->threads == topology->threads, SHOWN(" (unbound)", ""));
	listing_add(listing, &cpus);
	item_text(&memory, "nodes", binding->memory_nodes, SHOWN("node ", ""));
	item_text(&memory, "policy", binding->memory_policy, SHOWN(", ", ""));
	listing_add(listing, &memory);
}

static void add_gpu(struct listing *listing, const struct topology *topology, const struct gpu *gpu,
		    size_t index)
{
	const char *nodes = topology_nodes_of(topology, gpu->pci);
	char name[NAME_SIZE], only_node[NAME_SIZE];
	struct item item = { name, .description = gpu->name };

	snprintf(name, sizeof(name), "gpu %zu", index);
	if (!nodes && topology->node_count == 1) {
		snprintf(only_node, sizeof(only_node), "%u", topology->nodes[0].index);
		nodes = only_node;
	}
	if (!nodes)
		item_lacks(&item, "its NUMA node is unknown: hwloc does not list its PCI address",
			   topology->is_this_machine ? "see that /sys/bus/pci/devices is readable"
						     : REMEDY_OTHER_MACHINE);
	item_text(&item, "pci", gpu->pci, UNSHOWN);
	item_text(&item, "nodes", nodes, SHOWN("NUMA node ", ""));
	listing_add(listing, &item);
}

static void add_all(struct listing *listing, const struct topology *topology,
		    const struct record *gpus)
{
	add_count(listing, "sockets", topology->sockets, topology->cpu_model);
	add_count(listing, "cores", topology->cores, NULL);
	add_count(listing, "hardware threads", topology->threads, NULL);
	for (size_t i = 0; i < topology->cache_count; i++)
		add_cache(listing, &topology->caches[i]);
	for (size_t i = 0; i < topology->node_count; i++)
		add_node(listing, &topology->nodes[i]);
	add_binding(listing, topology);
	for (size_t i = 0; i < gpus->gpu_count; i++)
		add_gpu(listing, topology, &gpus->gpus[i], i);
}

static void gather(struct listing *listing, const struct record *gpus)
{
	struct item item = { topology_section.key,
			     .description =
				     "Sockets, cores, threads, caches, NUMA nodes, binding" };
	struct topology topology;
	struct error err;

	if (topology_read(&topology, &err) == 0) {
		add_all(listing, &topology, gpus);
	} else {
		item_explain(&item, &err, REMEDY_HWLOC);
		listing_add(listing, &item);
	}
	topology_free(&topology);
}

const struct section topology_section = {
	.key = "topology",
	.title = "Topology",
	.needs_gpus = true,
	.remedy = REMEDY_HWLOC,
	.gather = gather,
};
