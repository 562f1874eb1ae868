libtimem_a_SOURCES += src/source/gpu.c src/source/energy.c src/source/rapl.c src/source/rapl.h
libprobe_a_SOURCES += src/probe/gpus.c
