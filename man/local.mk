man_MANS = man/timem.1 man/timem-avail.1
CLEANFILES += $(man_MANS)
EXTRA_DIST += man/timem.1.in man/timem-avail.1.in man/timem-mpi.1.in man/list-metrics.awk

MAKE_PAGE = $(MKDIR_P) man && \
	$(AWK) -f $(srcdir)/man/list-metrics.awk $(srcdir)/src/metric/metrics.def $(srcdir)/$@.in | \
	$(SED) -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]docdir@|$(docdir)|' >$@.tmp && mv $@.tmp $@

man/timem.1: man/timem.1.in man/list-metrics.awk src/metric/metrics.def Makefile
	$(AM_V_GEN)$(MAKE_PAGE)

man/timem-avail.1: man/timem-avail.1.in man/list-metrics.awk Makefile
	$(AM_V_GEN)$(MAKE_PAGE)

man/timem-mpi.1: man/timem-mpi.1.in man/list-metrics.awk Makefile
	$(AM_V_GEN)$(MAKE_PAGE)
