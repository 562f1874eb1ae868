# One library for each row of base/modules.def.
helper_PROGRAMS += preload/timem-threads.so
preload_timem_threads_so_SOURCES = src/libpreload/modules/threads.c
preload_timem_threads_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_threads_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_threads_so_LDADD = $(DL_LIBS)

MODULE_SUPPORT = src/libpreload/modules/address_map.c
MODULE_LOOKUP = src/libpreload/modules/lookup.c
MODULE_VENDOR = $(MODULE_SUPPORT) $(MODULE_LOOKUP) src/libpreload/modules/vendor.c
MODULE_NAMES = \
	$(MODULE_SUPPORT) \
	src/libpreload/modules/image.c \
	src/libpreload/modules/names.c \
	src/libpreload/modules/symbols.c

helper_PROGRAMS += preload/timem-heap.so
preload_timem_heap_so_SOURCES = \
	$(MODULE_VENDOR) \
	src/libpreload/modules/heap.c \
	src/libpreload/modules/heap_blocks.c \
	src/libpreload/modules/heap_device.c \
	src/libpreload/modules/heap_sanitizer.c
preload_timem_heap_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_heap_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_heap_so_LDADD = $(DL_LIBS)

helper_PROGRAMS += preload/timem-openmp.so
preload_timem_openmp_so_SOURCES = \
	$(MODULE_NAMES) \
	src/libpreload/modules/openmp.c \
	src/libpreload/modules/openmp_start.c
preload_timem_openmp_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_openmp_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_openmp_so_LDADD = $(DL_LIBS)

helper_PROGRAMS += preload/timem-kokkos.so
preload_timem_kokkos_so_SOURCES = \
	src/libpreload/modules/kokkos.c \
	src/libpreload/modules/kokkos_variables.c
preload_timem_kokkos_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_kokkos_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_kokkos_so_LDADD = $(DL_LIBS)

helper_PROGRAMS += preload/timem-functions.so
preload_timem_functions_so_SOURCES = $(MODULE_NAMES) src/libpreload/modules/functions.c
preload_timem_functions_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_functions_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_functions_so_LDADD = $(DL_LIBS)

helper_PROGRAMS += preload/timem-nccl.so
preload_timem_nccl_so_SOURCES = $(MODULE_VENDOR) src/libpreload/modules/nccl.c
preload_timem_nccl_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_nccl_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_nccl_so_LDADD = $(DL_LIBS)
