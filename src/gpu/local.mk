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

# Simulated libraries, which the tests link under a vendor's name.  Without libtool, a shared
# object is a program with other flags.  Like the real ones, they are never sanitized.
check_PROGRAMS += tests/libs/nvml.so tests/libs/nvml_old.so tests/libs/rocm.so
tests_libs_nvml_so_SOURCES = tests/libs/nvml.c tests/libs/dial.h
tests_libs_nvml_so_CFLAGS = $(WARN_CFLAGS) -fPIC
tests_libs_nvml_so_LDFLAGS = -shared
tests_libs_nvml_old_so_SOURCES = tests/libs/nvml.c
tests_libs_nvml_old_so_CFLAGS = $(WARN_CFLAGS) -fPIC -DOLD_DRIVER
tests_libs_nvml_old_so_LDFLAGS = -shared
tests_libs_rocm_so_SOURCES = tests/libs/rocm.c
tests_libs_rocm_so_CFLAGS = $(WARN_CFLAGS) -fPIC
tests_libs_rocm_so_LDFLAGS = -shared

check_PROGRAMS += tests/unit/gpu_survey
tests_unit_gpu_survey_LDADD = libtimem.a

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_gpu_figures tests/unit/test_gpu_tally \
	tests/unit/test_gpu_visible
tests_unit_test_gpu_figures_LDADD = $(UNIT_LIBS)
tests_unit_test_gpu_tally_LDADD = $(UNIT_LIBS)
tests_unit_test_gpu_visible_LDADD = libprobe.a $(UNIT_LIBS)
endif
