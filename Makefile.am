ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/src
AM_CFLAGS = $(WARN_CFLAGS) $(SANITIZE_CFLAGS)

bin_PROGRAMS =
pkglibexec_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
CLEANFILES =
CLEAN_DIRECTORIES =
DISTCLEANFILES = config.summary
EXTRA_DIST = README.md bootstrap .clang-format .clang-tidy
dist_doc_DATA = examples/faults.c examples/pages.c docs/report.png $(wildcard $(srcdir)/docs/*.md)

include man/local.mk
include src/local.mk
include share/local.mk
include python/local.mk
include tests/local.mk
include tests/fuzz/local.mk
include bench/local.mk
include mk/lint.mk

clean-local:
	rm -rf $(CLEAN_DIRECTORIES)

# The directories that are timem's alone, unless someone has put more into them.
uninstall-hook:
	rmdir "$(DESTDIR)$(pkgdatadir)/python/timem" "$(DESTDIR)$(pkgdatadir)/python" \
		"$(DESTDIR)$(pkglibdir)" "$(DESTDIR)$(pkglibexecdir)" "$(DESTDIR)$(pkgdatadir)" \
		"$(DESTDIR)$(modulefiledir)" "$(DESTDIR)$(docdir)" 2>/dev/null || :
