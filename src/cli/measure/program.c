#include "config.h"

#include "cli/measure/program.h"

#include "base/file.h"
#include "cli/measure/arguments.h"
#include "cli/measure/help.h"
#include "cli/message.h"

#include <errno.h>
#include <unistd.h>

int program_refuse(const struct options *options, const struct error *err, bool with_hint)
{
	struct buf text = { 0 };

	message_add(&text, options, "%s", err->text);
	if (with_hint)
		buf_printf(&text, "Try '%s --help' for more information.\n", options->program);
	message_flush(&text);
	return STATUS_OWN_FAILURE;
}

static int print_about(const struct options *options)
{
	struct buf text = { 0 };
	struct error err;

	if (options->action == ACTION_HELP)
		help_usage(&text, options->program, options->for_mpi);
	else
		help_version(&text);
	int result = file_write(STDOUT_FILENO, text.data, text.len);
	error_set(&err, errno, "cannot write standard output");
	buf_free(&text);
	return result < 0 ? program_refuse(options, &err, false) : 0;
}

int program_read_options(struct options *options, char **words)
{
	struct error err;

	if (arguments_parse(options, words, &err) < 0)
		return program_refuse(options, &err, true);
	if (options->action != ACTION_RUN)
		return print_about(options);
	if (!options->as_time && options_apply_variables(options, &err) < 0)
		return program_refuse(options, &err, false);
	return -1;
}

void program_explain_unasked(struct record *record, const struct options *options)
{
	if (!(options->plan.needs & NEED_NETWORK))
		record_explain(record, NEED_NETWORK, REASON_NOT_REQUESTED,
			       "measured only with --network-stats");
	if (options->given[OPTION_DISABLE_GPU])
		record_explain(record, NEED_GPU, REASON_TURNED_OFF, "turned off by --disable-gpu");
	for (size_t i = 0; !options->counters && i < options->plan.event_count; i++)
		record_warn(record, options->plan.events[i], REASON_TURNED_OFF,
			    "counters are turned off by --disable-papi");
	record_explain(record, ~0U, REASON_NOT_REQUESTED, "not measured");
}
