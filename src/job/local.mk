noinst_LIBRARIES += libjob.a
libjob_a_SOURCES = \
	src/job/excluded_pids.c \
	src/job/job.c \
	src/job/node_roster.c \
	src/job/proc_files.c \
	src/job/proc_reader.c \
	src/job/side_process.c \
	src/job/signals.c
