# timem-avail.  The topology is in the probe's archive, for any program that links hwloc.
bin_PROGRAMS += timem-avail
timem_avail_LDADD = $(PROBE_LIBS) $(HWLOC_LIBS)
timem_avail_DEPENDENCIES = libprobe.a libtimem.a
timem_avail_SOURCES = \
	src/avail/answer.c src/avail/answer.h \
	src/avail/attempt.c src/avail/attempt.h \
	src/avail/build.c \
	src/avail/events.c \
	src/avail/gpus.c \
	src/avail/isolate.c src/avail/isolate.h \
	src/avail/limits.c \
	src/avail/listing.c src/avail/listing.h \
	src/avail/metrics.c \
	src/avail/natives.c \
	src/avail/presets.c \
	src/avail/remedy.c src/avail/remedy.h \
	src/avail/section.h \
	src/avail/settings.c \
	src/avail/table.c src/avail/table.h \
	src/avail/topology.c \
	src/avail/trial.c src/avail/trial.h \
	src/avail/unit.h \
	src/cli/timem_avail.c

libprobe_a_SOURCES += src/probe/topology.c src/probe/topology.h

# The tests build this one themselves, once for each function that it replaces.
EXTRA_DIST += tests/libs/unruly.c
