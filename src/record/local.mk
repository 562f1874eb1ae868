noinst_LIBRARIES += librecord.a
librecord_a_SOURCES = \
	src/record/budget.c \
	src/record/costs.c \
	src/record/figure.c \
	src/record/gpu.c \
	src/record/json/timemory_units.c \
	src/record/json/write.c \
	src/record/json/write_preload.c \
	src/record/json/write_ranks.c \
	src/record/metric.c \
	src/record/pack.c \
	src/record/preload_data.c \
	src/record/ranks.c \
	src/record/record.c \
	src/record/round.c \
	src/record/series.c \
	src/record/statistics.c \
	src/record/timeline.c

# Reading records back with jansson, and merging them.
if HAVE_JANSSON
noinst_LIBRARIES += libread.a
endif
libread_a_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CPPFLAGS)
libread_a_SOURCES = \
	src/record/json/arena.c \
	src/record/json/check.c \
	src/record/json/part.c \
	src/record/json/read.c \
	src/record/json/read_original.c \
	src/record/json/read_preload.c \
	src/record/json/read_series.c \
	src/record/json/saved.c \
	src/record/json/values.c \
	src/record/merge/conclude.c \
	src/record/merge/job.c \
	src/record/merge/merge.c \
	src/record/merge/oversubscription.c \
	src/record/merge/preload_data.c \
	src/record/merge/series.c \
	src/record/merge/timelines.c
