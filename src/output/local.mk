noinst_LIBRARIES += liboutput.a
liboutput_a_SOURCES = \
	src/output/compat/bsd.c \
	src/output/compat/gnu.c \
	src/output/compat/timemory.c \
	src/output/csv/csv.c \
	src/output/csv/rows.c \
	src/output/csv/timeline.c \
	src/output/html/axis.c \
	src/output/html/chart.c \
	src/output/html/details.c \
	src/output/html/headline.c \
	src/output/html/history.c \
	src/output/html/html.c \
	src/output/html/html_table.c \
	src/output/html/nodes.c \
	src/output/html/page.c \
	src/output/html/profile.c \
	src/output/html/rank_chart.c \
	src/output/html/ranks.c \
	src/output/html/runs.c \
	src/output/html/scaling.c \
	src/output/html/spans.c \
	src/output/html/stacked.c \
	src/output/json.c \
	src/output/markdown/code.c \
	src/output/markdown/markdown.c \
	src/output/stacks/folded.c \
	src/output/stacks/pprof.c \
	src/output/text/counters.c \
	src/output/text/gpus.c \
	src/output/text/layouts.c \
	src/output/text/lines.c \
	src/output/text/profile.c \
	src/output/text/scaling.c \
	src/output/text/table_layout.c \
	src/output/text/tables.c \
	src/output/text/text.c \
	src/output/trace/region_spans.c \
	src/output/trace/trace.c \
	src/output/view/attributes.c \
	src/output/view/counters.c \
	src/output/view/device_spans.c \
	src/output/view/headline.c \
	src/output/view/kernel_tables.c \
	src/output/view/lanes.c \
	src/output/view/memory.c \
	src/output/view/preload_tables.c \
	src/output/view/profile_tables.c \
	src/output/view/programs_table.c \
	src/output/view/region_table.c \
	src/output/view/resampled_timeline.c \
	src/output/view/scaling.c \
	src/output/view/summary_tables.c \
	src/output/view/table.c

# The page's style and script.
EMBEDDED = src/output/html/embed.awk src/output/html/page.css src/output/html/page.js \
	src/output/html/flame.js
nodist_liboutput_a_SOURCES = src/output/html/embedded.c
CLEANFILES += src/output/html/embedded.c
EXTRA_DIST += $(EMBEDDED)

src/output/html/embedded.c: $(EMBEDDED)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(AWK) -f $(EMBEDDED:%=$(srcdir)/%) >$@.tmp && mv $@.tmp $@
