/*
 * Kernels and regions, through the Kokkos Tools interface. Kokkos fences the device around each
 * callback unless the tool declines, so a kernel's region lasts as long as the kernel does.
 */
#include "config.h"

#include "libpreload/module.h"

/* Kokkos loads this library by its path, even in a process that has dropped LD_PRELOAD. */
#pragma weak timem_helper_api

static bool is_wanted(void)
{
	return &timem_helper_api && timem_helper_api.wants(MODULE_KOKKOS);
}

static void begin(enum frame_kind kind, const char *name)
{
	if (!is_wanted())
		return;
	timem_helper_api.found(MODULE_KOKKOS);
	timem_helper_api.push(kind, name);
}

static void end(enum frame_kind kind)
{
	if (is_wanted())
		timem_helper_api.pop(kind, NULL);
}

static void begin_kernel(const char *name, uint32_t device, uint64_t *kernel)
{
	(void)device;
	*kernel = 0;
	begin(FRAME_KOKKOS_KERNEL, name);
}

static void end_kernel(uint64_t kernel)
{
	(void)kernel;
	end(FRAME_KOKKOS_KERNEL);
}

static void begin_region(const char *name)
{
	begin(FRAME_KOKKOS_REGION, name);
}

static void end_region(void)
{
	end(FRAME_KOKKOS_REGION);
}

#define CALLBACK(name, function) HOOK __typeof__(function)(name) __attribute__((alias(#function)))

CALLBACK(kokkosp_begin_parallel_for, begin_kernel);
CALLBACK(kokkosp_begin_parallel_reduce, begin_kernel);
CALLBACK(kokkosp_begin_parallel_scan, begin_kernel);
CALLBACK(kokkosp_end_parallel_for, end_kernel);
CALLBACK(kokkosp_end_parallel_reduce, end_kernel);
CALLBACK(kokkosp_end_parallel_scan, end_kernel);
CALLBACK(kokkosp_push_profile_region, begin_region);
CALLBACK(kokkosp_pop_profile_region, end_region);
