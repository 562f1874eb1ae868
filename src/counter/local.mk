libtimem_a_SOURCES += \
	src/counter/cores.c src/counter/cores.h \
	src/counter/event.c src/counter/event.h \
	src/counter/formula.c src/counter/formula.h \
	src/counter/gauge.c src/counter/gauge.h \
	src/counter/generic.c src/counter/generic.h \
	src/counter/inquiry.c src/counter/inquiry.h \
	src/counter/nearest.c src/counter/nearest.h \
	src/counter/obstacle.c src/counter/obstacle.h \
	src/counter/panel.c src/counter/panel.h \
	src/counter/privilege.c src/counter/privilege.h \
	src/counter/resolve.c src/counter/resolve.h \
	src/counter/sysfs.c src/counter/sysfs.h \
	src/report/ratios.c src/report/ratios.h \
	src/source/counters.c \
	src/wire/events.h

libprobe_a_SOURCES += \
	src/probe/events.c src/probe/events.h \
	src/probe/natives.c src/probe/natives.h \
	src/probe/presets.c src/probe/presets.h

# The tests build this one for the emulated machine.
EXTRA_DIST += tests/workloads/loop.S

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_counter_names tests/unit/test_counter_values
tests_unit_test_counter_names_LDADD = $(UNIT_LIBS)
tests_unit_test_counter_values_LDADD = $(PROBE_LIBS) -lcmocka
tests_unit_test_counter_values_DEPENDENCIES = libprobe.a libtimem.a
endif
