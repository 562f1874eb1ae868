# Too slow and too noisy for `make check`.  BENCH_FLAGS goes to cost.py, as in '--seconds 10 idle'.
EXTRA_DIST += bench/accuracy.py bench/cost.py

.PHONY: bench
bench: timem tests/workloads/work
	$(srcdir)/bench/accuracy.py .
	$(srcdir)/bench/cost.py . $(BENCH_FLAGS)
