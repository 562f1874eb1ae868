#include "config.h"

#include "cli/option_parser.h"

#include "base/nearest.h"
#include "output/compat/gnu.h"

#include <stdio.h>
#include <stdlib.h>

int option_set_flag(const struct option_use *use)
{
	*(bool *)use->member = true;
	return 0;
}

int option_set_text(const struct option_use *use)
{
	*(const char **)use->member = use->value;
	return 0;
}

int option_set_portable(const struct option_use *use)
{
	*(const char **)use->member = gnu_portable_format;
	return 0;
}

int option_add_budget(const struct option_use *use)
{
	return budgets_add(use->member, use->value, use->err);
}

int option_apply(const struct option_parser *parser, int id, const char *value, const char *source)
{
	const struct option_spec *spec = &parser->table->specs[id];
	const struct option_use use = { value, source, parser->options,
					(char *)parser->options + spec->offset, parser->err };
	int result = spec->set ? spec->set(&use) : 0;

	parser->given[id] = true;
	return result;
}

/* The next option after `previous`, in alphabetical order, that `word` abbreviates; or -1. */
static int next_abbreviated(const struct option_table *table, const char *word, int previous)
{
	const struct option_spec *specs = table->specs;
	int next = -1;

	for (int id = 0; id < (int)table->count; id++)
		if (specs[id].name && strncmp(specs[id].name, word, strcspn(word, "=")) == 0 &&
		    (!table->takes_word || specs[id].flags & OPTION_OF_GNU) &&
		    (previous < 0 || strcmp(specs[id].name, specs[previous].name) > 0) &&
		    (next < 0 || strcmp(specs[id].name, specs[next].name) < 0))
			next = id;
	return next;
}

int option_find(const struct option_table *table, const char *word, struct error *err)
{
	struct buf possible = { 0 };

	for (size_t id = 0; id < table->count; id++) {
		const char *name = table->specs[id].name,
			   *rest = name ? after_prefix(word, name) : NULL;
		if (rest && (*rest == '\0' || *rest == '='))
			return (int)id;
	}
	int id = next_abbreviated(table, word, -1);
	if (id < 0)
		return error_set(err, 0, "unrecognized option '--%s'", word);
	if (next_abbreviated(table, word, id) < 0)
		return id;
	for (; id >= 0; id = next_abbreviated(table, word, id))
		buf_printf(&possible, " '--%s'", table->specs[id].name);
	error_set(err, 0, "option '--%s' is ambiguous; possibilities:%s", word,
		  buf_text(&possible));
	buf_free(&possible);
	return -1;
}

static void offer_names(struct nearest *nearest, const char **best, const struct option_spec *spec,
			const char *names)
{
	char name[32];

	for (int len; names && sscanf(names, "%31s%n", name, &len) == 1; names += len) {
		size_t before = *nearest->name ? nearest->distance : SIZE_MAX;
		/* The start of a name is as good as a slip of one letter. */
		if (strlen(nearest->typed) > 2 && after_prefix(name, nearest->typed))
			name[strlen(nearest->typed) + 1] = '\0';
		nearest_offer(nearest, name);
		if (*nearest->name && nearest->distance < before)
			*best = spec->name;
	}
}

/* Adds the option that was probably meant to the error. GNU time has no such thing. */
static int suggest(const struct option_parser *parser, const char *word)
{
	const struct option_table *table = parser->table;
	struct error first = *parser->err;
	char typed[32];
	struct nearest nearest = { .typed = typed };
	const char *best = NULL;

	snprintf(typed, sizeof(typed), "%.*s", (int)strcspn(word, "="), word);
	for (const struct option_spec *spec = table->specs; spec < table->specs + table->count;
	     spec++) {
		if (spec->flags & OPTION_OF_MPI && !parser->allows_mpi)
			continue;
		offer_names(&nearest, &best, spec, spec->name);
		offer_names(&nearest, &best, spec, spec->elsewhere);
	}
	if (!parser->gnu_letters_only && nearest_is_likely(&nearest) &&
	    next_abbreviated(table, word, -1) < 0)
		error_set(parser->err, 0, "%s; did you mean '--%s'?", first.text, best);
	return -1;
}

static int find_letter(const struct option_parser *parser, char letter)
{
	for (size_t id = 0; id < parser->table->count; id++) {
		const struct option_spec *spec = &parser->table->specs[id];
		/* GNU time has --help, but no letter for it. */
		bool is_gnu = spec->flags & OPTION_OF_GNU && letter != '?';
		if (spec->letter == letter && (is_gnu || !parser->gnu_letters_only))
			return (int)id;
	}
	return error_set(parser->err, 0, "invalid option -- '%c'", letter);
}

struct position {
	char **next;
	bool has_ended; /* by an option such as --help */
};

static bool needs_value(const struct option_spec *spec)
{
	return spec->value && spec->value[0] != '[';
}

