bin_PROGRAMS += timem-avail
timem_avail_DEPENDENCIES = libhwinfo.a $(MEASURING_LIBS)
timem_avail_LDADD = $(timem_avail_DEPENDENCIES) $(HWINFO_LIBS)
timem_avail_SOURCES = \
	src/programs/avail/answer.c \
	src/programs/avail/build.c \
	src/programs/avail/events.c \
	src/programs/avail/gpus.c \
	src/programs/avail/isolate.c \
	src/programs/avail/limits.c \
	src/programs/avail/listing.c \
	src/programs/avail/main.c \
	src/programs/avail/metrics.c \
	src/programs/avail/remedy.c \
	src/programs/avail/settings.c \
	src/programs/avail/table.c \
	src/programs/avail/topology.c \
	src/programs/avail/trial.c
