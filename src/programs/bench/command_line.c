#include "config.h"

#include "programs/bench/command_line.h"

#include "base/locate.h"
#include "base/words.h"
#include "programs/bench/parameters.h"

#include <errno.h>
#include <stdlib.h>

#define BLANKS " \t\n"

/* Adds the word at the start of `text`, and returns what follows; NULL if a quote is left open. */
static const char *add_word(struct buf *words, const char *text)
{
	char quote = '\0';

	for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
		bool is_escape = text[0] == '\\' && text[1] && quote != '\'' &&
				 (!quote || strchr("$`\"\\\n", text[1]));
		if (is_escape) {
			text++;
			buf_add(words, text, *text != '\n');
		} else if (*text == quote) {
			quote = '\0';
		} else if (!quote && (*text == '\'' || *text == '"')) {
			quote = *text;
		} else {
			buf_putc(words, *text);
		}
	}
	buf_putc(words, '\0');
	return quote ? NULL : text;
}

static int add_words(struct buf *words, const char *line, struct error *err)
{
	for (const char *next = line; *(next += strspn(next, BLANKS));) {
		if (*next == '#')
			next += strcspn(next, "\n");
		else if (after_prefix(next, "\\\n"))
			next += 2;
		else if (!(next = add_word(words, next)))
			return error_set(err, 0, "a quote is not closed in: %s", line);
	}
	return words->len > 0 ? 0 : error_set(err, 0, "'%s' names no program to run", line);
}

int command_line_make(struct command_line *line, const char *pattern, const struct tags *parameters,
		      const char *shell, struct error *err)
{
	struct buf text = { 0 }, words = { 0 };

	parameters_substitute(&text, pattern, parameters);
	int result = add_words(&words, shell ? shell : buf_text(&text), err);
	if (shell)
		buf_printf(&words, "-c%c%s%c", '\0', buf_text(&text), '\0');
	if (result == 0 &&
	    (text.failed || words.failed || !(line->text = strdup(buf_text(&text))) ||
	     !(line->argv = words_split(buf_text(&words), words.len))))
		result = error_set(err, ENOMEM, "cannot keep the commands");
	line->shown = line->argv;
	while (shell && line->shown && line->shown[1])
		line->shown++;
	buf_free(&text);
	buf_free(&words);
	return result;
}

void command_line_locate(struct command_line *line)
{
	char path[PATH_MAX];

	free(line->program);
	line->program = locate_program(line->argv[0], path) ? strdup(path) : NULL;
}

void command_line_free(struct command_line *line)
{
	free(line->program);
	free(line->text);
	free(line->argv);
}
