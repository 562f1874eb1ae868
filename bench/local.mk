# Too slow and too noisy for `make check`.  BENCH_FLAGS goes to cost.py, as in '--seconds 10 idle'.
EXTRA_DIST += bench/accuracy.py bench/comparing.py bench/cost.py bench/memory.py bench/memory_jobs.py \
	bench/ranks.py bench/records.py bench/slowdown.py

# Built with the tests, so that a change which breaks them is noticed.
check_PROGRAMS += bench/regions bench/start
bench_start_LDADD = librecord.a libbase.a
bench_regions_CFLAGS = $(WARN_CFLAGS)
CLEANFILES += prmon.json

.PHONY: bench bench-memory bench-ranks bench-records bench-regions bench-slowdown bench-start
bench-start: all bench/start
	bench/start ./timem

# About two hours, so not a part of `bench`.  COMPARING_FLAGS is as in '--trials 10 cost'.
.PHONY: bench-comparing
bench-comparing: all
	$(srcdir)/bench/comparing.py . $(COMPARING_FLAGS)

bench-slowdown: all
	$(srcdir)/bench/slowdown.py .

# Over twenty minutes, so not a part of `bench`.  MEMORY_FLAGS is as in '--seeds 10-19 --timem OTHER'.
bench-memory: all tests/workloads/work
	PYTHONDONTWRITEBYTECODE=1 $(srcdir)/bench/memory.py . $(MEMORY_FLAGS)

.PHONY: bench-profile
EXTRA_DIST += bench/profiling.py
bench-profile: all
	PYTHONDONTWRITEBYTECODE=1 $(srcdir)/bench/profiling.py . $(PROFILE_FLAGS)

.PHONY: bench-python
EXTRA_DIST += bench/python_calls.py
bench-python: all
	$(srcdir)/bench/python_calls.py . $(PYTHONS)

.PHONY: bench-functions
EXTRA_DIST += bench/calls.c bench/functions.py
bench-functions: all
	$(srcdir)/bench/functions.py . $(FUNCTIONS_FLAGS)

bench-ranks: all
	$(srcdir)/bench/ranks.py .

bench-records: all
	$(srcdir)/bench/records.py .

bench-regions: all bench/regions
	bench/regions
	./timem -q --json /dev/null --disable-papi --preload=ranges bench/regions
	./timem -q --json /dev/null -e minor-faults,major-faults --preload bench/regions 2

bench: all tests/workloads/work
	$(MAKE) $(AM_MAKEFLAGS) -j1 bench-start bench-slowdown bench-records bench-ranks bench-regions \
		bench-functions
	$(srcdir)/bench/accuracy.py .
	PYTHONDONTWRITEBYTECODE=1 $(srcdir)/bench/cost.py . $(BENCH_FLAGS)
