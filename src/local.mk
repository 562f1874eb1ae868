# timem itself, which links libc alone.  All but its main is in an archive that the other
# programs and the unit tests share.
bin_PROGRAMS += timem
timem_SOURCES = src/cli/timem.c
timem_LDADD = libtimem.a
timem_LDFLAGS = $(STATIC_LDFLAGS)

noinst_LIBRARIES += libtimem.a
libtimem_a_SOURCES = \
	src/base/buf.c src/base/buf.h \
	src/base/calendar.c src/base/calendar.h \
	src/base/clock.h \
	src/base/cpuset.c src/base/cpuset.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/json.c src/base/json.h \
	src/base/locate.c src/base/locate.h \
	src/base/md5.c src/base/md5.h \
	src/base/perf.h \
	src/base/proc.c src/base/proc.h \
	src/base/quote.c src/base/quote.h \
	src/base/scan.c src/base/scan.h \
	src/base/segment.c src/base/segment.h \
	src/base/signame.c src/base/signame.h \
	src/base/units.c src/base/units.h \
	src/base/util.h \
	src/base/words.c src/base/words.h \
	src/cli/arguments.c src/cli/arguments.h \
	src/cli/csv_log.c src/cli/csv_log.h \
	src/cli/further_words.c src/cli/further_words.h \
	src/cli/help.c src/cli/help.h \
	src/cli/live.c src/cli/live.h \
	src/cli/measure.c src/cli/measure.h \
	src/cli/message.c src/cli/message.h \
	src/cli/names.c src/cli/names.h \
	src/cli/option_table.c src/cli/option_table.h \
	src/cli/options.c src/cli/options.def src/cli/options.h \
	src/cli/outputs.c src/cli/outputs.h \
	src/cli/program.c src/cli/program.h \
	src/cli/repeat.c src/cli/repeat.h \
	src/cli/request.c src/cli/request.h \
	src/cli/sink.c src/cli/sink.h \
	src/cli/summary.c src/cli/summary.h \
	src/cli/variables.c \
	src/helper/counts.c src/helper/counts.h \
	src/helper/follow.c src/helper/follow.h \
	src/helper/gpu_share.c src/helper/gpu_share.h \
	src/helper/harvest.h src/helper/harvest_regions.c src/helper/harvest_rest.c \
	src/helper/launch.c src/helper/launch.h \
	src/limits/cgroup.c src/limits/cgroup.h \
	src/limits/slurm.c src/limits/slurm.h \
	src/limits/tenancy.c src/limits/tenancy.h \
	src/limits/watch.c src/limits/watch.h \
	src/metric/budget.c src/metric/budget.h \
	src/metric/columns.def \
	src/metric/costs.c src/metric/costs.h \
	src/metric/counter.h \
	src/metric/ending.h \
	src/metric/figure.c src/metric/figure.h \
	src/metric/gpu.h \
	src/metric/inside.c src/metric/inside.h \
	src/metric/metric.c src/metric/metric.h \
	src/metric/metrics.def \
	src/metric/pack.c src/metric/pack.h \
	src/metric/ranks.c src/metric/ranks.h \
	src/metric/record.c src/metric/record.h \
	src/metric/series.c src/metric/series.h \
	src/metric/statistics.c src/metric/statistics.h \
	src/metric/timeline.c src/metric/timeline.h \
	src/report/advice.c src/report/advice.h \
	src/report/bsd.c src/report/bsd.h \
	src/report/budgets.c src/report/budgets.h \
	src/report/counters.c src/report/counters.h \
	src/report/csv.c src/report/csv.h \
	src/report/gnu.c src/report/gnu.h \
	src/report/gpus.c src/report/gpus.h \
	src/report/inside_json.c src/report/inside_json.h \
	src/report/inside_text.c src/report/inside_text.h \
	src/report/lines.c src/report/lines.h \
	src/report/programs.c src/report/programs.h \
	src/report/progress.c src/report/progress.h \
	src/report/ranks_json.c src/report/ranks_json.h \
	src/report/ranks_text.c src/report/ranks_text.h \
	src/report/record_json.c src/report/record_json.h \
	src/report/series.c src/report/series.h \
	src/report/table.c src/report/table.h \
	src/report/text.c src/report/text.h \
	src/report/timemory.c src/report/timemory.h \
	src/report/trace.c src/report/trace.h \
	src/run/allowance.h \
	src/run/attach.c src/run/attach.h \
	src/run/forward.c src/run/forward.h \
	src/run/job.c src/run/job.h \
	src/run/outsiders.c src/run/outsiders.h \
	src/run/pidfd.h \
	src/run/plan.h \
	src/run/run.c src/run/run.h \
	src/run/sampler.c src/run/sampler.h \
	src/run/shelf.c src/run/shelf.h \
	src/run/sidecar.c src/run/sidecar.h \
	src/run/signals.c src/run/signals.h \
	src/run/spawn.c src/run/spawn.h \
	src/run/timeout.c src/run/timeout.h \
	src/source/helper.c \
	src/source/io.c \
	src/source/limits.c \
	src/source/network.c \
	src/source/rusage.c \
	src/source/source.h \
	src/source/sources.c src/source/sources.h \
	src/source/tree.c \
	src/tree/family.c src/tree/family.h \
	src/tree/kept.c src/tree/kept.h \
	src/tree/ledger.c src/tree/ledger.h \
	src/tree/look.c src/tree/look.h \
	src/tree/memory.c src/tree/memory.h \
	src/tree/process.h \
	src/tree/survey.c src/tree/survey.h \
	src/tree/task_clock.c src/tree/task_clock.h \
	src/tree/tree.c src/tree/tree.h \
	src/tree/verdict.c src/tree/verdict.h \
	src/wire/cores.h \
	src/wire/event_attr.h \
	src/wire/finalize.h \
	src/wire/modules.def \
	src/wire/preload.h \
	src/wire/probe.h
