/* timem-probe: the side process that loads the libraries which timem itself must not. */
#include "config.h"

#include "abi/probe.h"
#include "base/stack.h"
#include "base/util.h"
#include "programs/probe/probe.h"

#include <fcntl.h>
#include <stdio.h>

static const struct {
	const char *name;
	int (*run)(int channel);
} tasks[] = {
	{ "cores", probe_cores },
	{ "demangle", probe_demangle },
	{ "events", probe_events },
	{ "gpus", probe_gpus },
};

static int run_program(int argc, char **argv)
{
	if (argc == 2 && fcntl(PROBE_CHANNEL, F_SETFD, FD_CLOEXEC) == 0)
		for (size_t i = 0; i < COUNT_OF(tasks); i++)
			if (same(argv[1], tasks[i].name))
				return tasks[i].run(PROBE_CHANNEL);
	fputs(PROBE_NAME " is started by timem when needed, and is of no use by hand.\n", stderr);
	return 2;
}

int main(int argc, char **argv)
{
	return stack_call(run_program, argc, argv);
}
