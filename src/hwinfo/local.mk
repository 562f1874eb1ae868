# libpfm4 comes first, since PAPI's prefix often has a copy that would hide the one asked for.
HWINFO_CPPFLAGS = $(AM_CPPFLAGS) $(PFM_CPPFLAGS) $(PAPI_CPPFLAGS) $(HWLOC_CPPFLAGS)
HWINFO_LIBS = $(PFM_LIBS) $(PAPI_LIBS) $(DL_LIBS) $(HWLOC_LIBS)

noinst_LIBRARIES += libhwinfo.a
libhwinfo_a_CPPFLAGS = $(HWINFO_CPPFLAGS)
libhwinfo_a_SOURCES = \
	src/hwinfo/events.c \
	src/hwinfo/natives.c \
	src/hwinfo/presets.c \
	src/hwinfo/topology.c
