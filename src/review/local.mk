# timem-report, which reads saved records with jansson.
if HAVE_JANSSON
bin_PROGRAMS += timem-report
endif
timem_report_LDADD = libtimem-read.a libtimem.a $(JANSSON_LIBS) -lm
timem_report_DEPENDENCIES = libtimem-read.a libtimem.a
timem_report_SOURCES = \
	src/cli/review.c src/cli/review.h \
	src/cli/review_compare.c src/cli/review_compare.h \
	src/cli/review_options.c src/cli/review_options.h \
	src/cli/review_records.c src/cli/review_records.h \
	src/cli/timem_report.c \
	src/metric/roster.c \
	src/review/comparison.c src/review/comparison.h \
	src/review/comparison_data.c src/review/comparison_text.c \
	src/review/formats.c src/review/formats.h \
	src/review/inputs.c src/review/inputs.h \
	src/review/label.c src/review/label.h \
	src/review/ranking.c src/review/ranking.h \
	src/review/side.c src/review/side.h \
	src/review/splitter.c src/review/splitter.h \
	src/review/stream.c src/review/stream.h \
	src/review/welch.c src/review/welch.h
