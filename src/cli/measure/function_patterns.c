#include "config.h"

#include "cli/measure/function_patterns.h"

#include "job/plan.h"

#include <errno.h>
#include <stdlib.h>

#define MOST_PATTERNS 1000
#define LONGEST_PATTERN 1000

/* Up to the first comma outside brackets, which C++ names have commas in. */
static size_t pattern_length(const char *list)
{
	const char *next = list;

	for (int depth = 0; *next && (*next != ',' || depth > 0); next++) {
		if (after_prefix(next, "operator"))
			next += strlen("operator") + strspn(next + strlen("operator"), "<>=-") - 1;
		else if (*next == '\\' && next[1])
			next++;
		else if (strchr("(<[", *next))
			depth++;
		else if (strchr(")>]", *next) && depth > 0)
			depth--;
	}
	return next - list;
}

static int add_pattern(const struct option_use *use, const char *text, size_t len)
{
	struct plan *plan = use->member;

	while (len > 0 && text[len - 1] == ' ')
		len--;
	if (text[len - 1] == ':' || text[len - 1] == '!')
		return error_set(use->err, 0, "%s: '%.*s' names no function; for all, add a *",
				 use->source, (int)MIN(len, 100), text);
	if (plan->pattern_count == MOST_PATTERNS || len > LONGEST_PATTERN)
		return error_set(use->err, 0, "%s takes at most %d patterns, of %d bytes each",
				 use->source, MOST_PATTERNS, LONGEST_PATTERN);
	char *pattern = strndup(text, len);
	if (pattern && APPEND(plan->patterns, plan->pattern_count, pattern))
		return 0;
	free(pattern);
	return error_set(use->err, ENOMEM, "%s", use->source);
}

int option_add_patterns(const struct option_use *use)
{
	static const char separators[] = ", \t\n";
	const char *list = use->value + strspn(use->value, separators);

	if (!*list)
		return error_set(use->err, 0, "%s needs a pattern, such as 'solve*'", use->source);
	for (size_t len; *list; list += len + strspn(list + len, separators))
		if (add_pattern(use, list, len = pattern_length(list)) < 0)
			return -1;
	return 0;
}
