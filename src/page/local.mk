# The HTML report, and what it shares with the trace.
libtimem_a_SOURCES += \
	src/page/axis.c src/page/axis.h \
	src/page/chart.c src/page/chart.h \
	src/page/crowd.c src/page/crowd.h \
	src/page/details.c \
	src/page/grid.c src/page/grid.h \
	src/page/headline.c \
	src/page/history.c \
	src/page/html.c src/page/html.h \
	src/page/nodes.c \
	src/page/page.c src/page/page.h \
	src/page/parts.h \
	src/page/ranks.c \
	src/page/runs.c \
	src/page/spans.c src/page/spans.h \
	src/report/course.c src/report/course.h \
	src/report/lanes.c src/report/lanes.h \
	src/report/shorten.c src/report/shorten.h
nodist_libtimem_a_SOURCES = src/page/embedded.c
dist_doc_DATA += docs/pages.md docs/report.png
CLEANFILES += src/page/embedded.c
EXTRA_DIST += src/page/embed.awk src/page/page.css src/page/page.js

src/page/embedded.c: src/page/embed.awk src/page/page.css src/page/page.js
	$(AM_V_GEN)$(MKDIR_P) src/page && $(AWK) -f $(srcdir)/src/page/embed.awk \
		$(srcdir)/src/page/page.css $(srcdir)/src/page/page.js >$@.tmp && mv $@.tmp $@

.PHONY: lint-script
lint-script:
	tsc --allowJs --checkJs --strict --noEmit --target es2020 --skipLibCheck \
		$(srcdir)/src/page/page.js
