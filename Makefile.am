ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/src -DPKGLIBEXECDIR='"$(pkglibexecdir)"'
AM_CFLAGS = $(WARN_CFLAGS) $(SANITIZE_CFLAGS)

bin_PROGRAMS =
pkglibexec_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
CLEANFILES =
DISTCLEANFILES = config.summary
EXTRA_DIST = README.md bootstrap bench docs .clang-format .clang-tidy

include src/local.mk
include src/probe/local.mk
include tests/local.mk
include mk/counters.mk
include mk/gpu.mk
include mk/lint.mk
