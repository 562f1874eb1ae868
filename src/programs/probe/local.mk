pkglibexec_PROGRAMS += timem-probe
timem_probe_CPPFLAGS = $(HWINFO_CPPFLAGS) $(ROCM_SMI_CPPFLAGS)
timem_probe_DEPENDENCIES = libhwinfo.a libsources.a libjob.a $(BASE_LIBS)
timem_probe_LDADD = $(timem_probe_DEPENDENCIES) $(HWINFO_LIBS)
timem_probe_SOURCES = \
	src/programs/probe/amd.c \
	src/programs/probe/amdgpu.c \
	src/programs/probe/cores.c \
	src/programs/probe/demangle.c \
	src/programs/probe/events.c \
	src/programs/probe/gpus.c \
	src/programs/probe/kfd.c \
	src/programs/probe/library.c \
	src/programs/probe/main.c \
	src/programs/probe/members.c \
	src/programs/probe/nvidia.c \
	src/programs/probe/nvml.c \
	src/programs/probe/reader.c \
	src/programs/probe/rocm.c \
	src/programs/probe/visible.c

if HAVE_ROCM_SMI
timem_probe_SOURCES += src/programs/probe/rocm_lock.c
# So that rocm-smi gets the shm_open of rocm_lock.c.
timem_probe_LDFLAGS = -Wl,--export-dynamic
endif
