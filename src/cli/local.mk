noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
	src/cli/blocking.c \
	src/cli/option_parser.c \
	src/cli/program.c \
	src/cli/sink.c

noinst_LIBRARIES += libmeasure.a
libmeasure_a_SOURCES = \
	src/cli/measure/function_patterns.c \
	src/cli/measure/header_log.c \
	src/cli/measure/legacy_args.c \
	src/cli/measure/live.c \
	src/cli/measure/measure.c \
	src/cli/measure/options.c \
	src/cli/measure/outputs.c \
	src/cli/measure/placeholders.c \
	src/cli/measure/plans.c \
	src/cli/measure/record_spool.c \
	src/cli/measure/repeat.c \
	src/cli/measure/series_builder.c \
	src/cli/measure/series_inputs.c \
	src/cli/measure/variables.c
