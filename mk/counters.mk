libtimem_a_SOURCES += src/source/counters.c
libprobe_a_SOURCES += src/probe/events.c
