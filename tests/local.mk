# `make check` builds the unit tests and the workloads, and has pytest run everything.
# PYTEST_FLAGS chooses tests, as in: make check PYTEST_FLAGS='-k memory'
EXTRA_DIST += tests/fixtures tests/programs tests/tools tests/pytest.ini tests/unit/unit.h \
	$(wildcard $(srcdir)/tests/*.py)

# The build for the emulated machine.
CLEAN_DIRECTORIES += arm64

# Workloads are never sanitized: their cost must be known by construction.
WORKLOAD_CFLAGS = $(WARN_CFLAGS) -pthread

check_PROGRAMS += tests/workloads/work tests/workloads/witness
tests_workloads_witness_CFLAGS = $(WORKLOAD_CFLAGS)
tests_workloads_work_CFLAGS = $(WORKLOAD_CFLAGS)

# Every program named tests/unit/test_* is run as a test.
UNIT_LIBS = libtimem.a -lcmocka

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_units
tests_unit_test_units_LDADD = $(UNIT_LIBS)
tests_unit_test_units_DEPENDENCIES = libtimem.a
check_PROGRAMS += tests/unit/test_text
tests_unit_test_text_LDADD = $(UNIT_LIBS)
tests_unit_test_text_DEPENDENCIES = libtimem.a
check_PROGRAMS += tests/unit/test_proc
tests_unit_test_proc_LDADD = $(UNIT_LIBS)
tests_unit_test_proc_DEPENDENCIES = libtimem.a
check_PROGRAMS += tests/unit/test_timeline
tests_unit_test_timeline_LDADD = $(UNIT_LIBS)
tests_unit_test_timeline_DEPENDENCIES = libtimem.a
check_PROGRAMS += tests/unit/test_gnu
tests_unit_test_gnu_LDADD = $(UNIT_LIBS)
tests_unit_test_gnu_DEPENDENCIES = libtimem.a
check_PROGRAMS += tests/unit/test_cgroup
tests_unit_test_cgroup_LDADD = $(UNIT_LIBS)
tests_unit_test_cgroup_DEPENDENCIES = libtimem.a
check_PROGRAMS += tests/unit/test_slurm
tests_unit_test_slurm_LDADD = $(UNIT_LIBS)
tests_unit_test_slurm_DEPENDENCIES = libtimem.a
check_PROGRAMS += tests/unit/test_tree
tests_unit_test_tree_LDADD = $(UNIT_LIBS)
tests_unit_test_tree_DEPENDENCIES = libtimem.a
endif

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
	$(MAKE) $(AM_MAKEFLAGS) check PYTEST_FLAGS='-o python_files=release.py'

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
