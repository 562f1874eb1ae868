noinst_LIBRARIES += librecord.a
librecord_a_SOURCES = \
	src/record/advice.c \
	src/record/budget.c \
	src/record/call_tree.c \
	src/record/costs.c \
	src/record/device_work.c \
	src/record/factor.c \
	src/record/field.c \
	src/record/figure.c \
	src/record/findings.c \
	src/record/gpu.c \
	src/record/frame_origin.c \
	src/record/history.c \
	src/record/job_limits.c \
	src/record/json/timemory_units.c \
	src/record/json/write.c \
	src/record/json/write_fields.c \
	src/record/json/write_profile.c \
	src/record/memory_bounds.c \
	src/record/metric.c \
	src/record/notes.c \
	src/record/pack.c \
	src/record/profile.c \
	src/record/profile_sum.c \
	src/record/ranks.c \
	src/record/record.c \
	src/record/schemas.c \
	src/record/series.c \
	src/record/statistics.c \
	src/record/tags.c \
	src/record/waits.c \
	src/record/welch.c \
	src/record/timeline.c

# Reading records back with jansson, and merging them.
if HAVE_JANSSON
noinst_LIBRARIES += libread.a
endif
libread_a_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CPPFLAGS)
libread_a_SOURCES = \
	src/record/json/arena.c \
	src/record/json/check.c \
	src/record/json/parse.c \
	src/record/json/read.c \
	src/record/json/read_fields.c \
	src/record/json/read_original.c \
	src/record/json/read_profile.c \
	src/record/json/saved.c \
	src/record/json/values.c \
	src/record/merge/become_rank.c \
	src/record/merge/conclude.c \
	src/record/merge/job.c \
	src/record/merge/merge.c \
	src/record/merge/mpi_time.c \
	src/record/merge/node_memory.c \
	src/record/merge/oversubscription.c \
	src/record/merge/timelines.c
