/* timem-report: reports, tables and comparisons from saved records. */
#include "config.h"

#include "cli/program.h"
#include "cli/review_compare.h"
#include "cli/review_records.h"
#include "run/spawn.h"

static int carry_out(const struct review_options *options)
{
	struct review review;

	if (review_open(&review, options))
		(options->compare ? review_compare : review_records)(&review);
	return review_close(&review);
}

static int print_about(bool wants_help)
{
	struct review_options plain = { .shared = { .program = REVIEW_PROGRAM,
						    .files[OUTPUT_TEXT] = "-" } };
	struct review review;

	review_open(&review, &plain);
	if (wants_help)
		review_options_help(review_output(&review, OUTPUT_TEXT));
	else
		buf_puts(review_output(&review, OUTPUT_TEXT),
			 REVIEW_PROGRAM " " PACKAGE_VERSION "\n");
	return review_close(&review);
}

int main(int argc, char **argv)
{
	struct review_options options;
	struct error err;
	int status;

	spawn_guard_standard_descriptors();
	if (review_options_read(&options, argc, argv, &err) < 0)
		status = program_refuse(&options.shared, &err, true);
	else if (options.shared.action != ACTION_RUN)
		status = print_about(options.shared.action == ACTION_HELP);
	else
		status = carry_out(&options);
	options_free(&options.shared);
	return status;
}
