helper_PROGRAMS += preload/timem-kernels.so preload/timem-kernels-hip.so
# With flags of its own, it gets its own object of scan.c, which libbase.a also has.
preload_timem_kernels_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_kernels_so_SOURCES = \
	$(MODULE_VENDOR) \
	src/base/scan.c \
	src/libpreload/modules/kernels/batches.c \
	src/libpreload/modules/kernels/cuda.c \
	src/libpreload/modules/kernels/cupti_load.c \
	src/libpreload/modules/kernels/hip.c \
	src/libpreload/modules/kernels/hip_load.c \
	src/libpreload/modules/kernels/opencl.c \
	src/libpreload/modules/kernels/opencl_queues.c \
	src/libpreload/modules/kernels/table.c
preload_timem_kernels_hip_so_SOURCES = src/libpreload/modules/kernels/hip_entry.c
