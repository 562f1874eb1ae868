/* The patterns of --functions, and which functions they choose. */
#ifndef TIMEM_PROGRAMS_PLANNER_PATTERNS_H
#define TIMEM_PROGRAMS_PLANNER_PATTERNS_H

#include "base/buf.h"

#define NONTRIVIAL "@nontrivial"

struct pattern {
	const char *text;
	char *file; /* NULL for any; empty for the command's own */
	const char *function;
	bool excludes;
	bool applies; /* to the file that is being planned */
	bool has_applied, has_matched;
	/* For a warning, each with its NUL: the functions that it was tried on. */
	struct buf candidates;
};

struct patterns {
	struct pattern *list;
	size_t count;
	struct buf files; /* the names of all that were seen, each with its NUL */
};

/* The names by which a file is known. */
struct file_names {
	const char *loaded, *path;
	bool is_command;
};

/* `texts` ends with NULL, and must last. False if memory runs out. */
bool patterns_parse(struct patterns *patterns, char *const *texts);
void patterns_free(struct patterns *patterns);

/* Turns to another file. False if no pattern can choose a function of it. */
bool patterns_begin_file(struct patterns *patterns, const struct file_names *names);

/* `is_trivial` is asked only if it matters. */
bool patterns_choose(struct patterns *patterns, const char *symbol,
		     bool (*is_trivial)(void *context), void *context);

/* Says why a pattern has matched nothing, with the nearest names. */
void pattern_explain(const struct patterns *patterns, const struct pattern *pattern,
		     struct buf *text);

#endif
