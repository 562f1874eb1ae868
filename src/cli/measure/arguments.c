#include "config.h"

#include "cli/measure/arguments.h"

#include "cli/measure/legacy_args.h"

#include <stdio.h>

struct parser {
	struct options *options;
	char **next;
	struct error *err;
};

/* `attached` is the value that came in the option's own word, or NULL. */
static int take_option(struct parser *parser, enum option_id id, const char *attached,
		       const char *spelling)
{
	const char *value = attached;

	if (!value && (option_needs_value(id) || is_legacy_arg(id, parser->next)))
		value = *parser->next++;
	if (options_apply(parser->options, id, value, spelling, parser->err) < 0)
		return -1;
	while (option_needs_value(id) && is_legacy_arg(id, parser->next))
		if (options_apply(parser->options, id, *parser->next++, spelling, parser->err) < 0)
			return -1;
	return 0;
}

static int take_long(struct parser *parser, const char *word)
{
	const char *equals = strchr(word, '=');
	int id = option_by_name(word, parser->err);
	char spelling[32];

	if (id < 0)
		return -1;
	if (option_info[id].origin == ORIGIN_MPI && !parser->options->for_mpi)
		return error_set(parser->err, 0, "option '--%s' is timem-mpi's",
				 option_info[id].name);
	snprintf(spelling, sizeof(spelling), "--%s", option_info[id].name);
	if (equals && !option_info[id].value)
		return error_set(parser->err, 0, "option '%s' doesn't allow an argument", spelling);
	if (!equals && option_needs_value(id) && !*parser->next)
		return error_set(parser->err, 0, "option '%s' requires an argument", spelling);
	return take_option(parser, id, equals ? equals + 1 : NULL, spelling);
}

static int take_letters(struct parser *parser, const char *letters)
{
	for (; *letters && parser->options->action == ACTION_RUN; letters++) {
		const char spelling[] = { '-', *letters, '\0' }, *rest = letters + 1;
		int id = option_by_letter(*letters, parser->options->as_time, parser->err);
		if (id < 0)
			return -1;
		bool takes_rest = option_needs_value(id) ||
				  (id == OPTION_BUFFER_SIZE && *rest >= '0' && *rest <= '9');
		if (takes_rest && !*rest && !*parser->next)
			return error_set(parser->err, 0, "option requires an argument -- '%c'",
					 *letters);
		if (takes_rest || !*rest)
			return take_option(parser, id, *rest ? rest : NULL, spelling);
		if (options_apply(parser->options, id, NULL, spelling, parser->err) < 0)
			return -1;
	}
	return 0;
}

static int check_command(struct options *options, struct error *err)
{
	if (options->plan.attach && options->command[0])
		return error_set(err, 0, "--pid takes the place of a command, but '%s' follows",
				 options->command[0]);
	if (options->merge_directory && options->command[0])
		return error_set(err, 0, "--merge takes the place of a command, but '%s' follows",
				 options->command[0]);
	if (options->plan.attach && options->for_mpi)
		return error_set(err, 0, "--pid is for timem, not timem-mpi");
	if (options->plan.attach || options->merge_directory || options->command[0])
		return 0;
	if (!options->given[OPTION_BSD_READABLE])
		return error_set(err, 0, "missing program to run");
	options->action = ACTION_HELP;
	return 0;
}

int arguments_parse(struct options *options, char **words, struct error *err)
{
	struct parser parser = { .options = options, .next = words, .err = err };

	while (*parser.next && (*parser.next)[0] == '-' && (*parser.next)[1] != '\0') {
		const char *word = *parser.next++;
		if (same(word, "--"))
			break;
		if ((word[1] == '-' ? take_long(&parser, word + 2)
				    : take_letters(&parser, word + 1)) < 0)
			return -1;
		if (options->action != ACTION_RUN)
			return 0;
	}
	options->command = parser.next;
	return check_command(options, err);
}
