libtimem_a_SOURCES += src/source/gpu.c src/source/energy.c
libprobe_a_SOURCES += src/probe/gpus.c
