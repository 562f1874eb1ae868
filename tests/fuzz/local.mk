# The parsers' fuzzer. It has rules of its own, since it takes clang whatever compiler builds timem.
#
#   make fuzz [FUZZ_SECONDS=600] [FUZZ_TARGET=record]   looks for new faults in the parsers
#   make sweep                                          makes each system call fail in every way
FUZZ_CC = clang
FUZZ_SECONDS = 120
FUZZ_SANITIZERS = address,undefined,float-cast-overflow
FUZZ_CFLAGS = -O0 -gline-tables-only -fsanitize=$(FUZZ_SANITIZERS) -fno-sanitize-recover=all
# Of timem's code alone. Not the depth of the stack, which differs between two runs with one seed.
FUZZ_COVERAGE = $(if $(filter fuzzer/src/%,$@),-fsanitize-coverage=$(FUZZ_FEEDBACK))
FUZZ_FEEDBACK = inline-8bit-counters,pc-table,trace-cmp
# See sandbox.c and report.c.
FUZZ_WRAPS = -Wl,--wrap=open,--wrap=opendir,--wrap=access,--wrap=stat,--wrap=socketpair \
	-Wl,--wrap=syscall,--wrap=message_flush

FUZZ_OWN = tests/fuzz/shm.c tests/fuzz/events.c tests/fuzz/fuzz.c tests/fuzz/fuzz.h \
	tests/fuzz/python.c \
	tests/fuzz/machine.c tests/fuzz/mutate.c tests/fuzz/outputs.c tests/fuzz/records.c \
	tests/fuzz/report.c tests/fuzz/sampler.c tests/fuzz/sandbox.c tests/fuzz/typed.c
EXTRA_DIST += $(FUZZ_OWN) tests/fuzz/seeds

# What parses nothing comes from the ordinary archives, to save time.
FUZZ_PLAIN = src/sources/process/% %_source.c %/main.c $(addprefix %/,measure.c repeat.c outputs.c \
	sink.c perf_counter.c counter_set.c) %_feed.c
FUZZ_SHARED = $(libbase_a_SOURCES) $(libcluster_a_SOURCES) $(librecord_a_SOURCES) $(libread_a_SOURCES) \
	$(libsources_a_SOURCES) $(liboutput_a_SOURCES) $(libcli_a_SOURCES) $(libmeasure_a_SOURCES) \
	$(timem_report_SOURCES) $(libsymbols_a_SOURCES) $(timem_sampler_SOURCES)
FUZZ_FILES = $(FUZZ_OWN) $(filter-out $(FUZZ_PLAIN),$(FUZZ_SHARED)) \
	src/job/proc_files.c src/job/proc_reader.c src/run/attach.c src/gather/identity.c \
	src/sources/limits/limits_source.c src/sources/process/task_clock.c \
	src/programs/probe/amdgpu.c \
	src/programs/probe/kfd.c src/programs/probe/members.c src/programs/probe/visible.c
FUZZ_OBJECTS = $(patsubst %.c,fuzzer/%.o,$(filter %.c,$(FUZZ_FILES)))

$(FUZZ_OBJECTS): fuzzer/%.o: %.c config.h tests/fuzz/fuzz.h $(INCLUDED_FILES)
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(FUZZ_CC) $(DEFS) -I. $(libread_a_CPPFLAGS) $(SYMBOLS_CPPFLAGS) $(CPPFLAGS) $(FUZZ_CFLAGS) \
		$(FUZZ_COVERAGE) -c -o $@ $<

fuzzer/fuzz: $(FUZZ_OBJECTS) $(MEASURING_LIBS)
	$(AM_V_CCLD)$(FUZZ_CC) -fsanitize=fuzzer,$(FUZZ_SANITIZERS) $(FUZZ_WRAPS) $(LDFLAGS) -o $@ \
		$(FUZZ_OBJECTS) $(MEASURING_LIBS) $(JANSSON_LIBS) $(SYMBOLS_LIBS) -lm

.PHONY: fuzz sweep
fuzz:
	FUZZ_SECONDS=$(FUZZ_SECONDS) $(MAKE) $(AM_MAKEFLAGS) check \
		PYTEST_FLAGS='-s -k "test_fuzz and test_target$(FUZZ_TARGET:%= and [%])"'

sweep:
	SWEEP=all $(MAKE) $(AM_MAKEFLAGS) check PYTEST_FLAGS='-s -k test_faults'

CLEAN_DIRECTORIES += fuzzer
