# timem-report, which reads saved records with jansson.
if HAVE_JANSSON
bin_PROGRAMS += timem-report
man_MANS += man/timem-report.1
if HAVE_CMOCKA
check_PROGRAMS += tests/unit/round_trip
endif
endif
if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_welch
endif
timem_report_LDADD = libtimem-read.a libtimem.a $(JANSSON_LIBS) -lm
timem_report_DEPENDENCIES = libtimem-read.a libtimem.a
timem_report_SOURCES = \
	src/cli/review.c src/cli/review.h \
	src/cli/review_compare.c src/cli/review_compare.h \
	src/cli/review_options.c src/cli/review_options.h \
	src/cli/review_records.c src/cli/review_records.h \
	src/cli/timem_report.c \
	src/review/comparison.c src/review/comparison.h \
	src/review/comparison_data.c src/review/comparison_text.c \
	src/review/formats.c src/review/formats.h \
	src/review/inputs.c src/review/inputs.h \
	src/review/label.c src/review/label.h \
	src/review/ranking.c src/review/ranking.h \
	src/review/ranking_page.c src/review/ranking_text.c \
	src/review/roster.c src/review/roster.h \
	src/review/side.c src/review/side.h \
	src/review/splitter.c src/review/splitter.h \
	src/review/stream.c src/review/stream.h \
	src/review/welch.c src/review/welch.h

EXTRA_DIST += bench/records.py man/timem-report.1.in

man/timem-report.1: man/timem-report.1.in man/list-metrics.awk Makefile
	$(AM_V_GEN)$(MAKE_PAGE)

.PHONY: bench-records
bench-records: all
	$(srcdir)/bench/records.py .

tests_unit_round_trip_LDADD = libtimem-read.a $(UNIT_LIBS) $(JANSSON_LIBS)
tests_unit_round_trip_DEPENDENCIES = libtimem-read.a libtimem.a
tests_unit_round_trip_SOURCES = tests/unit/round_trip.c \
	tests/unit/random_record.c tests/unit/random_record.h
tests_unit_test_welch_LDADD = $(UNIT_LIBS) -lm
tests_unit_test_welch_DEPENDENCIES = libtimem.a
tests_unit_test_welch_SOURCES = tests/unit/test_welch.c src/review/welch.c
