/* timem-report from its arguments to its outputs. The files that they name are the further words.
 */
#include "config.h"

#include "fuzz.h"

#include "base/file.h"
#include "programs/report/report.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

__typeof__(message_flush) __wrap_message_flush;

/* In place of stderr. */
void __wrap_message_flush(struct buf *text)
{
	require_harmless(buf_text(text), "\n");
	buf_free(text);
}

static void check_output(enum output_kind kind, const struct buf *text, const struct report *report)
{
	if (kind == OUTPUT_CSV || kind == OUTPUT_TIMELINE)
		require_csv(text->data);
	else if (kind == OUTPUT_HTML)
		require_page(text->data);
	else if (kind == OUTPUT_PPROF)
		REQUIRE(after_prefix(text->data, "\x1f\x8b"));
	else if (kind != OUTPUT_TEXT && kind != OUTPUT_MARKDOWN && kind != OUTPUT_FOLDED)
		require_json(text);
	/* A format is the user's own, and may hold anything. */
	else if (kind != OUTPUT_TEXT || report->options->style.layout == LAYOUT_OWN)
		require_harmless(text->data, "\n");
}

static void carry_out(const struct report_options *options)
{
	struct report report = { .options = options };
	int fds[OUTPUT_KINDS];

	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		report.files[kind].is_wanted = options->files[kind] != NULL;
		sink_borrow(&report.files[kind].sink, fds[kind] = sandbox_file("", 0), "a file");
	}
	(options->compare ? report_compare : report_records)(&report);
	int status = report_close(&report);
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		struct buf text = { 0 };
		REQUIRE(lseek(fds[kind], 0, SEEK_SET) == 0 &&
			file_read_from(&text, fds[kind]) == 0);
		if (status != STATUS_OWN_FAILURE && text.len > 0)
			check_output(kind, &text, &report);
		buf_free(&text);
		close(fds[kind]);
	}
}

void fuzz_report(struct input *input)
{
	struct report_options options;
	struct error err = { .text = "" };

	if (has_huge_job(input))
		return;
	while (input->taken < input->count && !strchr("{[", *input->words[input->taken]))
		input->taken++;
	/* A copy, since the parser puts them in another order. */
	char **arguments = calloc(input->taken + 1, sizeof(*arguments));
	REQUIRE(arguments);
	memcpy(arguments, input->words, input->taken * sizeof(*arguments));
	if (report_options_read(&options, arguments + (input->taken > 0), &err) < 0)
		REQUIRE(*err.text);
	else if (!options.help && !options.version)
		carry_out(&options);
	report_options_free(&options);
	free(arguments);
}
