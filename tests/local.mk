# `make check` builds the unit tests and the workloads, and has pytest run everything.
# PYTEST_FLAGS chooses tests, as in: make check PYTEST_FLAGS='-k memory'
EXTRA_DIST += tests/fixtures tests/tools tests/pytest.ini tests/unit/unit.h tests/workloads/loop.S \
	$(wildcard $(addprefix $(srcdir)/tests/,*.py */*.py programs/*/*))

# The build for the emulated machine.
CLEAN_DIRECTORIES += arm64

# Workloads are never sanitized: their cost must be known by construction.
WORKLOAD_CFLAGS = $(WARN_CFLAGS) -pthread

check_PROGRAMS += tests/workloads/work tests/workloads/witness
tests_workloads_witness_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_work_CFLAGS = $(WORKLOAD_CFLAGS)

# Simulated libraries, which the tests link under a vendor's name.  Without libtool, a shared
# object is a program with other flags.  Like the real ones, they are never sanitized.
check_PROGRAMS += tests/libs/nvml.so tests/libs/nvml_old.so tests/libs/rocm.so
tests_libs_nvml_so_SOURCES = tests/programs/libs/nvml.c
tests_libs_nvml_so_CFLAGS = $(WARN_CFLAGS) -fPIC
tests_libs_nvml_so_LDFLAGS = -shared
tests_libs_nvml_old_so_SOURCES = tests/programs/libs/nvml.c
tests_libs_nvml_old_so_CFLAGS = $(WARN_CFLAGS) -fPIC -DOLD_DRIVER
tests_libs_nvml_old_so_LDFLAGS = -shared
tests_libs_rocm_so_SOURCES = tests/programs/libs/rocm.c
tests_libs_rocm_so_CFLAGS = $(WARN_CFLAGS) -fPIC
tests_libs_rocm_so_LDFLAGS = -shared

check_PROGRAMS += tests/unit/gpu_list
tests_unit_gpu_list_LDADD = $(MEASURING_LIBS)

# Every program named tests/unit/test_* is run as a test.
UNIT_LIBS = $(MEASURING_LIBS) -lcmocka

if HAVE_CMOCKA
check_PROGRAMS += \
	tests/unit/test_bench_answer \
	tests/unit/test_bench_schedule \
	tests/unit/test_call_tree \
	tests/unit/test_cgroup \
	tests/unit/test_counter_names \
	tests/unit/test_counter_values \
	tests/unit/test_gnu \
	tests/unit/test_gpu_figures \
	tests/unit/test_gpu_share \
	tests/unit/test_gpu_stats \
	tests/unit/test_gpu_visible \
	tests/unit/test_proc \
	tests/unit/test_profile \
	tests/unit/test_shared_memory \
	tests/unit/test_slurm \
	tests/unit/test_text \
	tests/unit/test_timeline \
	tests/unit/test_tree \
	tests/unit/test_units \
	tests/unit/test_welch
if HAVE_JANSSON
check_PROGRAMS += tests/unit/round_trip
endif
endif
tests_unit_test_bench_answer_LDADD = libbench.a $(UNIT_LIBS) -lm
tests_unit_test_bench_schedule_LDADD = libbench.a $(UNIT_LIBS) -lm
tests_unit_test_call_tree_LDADD = $(UNIT_LIBS)
tests_unit_test_cgroup_LDADD = $(UNIT_LIBS)
tests_unit_test_counter_names_LDADD = $(UNIT_LIBS)
tests_unit_test_counter_values_LDADD = libhwinfo.a $(UNIT_LIBS) $(HWINFO_LIBS)
tests_unit_test_gnu_LDADD = $(UNIT_LIBS)
tests_unit_test_gpu_figures_LDADD = $(UNIT_LIBS)
tests_unit_test_gpu_share_LDADD = $(UNIT_LIBS)
tests_unit_test_gpu_stats_LDADD = $(UNIT_LIBS)
tests_unit_test_gpu_visible_LDADD = $(UNIT_LIBS)
tests_unit_test_proc_LDADD = $(UNIT_LIBS)
tests_unit_test_profile_LDADD = $(UNIT_LIBS)
tests_unit_test_shared_memory_LDADD = $(UNIT_LIBS)
tests_unit_test_slurm_LDADD = $(UNIT_LIBS)
tests_unit_test_text_LDADD = $(UNIT_LIBS)
tests_unit_test_timeline_LDADD = $(UNIT_LIBS)
tests_unit_test_tree_LDADD = $(UNIT_LIBS)
tests_unit_test_units_LDADD = $(UNIT_LIBS)
tests_unit_test_welch_LDADD = $(UNIT_LIBS) -lm
tests_unit_round_trip_LDADD = libread.a $(UNIT_LIBS) $(JANSSON_LIBS)
tests_unit_round_trip_SOURCES = tests/unit/round_trip.c \
	tests/unit/random_record.c tests/unit/random_record.h
tests_unit_test_gpu_visible_SOURCES = tests/unit/test_gpu_visible.c src/programs/probe/visible.c

.PHONY: test-programs
test-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)

check-local: $(check_PROGRAMS)
	@test -n '$(PYTHON)' || { echo 'the tests need Python 3 with pytest' >&2; exit 1; }
	TIMEM_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
		$(PYTHON) -m pytest '$(abs_srcdir)/tests' -k '$(TEST_CHOICE)' $(PYTEST_FLAGS)

installcheck-local:
	"$(bindir)/timem" --preload=threads --json - true | grep -q '"tid"'

# The whole suite takes minutes.  To have it all the same: make distcheck DISTCHECK_TESTS=
DISTCHECK_TESTS = test_units.py or test_command.py or test_manual.py or test_install.py
AM_DISTCHECK_CONFIGURE_FLAGS = TEST_CHOICE='$(DISTCHECK_TESTS)'

# The builds that are too slow for `make check`.
.PHONY: release-check
release-check: distcheck
	$(MAKE) $(AM_MAKEFLAGS) lint-tidy TIDY_STATES=225000
	$(MAKE) $(AM_MAKEFLAGS) check PYTEST_FLAGS='-o python_files=release*.py'
	$(MAKE) $(AM_MAKEFLAGS) check PYTEST_FLAGS='-m left_to_release'

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
