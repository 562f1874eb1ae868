bin_PROGRAMS += timem-run
timem_run_SOURCES = src/programs/run/copy.c src/programs/run/main.c
timem_run_LDADD = $(MEASURING_LIBS)
