# The mpi module.  backend.h tells of its two layers.
helper_PROGRAMS += preload/timem-mpi.so
preload_timem_mpi_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_timem_mpi_so_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload_timem_mpi_so_LDADD = $(DL_LIBS)
preload_timem_mpi_so_SOURCES = $(MODULE_LOOKUP) \
	src/preload/mpi/backend.h \
	src/preload/mpi/function.h \
	src/preload/mpi/functions.def \
	src/preload/mpi/hooks.c \
	src/preload/mpi/intercept.c src/preload/mpi/intercept.h \
	src/preload/mpi/match.c src/preload/mpi/match.h

MPI_BACKEND_FILES = \
	src/preload/mpi/backend/bytes.c src/preload/mpi/backend/bytes.h \
	src/preload/mpi/backend/channel.c src/preload/mpi/backend/channel.h \
	src/preload/mpi/backend/entry.c \
	src/preload/mpi/backend/gather.c src/preload/mpi/backend/gather.h \
	src/preload/mpi/backend/persistent.c src/preload/mpi/backend/persistent.h
MPI_BACKEND_INCLUDES = src/base/clock.h src/base/util.h src/preload/module.h \
	src/preload/mpi/backend.h src/preload/mpi/function.h \
	src/wire/events.h src/wire/finalize.h src/wire/modules.def src/wire/preload.h

# Only configure knows the back ends' names and compilers, so to automake they are data.
mpibackenddir = $(pkglibdir)
mpibackend_DATA = $(MPI_BACKENDS)
CLEANFILES += $(MPI_BACKENDS)
EXTRA_DIST += $(MPI_BACKEND_FILES) tests/mpi

preload/timem-mpi-%.so: $(MPI_BACKEND_FILES) $(MPI_BACKEND_INCLUDES) config.h Makefile
	$(AM_V_GEN)$(MKDIR_P) preload && \
	for pair in $(MPI_COMPILERS); do \
		case $$pair in '$*='*) mpicc=$${pair#*=};; esac; \
	done && \
	"$$mpicc" $(DEFS) -DBUILT_FOR='"$*"' -I. $(AM_CPPFLAGS) $(CPPFLAGS) \
		$(PRELOAD_CFLAGS) $(CFLAGS) $(PRELOAD_LINK_FLAGS) $(LDFLAGS) -o $@ \
		$$(for file in $(MPI_BACKEND_FILES); do \
			case $$file in *.c) echo "$(srcdir)/$$file";; esac; \
		done)
