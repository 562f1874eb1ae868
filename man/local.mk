man_MANS = man/timem.1 man/timem-avail.1 man/timem-bench.1 man/timem-run.1
CLEANFILES += $(man_MANS)
EXTRA_DIST += man/timem.1.in man/timem-avail.1.in man/timem-mpi.1.in man/timem-report.1.in \
	man/timem-bench.1.in man/timem-run.1.in man/list-metrics.awk

man/%.1: man/%.1.in man/list-metrics.awk src/record/metrics.def Makefile
	$(AM_V_GEN)$(MKDIR_P) man && \
	$(AWK) -f $(srcdir)/man/list-metrics.awk $(srcdir)/src/record/metrics.def $< | \
	$(SED) -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]docdir@|$(docdir)|' >$@.tmp && mv $@.tmp $@
