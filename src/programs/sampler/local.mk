if HAVE_LIBDW
pkglibexec_PROGRAMS += timem-sampler
endif
timem_sampler_CPPFLAGS = $(SYMBOLS_CPPFLAGS)
timem_sampler_DEPENDENCIES = libsymbols.a libjob.a $(BASE_LIBS)
timem_sampler_LDADD = $(timem_sampler_DEPENDENCIES) $(SYMBOLS_LIBS) $(DL_LIBS) -lpthread
timem_sampler_SOURCES = \
	src/programs/sampler/binary.c \
	src/programs/sampler/cfi.c \
	src/programs/sampler/channel.c \
	src/programs/sampler/frame_search.c \
	src/programs/sampler/function.c \
	src/programs/sampler/jit.c \
	src/programs/sampler/main.c \
	src/programs/sampler/perf_feed.c \
	src/programs/sampler/perf_records.c \
	src/programs/sampler/process.c \
	src/programs/sampler/python.c \
	src/programs/sampler/python_code.c \
	src/programs/sampler/python_memory.c \
	src/programs/sampler/python_pairing.c \
	src/programs/sampler/python_thread.c \
	src/programs/sampler/queue.c \
	src/programs/sampler/stacks.c \
	src/programs/sampler/timer_feed.c \
	src/programs/sampler/unwind.c \
	src/programs/sampler/waits.c
