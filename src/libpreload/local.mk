# The preloaded helper and its modules.  Without libtool, a shared library is a program with other
# flags.  They are never sanitized, since they go into programs that are not.
include_HEADERS = src/libpreload/timem.h

PRELOAD_CFLAGS = $(WARN_CFLAGS) -fPIC -fvisibility=hidden -pthread
# Bound at load, so that the loader is not entered again from inside malloc or a signal handler.
PRELOAD_LINK_FLAGS = -shared -Wl,-z,now -Wl,-z,nodelete
# Set by pattern: automake's own way takes three lines for each library.
src/libpreload/%.o: AM_CFLAGS = $(PRELOAD_CFLAGS)
preload/%.so: AM_CFLAGS = $(PRELOAD_CFLAGS)
preload/%.so: AM_LDFLAGS = $(PRELOAD_LINK_FLAGS)
preload/%.so: LDADD = $(DL_LIBS)
# For code that runs between a call and its function, where vector registers hold arguments.  It
# comes last, since a flag of the user's such as -mavx2 would undo it.
if ON_X86_64
KEEP_VECTORS = -mno-sse -mno-mmx -fno-lto
endif
src/libpreload/%calls.o src/libpreload/core/%slow_path.o: override CFLAGS += $(KEEP_VECTORS)

helperdir = $(pkglibdir)
helper_PROGRAMS = preload/libtimem-preload.so
# With flags of its own, it gets its own object of scan.c, which libbase.a also has.
preload_libtimem_preload_so_CFLAGS = $(PRELOAD_CFLAGS)
preload_libtimem_preload_so_LDFLAGS = $(PRELOAD_LINK_FLAGS) -Wl,-soname,libtimem-preload.so
preload_libtimem_preload_so_SOURCES = \
	src/base/scan.c \
	src/libpreload/core/attach.c \
	src/libpreload/core/calls.c \
	src/libpreload/core/child_cache.c \
	src/libpreload/core/quick_clock.c \
	src/libpreload/core/slow_path.c \
	src/libpreload/core/spans.c \
	src/libpreload/core/sandbox.c \
	src/libpreload/core/shm.c \
	src/libpreload/core/components.c \
	src/libpreload/core/hooks.c \
	src/libpreload/core/loose_ranges.c \
	src/libpreload/core/pause.c \
	src/libpreload/core/regions.c \
	src/libpreload/core/thread_state.c \
	src/libpreload/core/timemory.c \
	src/libpreload/core/thread_counters.c

include src/libpreload/modules/local.mk
include src/libpreload/modules/kernels/local.mk
include src/libpreload/modules/mpi/local.mk

# The loader of a 32-bit program complains of a 64-bit library in LD_PRELOAD.  So on x86-64 the paths
# go through $PLATFORM, which leads such a program to an empty library of its own kind.
if HAVE_32BIT_STUB
EMPTY_LIBRARY = preload/empty32.so
$(EMPTY_LIBRARY):
	$(AM_V_GEN)$(MKDIR_P) preload && $(CC) $(STUB32_FLAGS) -x c /dev/null -o $@

# Lays out the directory "platform" in the working directory, beside the libraries.
LINK_PLATFORMS = rm -rf platform && mkdir -p platform/i686 && \
	for name in x86_64 haswell xeon_phi; do ln -s .. platform/$$name; done && \
	ln -s i686 platform/i586 && \
	for file in $(helper_PROGRAMS); do ln -s ../../empty32.so "platform/i686/$${file\#\#*/}"; done

preload/platform.stamp: Makefile $(EMPTY_LIBRARY)
	$(AM_V_GEN)cd preload && $(LINK_PLATFORMS) && touch platform.stamp

helper_DATA = $(EMPTY_LIBRARY)
noinst_DATA = preload/platform.stamp
CLEANFILES += $(EMPTY_LIBRARY) preload/platform.stamp
else
LINK_PLATFORMS = :
endif
CLEAN_DIRECTORIES += preload/platform

# The link in libdir is for Fortran and the like, which must link the helper to call it.
install-data-hook:
	cd "$(DESTDIR)$(helperdir)" && $(LINK_PLATFORMS)
	ln -sf $(PACKAGE)/libtimem-preload.so "$(DESTDIR)$(libdir)/libtimem-preload.so"

uninstall-local:
	rm -rf "$(DESTDIR)$(helperdir)/platform" "$(DESTDIR)$(libdir)/libtimem-preload.so"
