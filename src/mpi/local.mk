include src/read/local.mk

# timem-mpi, which reads records back with jansson.  It links no MPI.
if HAVE_JANSSON
bin_PROGRAMS += timem-mpi
man_MANS += man/timem-mpi.1
endif
timem_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CPPFLAGS)
timem_mpi_LDADD = libtimem-read.a libtimem.a $(JANSSON_LIBS)
timem_mpi_DEPENDENCIES = libtimem-read.a libtimem.a
timem_mpi_SOURCES = \
	src/cli/job_outputs.c src/cli/job_outputs.h \
	src/cli/rank.c src/cli/rank.h \
	src/cli/relaunch.c src/cli/relaunch.h \
	src/cli/timem_mpi.c \
	src/mpi/detect.c src/mpi/detect.h \
	src/mpi/finalize.c src/mpi/finalize.h \
	src/mpi/gather.c src/mpi/gather.h \
	src/mpi/identity.c src/mpi/identity.h \
	src/mpi/meeting.c src/mpi/meeting.h
