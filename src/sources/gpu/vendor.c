#include "config.h"

#include "sources/gpu/vendor.h"

#include "base/file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The driver lists CPUs as nodes too, with an id of 0, and refuses those that a cgroup hides. */
static bool has_amd(void)
{
	for (unsigned node = 0;; node++) {
		uint64_t id = 0;
		if (file_read_number(&id, KFD_NODES "/%u/gpu_id", node) < 0 && errno != EPERM &&
		    errno != EACCES && errno != EINVAL)
			return false;
		if (id != 0)
			return true;
		if (node == GPUS_MOST)
			return false;
	}
}

/* A container may have either of the first two without the other. The last is WSL's. */
static bool has_nvidia(void)
{
	return access("/proc/driver/nvidia", F_OK) == 0 || access("/dev/nvidiactl", F_OK) == 0 ||
	       access("/dev/dxg", F_OK) == 0;
}

const struct vendor_info vendor_info[VENDOR_COUNT] = {
	[VENDOR_AMD] = { "amd", "rocm-smi", true, has_amd },
	[VENDOR_NVIDIA] = { "nvidia", "NVML", false, has_nvidia },
};

bool vendor_nvml_is_on_path(void)
{
	char path[PATH_MAX];

	for (const char *next = getenv("LD_LIBRARY_PATH"); next && *next; next += *next == ':') {
		int len = (int)strcspn(next, ":");
		snprintf(path, sizeof(path), "%.*s/libnvidia-ml.so.1", len, next);
		if (access(path, R_OK) == 0)
			return true;
		next += len;
	}
	return false;
}
