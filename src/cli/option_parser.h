/* Parsing a command line, and writing its help, from a table of options. Errors are GNU's. */
#ifndef TIMEM_CLI_OPTION_PARSER_H
#define TIMEM_CLI_OPTION_PARSER_H

#include "base/buf.h"
#include "base/error.h"

/* One occurrence of an option. */
struct option_use {
	const char *value;  /* or NULL */
	const char *source; /* its spelling, or its variable, for an error */
	void *options;      /* the program's struct */
	void *member;       /* of that struct, as the option's row says */
	struct error *err;
};

typedef int option_setter(const struct option_use *use);
/* Their members are a bool, a const char *, the format of struct output_options, and budgets. */
option_setter option_set_flag, option_set_text, option_set_portable, option_add_budget;

enum option_flag {
	OPTION_OF_GNU = 1 << 0,     /* GNU time has it */
	OPTION_OF_MPI = 1 << 1,     /* only timem-mpi has it */
	OPTION_NOT_OF_MPI = 1 << 2, /* its help leaves it out */
	OPTION_ENDS_PARSING = 1 << 3,
	OPTION_TAKES_DIGITS = 1 << 4,  /* an optional number may follow its letter, as in -b100 */
	OPTION_ADDS_VARIABLE = 1 << 5, /* its variable counts even if the option is given */
};

/* A row with neither a letter nor a name is a heading, whose text is its help. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of a row */
struct option_spec {
	char letter;
	const char *name;
	const char *value; /* its name; NULL if there is none; in brackets if it may be left out */
	const char *help;  /* NULL for another spelling, which the help leaves out */
	unsigned flags;
	int more_words;     /* that follow the value; the setter is called for each */
	option_setter *set; /* NULL if it is enough to know that it was given */
	size_t offset;      /* of the member */
	const char *variable;
	const char *elsewhere; /* its names in other tools, with spaces between, for a suggestion */
	const void *data;      /* for the program's own use */
};

/* For the rows of a table, whose file defines OPTIONS as the type of the program's struct. */
#define SET(setter, member) .set = (setter), .offset = offsetof(OPTIONS, member)
#define FLAG(member) SET(option_set_flag, member)
#define TEXT(member) SET(option_set_text, member)

struct option_table {
	const struct option_spec *specs;
	size_t count;
	size_t help_column;
	/*
	 * For a program that runs a command. Options end at the first other word, unless this says
	 * that the word belongs to the option before it; and only GNU time's names abbreviate. If
	 * it is NULL, options and operands may come in any order.
	 */
	bool (*takes_word)(int id, char *const *words);
	const char *takes_no_value; /* the wording of that error, if it is not GNU's */
};

struct option_parser {
	const struct option_table *table;
	void *options;
	bool *given;           /* one for each row */
	bool gnu_letters_only; /* as under the name "time" */
	bool allows_mpi;
	struct error *err;
};

/* Applies the options among `words`, and returns the operands, which it may reorder; or NULL. */
char **options_parse(const struct option_parser *parser, char **words);

/* Applies one option. `value` is NULL if there is none. `source` names it in an error. */
int option_apply(const struct option_parser *parser, int id, const char *value, const char *source);

/* The row of `word`, which follows the two dashes and may go on with "=VALUE"; or -1. */
int option_find(const struct option_table *table, const char *word, struct error *err);

/* Lists the options under their headings. A hidden heading hides its options too. */
void options_help(struct buf *out, const struct option_table *table, unsigned hidden_flags);

#endif
