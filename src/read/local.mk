# Reading records back with jansson, and merging them: what timem-mpi and timem-report share.
if HAVE_JANSSON
noinst_LIBRARIES += libtimem-read.a
endif
libtimem_read_a_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CPPFLAGS)
libtimem_read_a_SOURCES = \
	src/merge/conclude.c src/merge/inside.c src/merge/series.c src/merge/timelines.c \
	src/merge/merge.c src/merge/merge.h \
	src/mpi/binding.c src/mpi/binding.h \
	src/mpi/depot.c src/mpi/depot.h \
	src/mpi/job.c src/mpi/job.h \
	src/read/arena.c src/read/arena.h \
	src/read/check.c src/read/check.h \
	src/read/inside.c src/read/original.c src/read/series.c \
	src/read/part.c src/read/part.h \
	src/read/read.c src/read/read.h \
	src/read/saved.c src/read/saved.h \
	src/read/values.c src/read/values.h

libtimem_a_SOURCES += src/metric/round.c src/metric/round.h
