/* The rows of options.def. */
#ifndef TIMEM_CLI_MEASURE_OPTION_TABLE_H
#define TIMEM_CLI_MEASURE_OPTION_TABLE_H

#include "base/error.h"

#define HEADING(title, origin)
enum option_id {
#define OPTION(id, ...) OPTION_##id,
#include "cli/measure/options.def"
#undef OPTION
	OPTION_COUNT
};
#undef HEADING

struct option_info {
	const char *name;  /* or NULL */
	const char *value; /* its name; NULL if there is none; in brackets if it may be left out */
	const char *variable;
	enum {
		ORIGIN_GNU,
		ORIGIN_OWN,
		ORIGIN_MPI
	} origin;
	char letter; /* or 0 */
};

extern const struct option_info option_info[OPTION_COUNT];

static inline bool option_needs_value(enum option_id id)
{
	return option_info[id].value && option_info[id].value[0] != '[';
}

/* Each returns the option, or -1 with GNU time's wording of the error. */
int option_by_letter(char letter, bool gnu_only, struct error *err);
/* `word` follows the two dashes, and may go on with "=VALUE". Only GNU's names abbreviate. */
int option_by_name(const char *word, struct error *err);

#endif
