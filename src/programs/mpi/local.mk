# Links no MPI.
if HAVE_JANSSON
bin_PROGRAMS += timem-mpi
man_MANS += man/timem-mpi.1
endif
timem_mpi_DEPENDENCIES = libgather.a libread.a $(MEASURING_LIBS)
timem_mpi_LDADD = $(timem_mpi_DEPENDENCIES) $(JANSSON_LIBS)
timem_mpi_SOURCES = \
	src/programs/mpi/job_outputs.c \
	src/programs/mpi/main.c \
	src/programs/mpi/rank.c \
	src/programs/mpi/relaunch.c
