#include "config.h"

#include "programs/probe/kfd.h"

#include "base/file.h"
#include "base/scan.h"
#include "sources/gpu/vendor.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* CPUs are nodes too. */
#define NODES_MOST (2 * GPUS_MOST)

static bool parse_properties(const char *text, struct kfd_gpu *gpu)
{
	/* Older kernels have none of these three. */
	scan_keyed(text, "unique_id ", &gpu->unique_id);
	scan_keyed(text, "domain ", &gpu->domain);
	scan_keyed(text, "drm_render_minor ", &gpu->render_minor);
	return scan_keyed(text, "location_id ", &gpu->location);
}

/* Where none has a render node, /dev says nothing about which are the job's. */
static void find_withheld(struct kfd_gpu *gpus, size_t count)
{
	bool any_present = false;
	char path[64];

	for (size_t i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "/dev/dri/renderD%u", (unsigned)gpus[i].render_minor);
		gpus[i].is_withheld = access(path, F_OK) < 0;
		any_present |= !gpus[i].is_withheld;
	}
	for (size_t i = 0; i < count && !any_present; i++)
		gpus[i].is_withheld = false;
}

size_t kfd_list(struct kfd_gpu gpus[GPUS_MOST])
{
	struct buf text = { 0 };
	size_t count = 0;

	for (unsigned node = 0; node < NODES_MOST && count < GPUS_MOST; node++) {
		struct kfd_gpu gpu = { 0 };
		if (file_read_number(&gpu.id, KFD_NODES "/%u/gpu_id", node) < 0 && errno == ENOENT)
			break;
		/* A device cgroup makes a node unreadable, and the runtime does not count it. */
		if (gpu.id != 0 && file_read_kernel(&text, KFD_NODES "/%u/properties", node) == 0 &&
		    parse_properties(buf_text(&text), &gpu))
			gpus[count++] = gpu;
	}
	buf_free(&text);
	find_withheld(gpus, count);
	return count;
}

/* rocm-smi reads the same files, but before 5.7 it only gives their sum over all GPUs. */
int kfd_job_memory(const struct kfd_gpu *gpu, struct members *members, double *bytes,
		   struct error *err)
{
	DIR *users = opendir(KFD_ROOT "/proc");
	double sum = 0;
	int cause = 0;

	if (!users)
		return error_set(err, errno, "cannot list " KFD_ROOT "/proc");
	for (struct dirent *entry; (entry = readdir(users));) {
		uint64_t pid, held;
		if (!scan_whole_number(entry->d_name, &pid) ||
		    !members_include(members, (pid_t)pid))
			continue;
		if (file_read_number(&held, KFD_ROOT "/proc/%s/vram_%llu", entry->d_name,
				     (unsigned long long)gpu->id) == 0)
			sum += (double)held;
		else if (errno != ENOENT && errno != ENODEV) /* The process has just ended. */
			cause = errno;
	}
	closedir(users);
	if (cause != 0)
		return error_set(err, cause, "cannot read a process's file in " KFD_ROOT "/proc");
	*bytes = sum;
	return 0;
}
