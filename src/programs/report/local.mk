if HAVE_JANSSON
bin_PROGRAMS += timem-report
man_MANS += man/timem-report.1
endif
timem_report_DEPENDENCIES = libread.a $(REPORTING_LIBS)
timem_report_LDADD = $(timem_report_DEPENDENCIES) $(JANSSON_LIBS) -lm
timem_report_SOURCES = \
	src/programs/report/compare.c \
	src/programs/report/compare_functions.c \
	src/programs/report/compare_set.c \
	src/programs/report/comparison.c \
	src/programs/report/comparison_data.c \
	src/programs/report/comparison_page.c \
	src/programs/report/comparison_text.c \
	src/programs/report/comparison_view.c \
	src/programs/report/foreign.c \
	src/programs/report/gate.c \
	src/programs/report/inputs.c \
	src/programs/report/label.c \
	src/programs/report/main.c \
	src/programs/report/options.c \
	src/programs/report/parallelism.c \
	src/programs/report/ranking.c \
	src/programs/report/ranking_page.c \
	src/programs/report/ranking_text.c \
	src/programs/report/record_index.c \
	src/programs/report/records.c \
	src/programs/report/report.c \
	src/programs/report/row_names.c \
	src/programs/report/splitter.c \
	src/programs/report/stream.c \
	src/programs/report/sweep.c
