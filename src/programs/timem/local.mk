# Links libc alone.
bin_PROGRAMS += timem
timem_SOURCES = src/programs/timem/main.c
timem_LDADD = $(MEASURING_LIBS)
timem_LDFLAGS = $(STATIC_LDFLAGS)
