# The side process, and the archive of its code that timem-avail and the unit tests share.
# libpfm4 comes first, since PAPI's prefix often has a copy that would hide the one asked for.
PROBE_CPPFLAGS = $(AM_CPPFLAGS) $(PFM_CPPFLAGS) $(PAPI_CPPFLAGS) $(HWLOC_CPPFLAGS) \
	$(ROCM_SMI_CPPFLAGS)
PROBE_LIBS = libprobe.a libtimem.a $(PFM_LIBS) $(PAPI_LIBS) $(DL_LIBS)

pkglibexec_PROGRAMS += timem-probe
timem_probe_SOURCES = src/cli/timem_probe.c
timem_probe_LDADD = $(PROBE_LIBS) $(HWLOC_LIBS)
timem_probe_DEPENDENCIES = libprobe.a libtimem.a

noinst_LIBRARIES += libprobe.a
libprobe_a_CPPFLAGS = $(PROBE_CPPFLAGS)
libprobe_a_SOURCES = src/probe/cores.c src/probe/probe.h
