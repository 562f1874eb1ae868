/*
 * The original timem ends its options with "--", so they can take words at will: `-F 2 15`,
 * `-e PAPI_A PAPI_B`, `-s bash`. Here the first free word starts the command, and such a word is
 * taken only when it cannot be the command's.
 */
#include "config.h"

#include "base/locate.h"
#include "base/scan.h"
#include "cli/measure/options.h"

#include <strings.h>

static bool is_program(const char *word)
{
	char path[PATH_MAX];
	return strchr(word, '/') || locate_program(word, path);
}

static bool is_shell(const char *word)
{
	static const char *const shells[] = { "sh",  "ash",  "bash", "csh",   "dash", "fish",
					      "ksh", "mksh", "tcsh", "rbash", "yash", "zsh" };

	for (size_t i = 0; i < COUNT_OF(shells); i++)
		if (same(base_name(word), shells[i]))
			return true;
	return false;
}

static bool dashes_follow(char *const *words)
{
	for (; *words; words++)
		if (same(*words, "--"))
			return words[1] != NULL;
	return false;
}

/* True if the words go on as only timem's options do: with "--", or a long option of its own. */
static bool options_go_on(char *const *words)
{
	const char *name = after_prefix(words[0], "--");
	struct error unused;

	if (!name || !dashes_follow(words))
		return false;
	int id = *name ? option_find(&option_table, name, &unused) : -1;
	return !*name ||
	       (id >= 0 && (!(option_table.specs[id].flags & (OPTION_OF_GNU | OPTION_OF_MPI)) ||
			    id == OPTION_OUTPUT));
}

static bool is_event(char *const *words)
{
	bool spelt_so = strncasecmp(words[0], "PAPI_", 5) == 0 || strchr(words[0], ':');

	if (strpbrk(words[0], " \t") || is_program(words[0]))
		return false;
	if (spelt_so)
		return true;
	/* Any other name only if no program stands between it and the next option. */
	char *const *end = words;
	while (*end && (*end)[0] != '-' && !is_program(*end))
		end++;
	return *end && (*end)[0] == '-' && dashes_follow(end);
}

bool is_legacy_arg(int id, char *const *words)
{
	uint64_t number;

	/* The last word is always the command's. */
	if (!words[0] || !words[1] || words[0][0] == '-' || words[0][0] == '\0')
		return false;
	switch (id) {
	case OPTION_FORWARD:
	case OPTION_BUFFER_SIZE:
		return scan_whole_number(words[0], &number) && !is_program(words[0]);
	case OPTION_EVENTS:
	case OPTION_PAPI_EVENTS:
		return is_event(words);
	case OPTION_SHELL:
		return is_shell(words[0]) && options_go_on(words + 1);
	case OPTION_NETWORK:
		return options_boolean(words[0]) >= 0 &&
		       (!is_program(words[0]) || options_go_on(words + 1));
	default:
		return false;
	}
}
