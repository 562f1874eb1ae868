# One library for each row of wire/modules.def.
helper_PROGRAMS += preload/timem-threads.so
preload_timem_threads_so_SOURCES = src/preload/modules/threads.c
preload_timem_threads_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_threads_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_threads_so_LDADD = $(DL_LIBS)
