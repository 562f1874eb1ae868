# Static like timem, since its own peak of memory is the floor of each command's.
bin_PROGRAMS += timem-bench
timem_bench_SOURCES = src/programs/bench/main.c
timem_bench_LDADD = libbench.a $(MEASURING_LIBS) -lm
timem_bench_LDFLAGS = $(STATIC_LDFLAGS)

# Apart from its main function, for the unit tests.
noinst_LIBRARIES += libbench.a
libbench_a_SOURCES = \
	src/programs/bench/answer.c \
	src/programs/bench/benchmarks.c \
	src/programs/bench/command_line.c \
	src/programs/bench/exports.c \
	src/programs/bench/markup.c \
	src/programs/bench/options.c \
	src/programs/bench/page.c \
	src/programs/bench/parameters.c \
	src/programs/bench/progress.c \
	src/programs/bench/remarks.c \
	src/programs/bench/results.c \
	src/programs/bench/rounds.c \
	src/programs/bench/runner.c \
	src/programs/bench/schedule.c \
	src/programs/bench/shell_start.c \
	src/programs/bench/streams.c \
	src/programs/bench/tables.c \
	src/programs/bench/text.c
