#include "config.h"

#include "cli/measure/option_table.h"

#include "base/buf.h"

const struct option_info option_info[OPTION_COUNT] = {
#define HEADING(title, origin)
#define OPTION(id, letter, name, value, origin, variable, help) \
	{ name, value, variable, ORIGIN_##origin, letter },
#include "cli/measure/options.def"
#undef OPTION
#undef HEADING
};

int option_by_letter(char letter, bool gnu_only, struct error *err)
{
	for (int id = 0; id < OPTION_COUNT; id++) {
		/* GNU time has --help, but no letter for it. */
		bool is_gnu = option_info[id].origin == ORIGIN_GNU && id != OPTION_HELP;
		if (option_info[id].letter == letter && (is_gnu || !gnu_only))
			return id;
	}
	return error_set(err, 0, "invalid option -- '%c'", letter);
}

static bool starts_name(int id, const char *word, size_t len)
{
	return option_info[id].name && strncmp(option_info[id].name, word, len) == 0;
}

int option_by_name(const char *word, struct error *err)
{
	/* In the order in which GNU time lists the possibilities. */
	static const enum option_id abbreviated[] = {
		OPTION_APPEND,      OPTION_FORMAT, OPTION_HELP,    OPTION_OUTPUT,
		OPTION_PORTABILITY, OPTION_QUIET,  OPTION_VERBOSE, OPTION_VERSION,
	};
	size_t len = strcspn(word, "=");
	struct buf possible = { 0 };
	int found = -1, matches = 0;

	for (int id = 0; id < OPTION_COUNT; id++)
		if (starts_name(id, word, len) && option_info[id].name[len] == '\0')
			return id;
	for (size_t i = 0; i < COUNT_OF(abbreviated); i++) {
		if (starts_name(abbreviated[i], word, len)) {
			found = abbreviated[i];
			matches++;
			buf_printf(&possible, " '--%s'", option_info[found].name);
		}
	}
	if (matches == 0)
		error_set(err, 0, "unrecognized option '--%s'", word);
	if (matches > 1)
		found = error_set(err, 0, "option '--%s' is ambiguous; possibilities:%s", word,
				  buf_text(&possible));
	buf_free(&possible);
	return found;
}
