noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
	src/cli/message.c \
	src/cli/sink.c \
	src/cli/summary.c

noinst_LIBRARIES += libmeasure.a
libmeasure_a_SOURCES = \
	src/cli/measure/arguments.c \
	src/cli/measure/csv_log.c \
	src/cli/measure/help.c \
	src/cli/measure/legacy_args.c \
	src/cli/measure/live.c \
	src/cli/measure/measure.c \
	src/cli/measure/option_table.c \
	src/cli/measure/options.c \
	src/cli/measure/outputs.c \
	src/cli/measure/placeholders.c \
	src/cli/measure/program.c \
	src/cli/measure/record_spool.c \
	src/cli/measure/repeat.c \
	src/cli/measure/request.c \
	src/cli/measure/variables.c
