/*
 * The machine as hwloc sees it, as plain data. All of this works in a build without hwloc. Lists of
 * CPUs and nodes are in the kernel's numbers and notation, as in "0-3,8".
 */
#ifndef TIMEM_HWINFO_TOPOLOGY_H
#define TIMEM_HWINFO_TOPOLOGY_H

#include "base/error.h"

struct topology {
	/* False if HWLOC_XMLFILE or its like describes another machine; then nothing is bound. */
	bool is_this_machine;
	char *cpu_model;                  /* or NULL */
	unsigned sockets, cores, threads; /* of the whole machine; 0 if unknown */

	/* One for each level, kind and size. */
	struct topology_cache {
		unsigned level;
		char kind;     /* 'd' for data, 'i' for instructions, or 0 for both */
		uint64_t size; /* of one; 0 if unknown */
		unsigned count;
	} * caches;
	size_t cache_count;

	struct topology_node {
		unsigned index;
		uint64_t memory_bytes;
		char *cpus;
	} * nodes;
	size_t node_count;

	struct topology_device {
		unsigned domain, bus, device, function;
		char *nodes;
	} * devices;
	size_t device_count;

	/* Of this process. Each string is NULL if it is not known. */
	struct topology_binding {
		char *cpus;
		unsigned threads, cores;
		char *cpu_nodes; /* those that its CPUs are on */
		char *memory_nodes;
		const char *memory_policy;
	} binding;
};

/* Call topology_free even after a failure. */
int topology_read(struct topology *topology, struct error *err);
void topology_free(struct topology *topology);

/* The NUMA nodes nearest to the device at an address such as "0000:10:00.0"; NULL if unknown. */
const char *topology_nodes_of(const struct topology *topology, const char *pci);

#endif