static bool takes_next(const struct option_parser *parser, int id, const struct position *at)
{
	return parser->table->takes_word && parser->table->takes_word(id, at->next);
}

/* `value` is the one that came in the option's own word, or NULL. */
static int take_option(const struct option_parser *parser, struct position *at, int id,
		       const char *value, const char *spelling)
{
	const struct option_spec *spec = &parser->table->specs[id];

	if (!value && (needs_value(spec) || takes_next(parser, id, at)))
		value = *at->next++;
	int result = option_apply(parser, id, value, spelling);
	for (int i = 0; result == 0 && i < spec->more_words; i++)
		result = *at->next ? option_apply(parser, id, *at->next++, spelling)
				   : error_set(parser->err, 0, "option '%s' requires %s", spelling,
					       spec->value);
	while (result == 0 && needs_value(spec) && takes_next(parser, id, at))
		result = option_apply(parser, id, *at->next++, spelling);
	at->has_ended = spec->flags & OPTION_ENDS_PARSING;
	return result;
}

static int take_long(const struct option_parser *parser, struct position *at, const char *word)
{
	const char *equals = strchr(word, '='), *no_value = parser->table->takes_no_value;
	int id = option_find(parser->table, word, parser->err);
	char spelling[32];

	if (id < 0)
		return suggest(parser, word);
	const struct option_spec *spec = &parser->table->specs[id];
	snprintf(spelling, sizeof(spelling), "--%s", spec->name);
	if (spec->flags & OPTION_OF_MPI && !parser->allows_mpi)
		return error_set(parser->err, 0, "option '%s' is timem-mpi's", spelling);
	if (equals && !spec->value)
		return error_set(parser->err, 0, "option '%s' %s", spelling,
				 no_value ? no_value : "doesn't allow an argument");
	if (!equals && needs_value(spec) && !*at->next)
		return error_set(parser->err, 0, "option '%s' requires an argument", spelling);
	return take_option(parser, at, id, equals ? equals + 1 : NULL, spelling);
}

static int take_letters(const struct option_parser *parser, struct position *at,
			const char *letters)
{
	for (;; letters++) {
		const char spelling[] = { '-', *letters, '\0' }, *rest = letters + 1;
		int id = find_letter(parser, *letters);
		if (id < 0)
			return -1;
		const struct option_spec *spec = &parser->table->specs[id];
		bool takes_rest = needs_value(spec) || (spec->flags & OPTION_TAKES_DIGITS &&
							*rest >= '0' && *rest <= '9');
		if (takes_rest && !*rest && !*at->next)
			return error_set(parser->err, 0, "option requires an argument -- '%c'",
					 *letters);
		if (takes_rest || !*rest || spec->flags & OPTION_ENDS_PARSING)
			return take_option(parser, at, id, takes_rest && *rest ? rest : NULL,
					   spelling);
		if (option_apply(parser, id, NULL, spelling) < 0)
			return -1;
	}
}

char **options_parse(const struct option_parser *parser, char **words)
{
	bool in_order = parser->table->takes_word || getenv("POSIXLY_CORRECT");
	struct position at = { .next = words };
	char **operand = words;

	while (*at.next && !at.has_ended) {
		const char *word = *at.next;
		bool is_option = word[0] == '-' && word[1] != '\0';
		if (!is_option && in_order)
			break;
		at.next++;
		if (!is_option)
			*operand++ = at.next[-1];
		else if (same(word, "--"))
			break;
		else if ((word[1] == '-' ? take_long(parser, &at, word + 2)
					 : take_letters(parser, &at, word + 1)) < 0)
			return NULL;
	}
	/* The operands so far go in front of those that remain. */
	size_t count = operand - words;
	return memmove(at.next - count, words, count * sizeof(*words));
}

static void add_option(struct buf *out, const struct option_spec *spec, size_t column)
{
	size_t start = out->len;

	if (spec->letter)
		buf_printf(out, "  -%c%s", spec->letter, spec->name ? ", " : "");
	else
		buf_puts(out, "      ");
	if (spec->name)
		buf_printf(out, "--%s", spec->name);
	if (needs_value(spec))
		buf_printf(out, "=%s", spec->value);
	else if (spec->value)
		buf_printf(out, "[=%s", spec->value + 1);
	buf_printf(out, "%*s %s\n", (int)excess(column, out->len - start), "", spec->help);
}

void options_help(struct buf *out, const struct option_table *table, unsigned hidden_flags)
{
	bool in_hidden_group = false;

	for (const struct option_spec *spec = table->specs; spec < table->specs + table->count;
	     spec++) {
		bool is_heading = !spec->letter && !spec->name,
		     is_hidden = spec->flags & hidden_flags;
		if (is_heading)
			in_hidden_group = is_hidden;
		if (in_hidden_group || is_hidden || !spec->help)
			continue;
		if (is_heading)
			buf_printf(out, "\n%s:\n", spec->help);
		else
			add_option(out, spec, table->help_column);
	}
}
