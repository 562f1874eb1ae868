# The mpi module.  backend.h describes its two layers.
helper_PROGRAMS += preload/timem-mpi.so
preload_timem_mpi_so_SOURCES = \
	src/libpreload/modules/lookup.c \
	src/libpreload/modules/mpi/hooks.c \
	src/libpreload/modules/mpi/intercept.c \
	src/libpreload/modules/mpi/match.c

MPI_BACKEND_FILES = \
	src/libpreload/modules/mpi/backend/bytes.c \
	src/libpreload/modules/mpi/backend/channel.c \
	src/libpreload/modules/mpi/backend/entry.c \
	src/libpreload/modules/mpi/backend/gather.c \
	src/libpreload/modules/mpi/backend/persistent.c

# Only configure knows the back ends' names and compilers, so to automake they are data.
mpibackenddir = $(pkglibdir)
mpibackend_DATA = $(MPI_BACKENDS)
CLEANFILES += $(MPI_BACKENDS)
EXTRA_DIST += $(MPI_BACKEND_FILES)

preload/timem-mpi-%.so: $(MPI_BACKEND_FILES) $(INCLUDED_FILES) config.h Makefile
	$(AM_V_GEN)$(MKDIR_P) preload && \
	for pair in $(MPI_COMPILERS); do \
		case $$pair in '$*='*) mpicc=$${pair#*=};; esac; \
	done && \
	"$$mpicc" $(DEFS) -DBUILT_FOR='"$*"' -I. $(AM_CPPFLAGS) $(CPPFLAGS) \
		$(PRELOAD_CFLAGS) $(CFLAGS) $(PRELOAD_LINK_FLAGS) $(LDFLAGS) -o $@ \
		$(MPI_BACKEND_FILES:%=$(srcdir)/%)
