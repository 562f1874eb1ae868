/* timem: run a command, and report what it and all its descendants used. */
#include "config.h"

#include "base/stack.h"
#include "cli/measure/measure.h"

static int run_program(int argc UNUSED, char **argv)
{
	struct options options;
	int fatal_signal = 0, status = measure_prepare(&options, argv, false);

	if (status < 0)
		status = measure_and_report(&options, (struct run_editor){ 0 }, &fatal_signal);
	options_free(&options);
	if (fatal_signal)
		signals_die_of(fatal_signal);
	return status;
}

int main(int argc, char **argv)
{
	return stack_call(run_program, argc, argv);
}
