noinst_LIBRARIES += libjob.a
libjob_a_SOURCES = \
	src/job/excluded_pids.c \
	src/job/fd_cache.c \
	src/job/job.c \
	src/job/proc_reader.c \
	src/job/side_process.c \
	src/job/signals.c
