#include "config.h"

#include "cli/summary.h"

#include "cli/message.h"
#include "output/compat/bsd.h"
#include "output/compat/gnu.h"
#include "output/text/preload.h"
#include "output/text/programs.h"
#include "output/text/ranks.h"
#include "output/text/series.h"
#include "output/text/text.h"
#include "output/view/budgets.h"

#include <errno.h>

static bool looks_like_shell_code(const char *word)
{
	static const char *const builtins[] = {
		".",      ":",    "alias",  "builtin", "case",  "cd",     "command", "eval",
		"exec",   "exit", "export", "for",     "if",    "module", "read",    "set",
		"source", "type", "ulimit", "umask",   "unset", "until",  "wait",    "while",
	};

	for (size_t i = 0; i < COUNT_OF(builtins); i++)
		if (same(word, builtins[i]))
			return true;
	return strpbrk(word, " \t\n|&;<>()$`*?={") != NULL;
}

void summary_exec_failure(struct buf *out, const struct options *options, enum layout layout,
			  const struct record *record)
{
	int cause = record->exit.exec_error;

	/* A record that is merged afterwards has no plan. */
	if (cause == 0 || !options->plan.argv || !options->plan.argv[0])
		return;
	const char *name = options->plan.argv[0];
	message_add(out, options, "cannot run %s: %s", name, strerror(cause));
	if (cause == ENOENT && layout != LAYOUT_GNU && !options->timemory.use_shell &&
	    looks_like_shell_code(name))
		message_add(out, options,
			    "pipelines, builtins and assignments need a shell: add -s");
}

void summary_report(struct buf *out, const struct options *options, enum layout layout,
		    const struct record *record, bool colour)
{
	struct lines lines = { .out = out, .colour = colour };
	bool quiet = options->given[OPTION_QUIET];

	if (layout == LAYOUT_OWN)
		text_report(&lines, record, !quiet);
	if (layout == LAYOUT_GNU) {
		if (!quiet && options->format != gnu_portable_format)
			gnu_status_line(out, record);
		gnu_report(out, options->format, record);
	}
	if (layout == LAYOUT_BSD) {
		if (!quiet && record->exit.timed_out)
			message_add(out, options, "command timed out");
		if (!quiet && record->exit.signal)
			message_add(out, options, "command terminated abnormally");
		bsd_times(out, record, options->given[OPTION_BSD_READABLE]);
	}
	if (options->given[OPTION_BSD_LONG])
		bsd_usage(out, record);
	if (layout == LAYOUT_NONE || !record_has_run(record))
		return;
	if (layout != LAYOUT_OWN)
		preload_lines(&lines, record);
	if (layout == LAYOUT_OWN) {
		series_table(&lines, record);
		ranks_summary(&lines, &record->ranks);
	}
	if (options->given[OPTION_INDIV])
		ranks_each(&lines, record);
	preload_tables(&lines, record);
	if (options->given[OPTION_PROCESSES])
		programs_text(&lines, record);
}

void summary_alarms(struct buf *out, const struct options *options, const struct record *record)
{
	const struct note *trouble = record_find_note(record, SERIES_NOTE);

	if (trouble && options_repeat(options))
		message_add(out, options, "%s", trouble->text);
	for (size_t i = 0; i < record->budgets.count; i++) {
		struct buf text = { 0 };
		if (budget_is_met(&record->budgets.list[i]))
			continue;
		budget_describe(&text, &record->budgets.list[i], record);
		message_add(out, options, "%s", buf_text(&text));
		buf_free(&text);
	}
}

void summary_notes(struct buf *out, const struct options *options, const struct record *record)
{
	if (!options->timemory.debug && options->timemory.verbose == 0)
		return;
	for (size_t i = 0; i < record->note_count; i++)
		message_add(out, options, "%s: %s", record->notes[i].name, record->notes[i].text);
}
