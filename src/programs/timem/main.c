/* timem: run a command, and report what it and all its descendants used. */
#include "config.h"

#include "cli/measure/measure.h"

int main(int argc UNUSED, char **argv)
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
