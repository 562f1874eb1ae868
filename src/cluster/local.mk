noinst_LIBRARIES += libcluster.a
libcluster_a_SOURCES = \
	src/cluster/environment.c \
	src/cluster/launch_command.c \
	src/cluster/launcher.c \
	src/cluster/scheduler.c \
	src/cluster/slurm.c \
	src/cluster/submit_options.c
