# One library for each row of wire/modules.def.
helper_PROGRAMS += preload/timem-threads.so
preload_timem_threads_so_SOURCES = src/preload/modules/threads.c src/preload/modules/pages.h
preload_timem_threads_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_threads_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_threads_so_LDADD = $(DL_LIBS)

EXTRA_DIST += tests/modules

MODULE_SUPPORT = \
	src/preload/modules/address_map.c src/preload/modules/address_map.h \
	src/preload/modules/object.h src/preload/modules/pages.h src/preload/sanitizers.h
MODULE_LOOKUP = src/preload/modules/lookup.c src/preload/modules/lookup.h
MODULE_VENDOR = $(MODULE_SUPPORT) $(MODULE_LOOKUP) \
	src/preload/modules/vendor.c src/preload/modules/vendor.h
MODULE_NAMES = $(MODULE_SUPPORT) \
	src/preload/modules/image.c src/preload/modules/image.h \
	src/preload/modules/names.c src/preload/modules/names.h \
	src/preload/modules/symbols.c src/preload/modules/symbols.h

helper_PROGRAMS += preload/timem-heap.so
preload_timem_heap_so_SOURCES = $(MODULE_VENDOR) \
	src/preload/modules/heap.c src/preload/modules/heap.h \
	src/preload/modules/heap_blocks.c \
	src/preload/modules/heap_device.c \
	src/preload/modules/heap_sanitizer.c
preload_timem_heap_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_heap_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_heap_so_LDADD = $(DL_LIBS)

helper_PROGRAMS += preload/timem-openmp.so
preload_timem_openmp_so_SOURCES = $(MODULE_NAMES) \
	src/preload/modules/openmp.c src/preload/modules/ompt.h \
	src/preload/modules/openmp_start.c
preload_timem_openmp_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_openmp_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_openmp_so_LDADD = $(DL_LIBS)

helper_PROGRAMS += preload/timem-kokkos.so
preload_timem_kokkos_so_SOURCES = src/preload/modules/kokkos.c \
	src/preload/modules/kokkos_variables.c src/preload/modules/kokkos_variables.h
preload_timem_kokkos_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_kokkos_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_kokkos_so_LDADD = $(DL_LIBS)

helper_PROGRAMS += preload/timem-functions.so
preload_timem_functions_so_SOURCES = $(MODULE_NAMES) src/preload/modules/functions.c
preload_timem_functions_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_functions_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_functions_so_LDADD = $(DL_LIBS)

helper_PROGRAMS += preload/timem-nccl.so
preload_timem_nccl_so_SOURCES = $(MODULE_VENDOR) src/preload/modules/nccl.c
preload_timem_nccl_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_nccl_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_nccl_so_LDADD = $(DL_LIBS)
