/*
 * The table of --preload=kernels: a second System V segment, made only for that module. As in
 * preload_shm.h, nothing is put off until a process exits, no lock is ever held, and no index or
 * length is trusted. Any change of layout or meaning takes a new version.
 */
#ifndef TIMEM_ABI_KERNELS_SHM_H
#define TIMEM_ABI_KERNELS_SHM_H

#include "base/util.h"

#include <stdatomic.h>

#define KERNELS_VERSION 1
/* Holds "ID:TOKEN", like SHM_VARIABLE. */
#define KERNELS_VARIABLE "TIMEM_KERNELS_TABLE"

/* The variables through which two of the runtimes load the module. */
#define KERNELS_CUDA_VARIABLE "CUDA_INJECTION64_PATH"
#define KERNELS_OPENCL_VARIABLE "OPENCL_LAYERS"
#define KERNELS_MODULE_FILE "/timem-kernels.so"

#define KERNELS_ENTRIES 32768
#define KERNELS_NAME_BYTES (8 << 20)
#define KERNELS_NAME_SIZE 4096
#define KERNELS_SPANS 100000

enum device_runtime {
	RUNTIME_OPENCL,
	RUNTIME_CUDA,
	RUNTIME_HIP,
	DEVICE_RUNTIMES
};

enum entry_kind {
	ENTRY_BLANK,
	ENTRY_DEVICE,
	ENTRY_KERNEL,
	/* The rest are copies. */
	ENTRY_HOST_TO_DEVICE,
	ENTRY_DEVICE_TO_HOST,
	ENTRY_DEVICE_TO_DEVICE,
	ENTRY_HOST_TO_HOST,
	ENTRY_PEER_TO_PEER,
	ENTRY_FILL,
	ENTRY_OTHER_COPY,
	ENTRY_KINDS
};

/* With the name, this tells one entry from another. */
struct kernels_key {
	uint32_t kind;
	union {
		struct {
			uint32_t runtime, number; /* of a device */
		};
		struct {
			uint32_t device; /* the index of its entry */
			uint32_t region; /* the node of preload_shm that launched the work, or 0 */
		};
	};
};

/* A device, or all the work of one kind and name that one region gave to one device. */
struct kernels_entry {
	struct kernels_key key;
	uint32_t name; /* its offset in `names` */
	_Atomic uint64_t count, bytes;
	/* Of the part of `count` whose time is known. The least is stored as its complement. */
	_Atomic uint64_t timed, total_ns, most_ns, least_ns_complement;
};

/* One launch or copy, on CLOCK_MONOTONIC. */
struct kernels_span {
	int64_t start_ns, end_ns;
	_Atomic uint32_t entry; /* set last */
	uint32_t unused;
};

struct kernels_shm {
	/* Set by timem. */
	uint32_t version;
	uint32_t spans_wanted;
	uint64_t token;

	/* Records that a vendor's library lost, and those for which there was no entry left. */
	_Atomic uint64_t dropped, no_room;
	/* Processes whose records come in batches, and that have not handed over their last. */
	_Atomic uint32_t unflushed;
	/* These can exceed the sizes of their tables. Entry 0 is not used. */
	_Atomic uint32_t entry_count, name_bytes, span_count;

	/* Entries by a hash of key and name. */
	_Atomic uint32_t entry_table[2 * KERNELS_ENTRIES];
	struct kernels_entry entries[KERNELS_ENTRIES];
	struct kernels_span spans[KERNELS_SPANS];
	char names[KERNELS_NAME_BYTES + KERNELS_NAME_SIZE];
};

/* The name is at most KERNELS_NAME_SIZE - 1 bytes, whether or not a NUL follows. */
static inline const char *kernels_name(const struct kernels_shm *shm,
				       const struct kernels_entry *entry)
{
	return shm->names + entry->name % KERNELS_NAME_BYTES;
}

/* True if `list`, the value of one of the variables above, has the module in it. */
static inline bool kernels_module_is_in(const char *list)
{
	return list && strstr(list, KERNELS_MODULE_FILE);
}

#endif
