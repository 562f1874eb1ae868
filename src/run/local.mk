noinst_LIBRARIES += librun.a
librun_a_SOURCES = \
	src/run/attach.c \
	src/run/forward.c \
	src/run/run.c \
	src/run/sampler.c \
	src/run/spawn.c \
	src/run/timeout.c
