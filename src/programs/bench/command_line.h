/* A command that the user gave as one word, and what is executed for it. */
#ifndef TIMEM_PROGRAMS_BENCH_COMMAND_LINE_H
#define TIMEM_PROGRAMS_BENCH_COMMAND_LINE_H

#include "base/error.h"
#include "record/tags.h"

/* Zeroed if there is none. */
struct command_line {
	char *text;
	char **argv;
	char *program;      /* the file of argv[0], once that has been looked up; or NULL */
	char *const *shown; /* the end of argv: the words, or under a shell, the line */
};

/*
 * Puts the parameters into `pattern`. Without a `shell`, the line is split into words by the
 * shell's rules for quotes, and nothing in it is expanded.
 */
int command_line_make(struct command_line *line, const char *pattern, const struct tags *parameters,
		      const char *shell, struct error *err);
/* Searches PATH now, so that the runs neither pay for that nor differ by it. */
void command_line_locate(struct command_line *line);
void command_line_free(struct command_line *line);

#endif
