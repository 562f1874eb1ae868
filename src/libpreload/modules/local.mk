# One library for each row of base/modules.def.
helper_PROGRAMS += preload/timem-threads.so
preload_timem_threads_so_SOURCES = src/libpreload/modules/threads.c src/libpreload/modules/thread_start.c

# Not a module of --preload, but what --profile falls back to.
helper_PROGRAMS += preload/timem-timer.so
preload_timem_timer_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_timer_so_SOURCES = \
	src/base/scan.c \
	src/libpreload/core/sandbox.c \
	src/libpreload/modules/thread_start.c \
	src/libpreload/modules/timer.c

MODULE_VENDOR = src/libpreload/modules/address_map.c src/libpreload/modules/lookup.c
MODULE_NAMES = \
	src/libpreload/modules/address_map.c \
	src/libpreload/modules/image.c \
	src/libpreload/modules/names.c \
	src/libpreload/modules/planner.c

helper_PROGRAMS += preload/timem-heap.so
preload_timem_heap_so_SOURCES = \
	$(MODULE_VENDOR) \
	src/libpreload/modules/heap.c \
	src/libpreload/modules/heap_blocks.c \
	src/libpreload/modules/heap_device.c \
	src/libpreload/modules/heap_sanitizer.c

helper_PROGRAMS += preload/timem-openmp.so
preload_timem_openmp_so_SOURCES = \
	$(MODULE_NAMES) \
	src/libpreload/modules/openmp.c \
	src/libpreload/modules/openmp_start.c

helper_PROGRAMS += preload/timem-kokkos.so
preload_timem_kokkos_so_SOURCES = \
	src/libpreload/modules/kokkos.c \
	src/libpreload/modules/kokkos_variables.c

helper_PROGRAMS += preload/timem-functions.so
preload_timem_functions_so_SOURCES = $(MODULE_NAMES) src/libpreload/modules/functions.c

helper_PROGRAMS += preload/timem-python.so
preload_timem_python_so_SOURCES = \
	src/libpreload/modules/lookup.c \
	src/libpreload/modules/python.c \
	src/libpreload/modules/python_api.c \
	src/libpreload/modules/python_calls.c

# Not a module of --preload, but that of --functions.
if CAN_PATCH
helper_PROGRAMS += preload/timem-patch.so preload/timem-start.so
endif
preload_timem_patch_so_SOURCES = \
	src/libpreload/modules/address_map.c \
	src/libpreload/modules/patch/apply.c \
	src/libpreload/modules/patch/calls.c \
	src/libpreload/modules/patch/jumps.c \
	src/libpreload/modules/patch/objects.c \
	src/libpreload/modules/patch/stubs.S \
	src/libpreload/modules/planner.c

# What the copies that timem-run writes need.
preload_timem_start_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_start_so_LDFLAGS = $(PRELOAD_LINK_FLAGS) -Wl,-z,initfirst
preload_timem_start_so_SOURCES = src/base/locate.c src/libpreload/modules/start.c

# The example of a user's own measurement, for `timem-run --load faults`.
helper_PROGRAMS += preload/timem-component-faults.so
preload_timem_component_faults_so_CPPFLAGS = -I$(srcdir)/src/libpreload
preload_timem_component_faults_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_component_faults_so_SOURCES = examples/faults.c

helper_PROGRAMS += preload/timem-nccl.so
preload_timem_nccl_so_SOURCES = $(MODULE_VENDOR) src/libpreload/modules/nccl.c

helper_PROGRAMS += preload/timem-ranges.so
preload_timem_ranges_so_SOURCES = \
	$(MODULE_VENDOR) \
	src/libpreload/modules/ranges/nvtx.c \
	src/libpreload/modules/ranges/profiler_calls.c \
	src/libpreload/modules/ranges/roctx.c
