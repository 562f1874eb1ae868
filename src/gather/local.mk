noinst_LIBRARIES += libgather.a
libgather_a_SOURCES = \
	src/gather/binding.c \
	src/gather/detect.c \
	src/gather/finalize.c \
	src/gather/gather.c \
	src/gather/identity.c \
	src/gather/node_rendezvous.c \
	src/gather/spool_dir.c
