/* timem-report: reports, tables and comparisons from saved records. */
#include "config.h"

#include "base/stack.h"
#include "cli/program.h"
#include "programs/report/report.h"

static int run_as_asked(const struct report_options *options)
{
	struct buf text = { 0 };
	struct report report;

	if (options->help)
		report_options_help(&text);
	else if (options->version)
		buf_puts(&text, REPORT_PROGRAM " " PACKAGE_VERSION "\n");
	if (options->help || options->version)
		return program_print(&text);
	if (report_open(&report, options))
		(options->compare ? report_compare : report_records)(&report);
	return report_close(&report);
}

static int run_program(int argc, char **argv)
{
	struct report_options options;
	struct error err;

	program_begin(REPORT_PROGRAM);
	int status = report_options_read(&options, argv + (argc > 0), &err) < 0
			     ? program_fail(&err, true)
			     : run_as_asked(&options);
	report_options_free(&options);
	return status;
}

int main(int argc, char **argv)
{
	return stack_call(run_program, argc, argv);
}
