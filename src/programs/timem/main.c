/* timem: run a command, and report what it and all its descendants used. */
#include "config.h"

#include "base/file.h"
#include "cli/measure/measure.h"
#include "cli/measure/program.h"

static int carry_out(struct options *options, int *fatal_signal)
{
	struct request request;
	struct error err;
	int status = request_make(&request, options, &err) < 0
			     ? program_refuse(options, &err, true)
			     : measure_and_report(options, &request, (struct run_editor){ 0 },
						  fatal_signal);

	request_free(&request);
	return status;
}

int main(int argc, char **argv)
{
	struct options options;
	int fatal_signal = 0;

	file_guard_standard_descriptors();
	options_init(&options, argc > 0 ? argv[0] : PACKAGE);
	int status = program_read_options(&options, argv + (argc > 0));
	if (status < 0)
		status = carry_out(&options, &fatal_signal);
	options_free(&options);
	if (fatal_signal)
		signals_die_of(fatal_signal);
	return status;
}
