/* timem-report: reports, tables and comparisons from saved records. */
#include "config.h"

#include "base/file.h"
#include "cli/measure/program.h"
#include "programs/report/compare.h"
#include "programs/report/records.h"

static int carry_out(const struct report_options *options)
{
	struct report report;

	if (report_open(&report, options))
		(options->compare ? report_compare : report_records)(&report);
	return report_close(&report);
}

static int print_about(bool wants_help)
{
	struct report_options plain = { .shared = { .program = REPORT_PROGRAM,
						    .files[OUTPUT_TEXT] = "-" } };
	struct report report;

	report_open(&report, &plain);
	if (wants_help)
		report_options_help(report_output(&report, OUTPUT_TEXT));
	else
		buf_puts(report_output(&report, OUTPUT_TEXT),
			 REPORT_PROGRAM " " PACKAGE_VERSION "\n");
	return report_close(&report);
}

int main(int argc, char **argv)
{
	struct report_options options;
	struct error err;
	int status;

	file_guard_standard_descriptors();
	if (report_options_read(&options, argc, argv, &err) < 0)
		status = program_refuse(&options.shared, &err, true);
	else if (options.shared.action != ACTION_RUN)
		status = print_about(options.shared.action == ACTION_HELP);
	else
		status = carry_out(&options);
	options_free(&options.shared);
	return status;
}
