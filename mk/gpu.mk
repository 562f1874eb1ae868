# GPUs and CPU energy.
libtimem_a_SOURCES += \
	src/gpu/figures.c src/gpu/figures.h \
	src/gpu/tally.c src/gpu/tally.h \
	src/gpu/vendor.c src/gpu/vendor.h \
	src/gpu/watch.c src/gpu/watch.h \
	src/metric/gpu.c src/metric/gpu.def \
	src/source/energy.c \
	src/source/gpu.c \
	src/source/rapl.c src/source/rapl.h \
	src/wire/gpu.h

libprobe_a_SOURCES += \
	src/probe/backend.h \
	src/probe/gpus.c \
	src/probe/library.c src/probe/library.h \
	src/probe/members.c src/probe/members.h \
	src/probe/nvidia.c \
	src/probe/nvml.c src/probe/nvml.h \
	src/probe/reader.c src/probe/reader.h \
	src/probe/visible.c src/probe/visible.h

if HAVE_ROCM_SMI
libprobe_a_SOURCES += \
	src/probe/amd.c \
	src/probe/kfd.c src/probe/kfd.h \
	src/probe/rocm.c src/probe/rocm.h
# Not in the archive, so that no other program gets its shm_open.
timem_probe_SOURCES += src/probe/rocm_lock.c
timem_probe_LDFLAGS = -Wl,--export-dynamic
endif
