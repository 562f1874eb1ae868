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
# See sandbox.c and review.c.
FUZZ_WRAPS = -Wl,--wrap=open,--wrap=opendir,--wrap=access,--wrap=stat,--wrap=socketpair \
	-Wl,--wrap=syscall,--wrap=message_flush

FUZZ_OWN = tests/fuzz/boards.c tests/fuzz/events.c tests/fuzz/fuzz.c tests/fuzz/fuzz.h \
	tests/fuzz/machine.c tests/fuzz/mutate.c tests/fuzz/outputs.c tests/fuzz/records.c \
	tests/fuzz/review.c tests/fuzz/sandbox.c tests/fuzz/typed.c
EXTRA_DIST += $(FUZZ_OWN) tests/fuzz/seeds

# What parses nothing comes from the ordinary archive, to save time.
FUZZ_PLAIN = src/run/% src/tree/% src/source/% src/cli/help.c src/cli/live.c src/cli/outputs.c \
	src/cli/sink.c src/counter/gauge.c src/counter/panel.c
FUZZ_SHARED = $(libtimem_a_SOURCES) $(libtimem_read_a_SOURCES) $(timem_report_SOURCES)
FUZZ_FILES = $(FUZZ_OWN) $(filter-out $(FUZZ_PLAIN) src/cli/timem_report.c,$(FUZZ_SHARED)) \
	src/mpi/identity.c src/preload/modules/symbols.c src/probe/kfd.c src/probe/members.c \
	src/probe/visible.c src/run/attach.c src/source/limits.c src/source/rapl.c \
	src/tree/family.c src/tree/kept.c src/tree/task_clock.c
FUZZ_OBJECTS = $(patsubst %.c,fuzzer/%.o,$(filter %.c,$(FUZZ_FILES)))

$(FUZZ_OBJECTS): fuzzer/%.o: %.c config.h $(filter %.h %.def,$(FUZZ_OWN) $(FUZZ_SHARED))
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(FUZZ_CC) $(DEFS) -I. $(libtimem_read_a_CPPFLAGS) $(CPPFLAGS) $(FUZZ_CFLAGS) \
		$(FUZZ_COVERAGE) -c -o $@ $<

fuzzer/fuzz: $(FUZZ_OBJECTS) libtimem.a
	$(AM_V_CCLD)$(FUZZ_CC) -fsanitize=fuzzer,$(FUZZ_SANITIZERS) $(FUZZ_WRAPS) $(LDFLAGS) -o $@ \
		$(FUZZ_OBJECTS) libtimem.a $(JANSSON_LIBS) -lm

.PHONY: fuzz sweep
fuzz:
	FUZZ_SECONDS=$(FUZZ_SECONDS) $(MAKE) $(AM_MAKEFLAGS) check \
		PYTEST_FLAGS='-s -k "test_fuzz and test_target$(FUZZ_TARGET:%= and [%])"'

sweep:
	SWEEP=all $(MAKE) $(AM_MAKEFLAGS) check PYTEST_FLAGS='-s -k test_faults'

CLEAN_DIRECTORIES += fuzzer
