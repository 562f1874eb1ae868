# Each layer is an archive, and each program links only the layers that it can use.
# docs/architecture.md describes them, and mk/layers.awk says which may include which.
BASE_LIBS = librecord.a libcluster.a libbase.a
REPORTING_LIBS = libcli.a liboutput.a $(BASE_LIBS)
RUNNING_LIBS = librun.a libsources.a libjob.a
MEASURING_LIBS = libmeasure.a $(RUNNING_LIBS) $(REPORTING_LIBS)

INCLUDED_FILES = $(shell find $(srcdir)/src -name '*.h' -o -name '*.def')
EXTRA_DIST += $(INCLUDED_FILES)

include src/base/local.mk
include src/cluster/local.mk
include src/record/local.mk
include src/job/local.mk
include src/sources/local.mk
include src/hwinfo/local.mk
include src/symbols/local.mk
include src/run/local.mk
include src/output/local.mk
include src/gather/local.mk
include src/cli/local.mk
include src/programs/timem/local.mk
include src/programs/mpi/local.mk
include src/programs/report/local.mk
include src/programs/bench/local.mk
include src/programs/avail/local.mk
include src/programs/run/local.mk
include src/programs/planner/local.mk
include src/programs/probe/local.mk
include src/programs/sampler/local.mk
include src/libpreload/local.mk
