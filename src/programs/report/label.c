#include "config.h"

#include "programs/report/label.h"

#include "base/shorten.h"

#include <stdio.h>
#include <stdlib.h>

/* In bytes. */
#define ROOM 72
#define NEIGHBOURS 6
/* Of a longer command, only so many words at each end are looked for in its neighbours. */
#define MOST_COMPARED 100
#define GAP " ..."

#define SOURCE_SUFFIXES \
	" c cc cpp cxx c++ cppm cu hip f for f77 f90 f95 f03 f08 cuf m mm s asm rs go zig h hpp "
#define OBJECT_SUFFIXES " o lo obj "

/* Words are kept in this order, while there is room. */
enum worth {
	WORTH_FILE,
	WORTH_RARE,
	WORTH_LITTLE,
	WORTH_KEPT
};

struct word {
	const char *text;
	size_t len;
	enum worth worth;
};

/* Of the word at `text`, in any of the forms of quote_shell. */
static size_t word_length(const char *text)
{
	bool has_escapes = text[0] == '$';
	size_t len = has_escapes;

	if (text[len] != '\'')
		return strcspn(text, " ");
	for (len++; text[len] != '\''; len++)
		len += has_escapes && text[len] == '\\';
	return len + 1;
}

static struct word *split(const char *command, size_t *count)
{
	struct word *words = calloc(strlen(command) / 2 + 1, sizeof(*words));

	for (*count = 0; words && *command; command += *command == ' ') {
		words[*count] = (struct word){ command, word_length(command), WORTH_LITTLE };
		command += words[(*count)++].len;
	}
	return words;
}

static bool word_is(const struct word *word, const char *text)
{
	return word->len == strlen(text) && after_prefix(word->text, text);
}

/* The length of the word up to its last dot, if one of the suffixes follows; else 0. */
static size_t stem_before(const struct word *word, const char *suffixes)
{
	size_t len = word->len - (word->text[word->len - 1] == '\'');
	const char *dot = memrchr(word->text, '.', len);
	char suffix[8];

	if (!dot || word->text[strspn(word->text, "$'")] == '-')
		return 0;
	len -= dot + 1 - word->text;
	snprintf(suffix, sizeof(suffix), " %.*s ", (int)MIN(len, sizeof(suffix)), dot + 1);
	return has_suffix(suffix, " ") && strcasestr(suffixes, suffix) ? dot - word->text : 0;
}

static bool is_source(const struct word *word)
{
	static const char *const taking_a_file[] = { "-MF", "-MT", "-MQ", "-include", "-imacros" };

	for (size_t i = 0; i < COUNT_OF(taking_a_file); i++)
		if (word_is(word - 1, taking_a_file[i]))
			return false;
	return stem_before(word, SOURCE_SUFFIXES) > 0;
}

/* False if the command is neither a compiler's nor a linker's. */
static bool mark_files(struct word *words, size_t count)
{
	struct word *target = NULL;
	bool has_source = false, has_object = false;

	for (struct word *word = words + 1; word < words + count; word++) {
		if (word_is(word - 1, "-o"))
			target = word;
		else if (is_source(word))
			word->worth = WORTH_FILE;
		has_source |= word->worth == WORTH_FILE;
		has_object |= stem_before(word, OBJECT_SUFFIXES) > 0;
	}
	/* An object is named after its source, but a program is not. */
	if (target && has_object && !(has_source && stem_before(target, OBJECT_SUFFIXES)))
		target->worth = WORTH_FILE;
	return has_source || (target && has_object);
}

static bool has_word(const char *command, const struct word *word)
{
	for (size_t len; *command; command += len + (command[len] == ' '))
		if ((len = word_length(command)) == word->len &&
		    memcmp(command, word->text, len) == 0)
			return true;
	return false;
}

static void mark_rare(struct word *words, size_t count, const char *const *first,
		      const char *const *end)
{
	for (size_t i = 1; i < count; i++) {
		bool is_compared = i <= MOST_COMPARED || count - i <= MOST_COMPARED;
		for (const char *const *other = first;
		     is_compared && other < end && words[i].worth == WORTH_LITTLE; other++)
			if (!has_word(*other, &words[i]))
				words[i].worth = WORTH_RARE;
	}
}

/* A value says little without its option. */
static bool has_option(const struct word *word)
{
	const struct word *option = word - 1;

	if (word->worth == WORTH_FILE)
		return option->worth != WORTH_KEPT && word_is(option, "-o");
	return option->worth != WORTH_KEPT && word->text[0] != '-' && option->text[0] == '-' &&
	       !memchr(option->text, '=', option->len);
}

/* The best word, and any that comes while most of the room is free, is kept and cut to fit. */
static void choose(struct word *words, size_t count, enum worth least)
{
	size_t used = words[0].len + strlen(GAP), kept = 0;

	for (enum worth worth = WORTH_FILE; worth <= least; worth++) {
		for (struct word *word = words + 1; word < words + count; word++) {
			if (word->worth != worth)
				continue;
			struct word *first = word - has_option(word);
			size_t more = word->text + word->len - first->text + 1 +
				      (first[-1].worth == WORTH_KEPT ? 0 : strlen(GAP));
			if (kept > 0 && used > ROOM / 3 && used + more > ROOM)
				break;
			first->worth = word->worth = WORTH_KEPT;
			used += more;
			kept++;
		}
	}
}

static void add_kept(struct buf *out, const struct word *words, size_t count)
{
	struct buf text = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (words[i].worth == WORTH_KEPT) {
			buf_truncate(&text, 0);
			buf_add(&text, words[i].text, words[i].len);
			buf_puts(out, i > 0 ? " " : "");
			shorten(out, buf_text(&text), ROOM);
		} else if (words[i - 1].worth == WORTH_KEPT) {
			buf_puts(out, GAP);
		}
	}
	buf_free(&text);
}

void label_add(struct buf *out, const char *const *commands, size_t count, size_t index)
{
	const char *command = commands[index];
	size_t word_count, first = excess(index, NEIGHBOURS / 2);
	struct word *words = strlen(command) > ROOM ? split(command, &word_count) : NULL;

	if (!words) {
		buf_puts(out, command);
		return;
	}
	const char *slash = command[0] == '/' ? memrchr(command, '/', words[0].len - 1) : NULL;
	if (slash) {
		words[0].len -= slash + 1 - command;
		words[0].text = slash + 1;
	}
	words[0].worth = WORTH_KEPT;
	bool is_compiler = mark_files(words, word_count);
	if (!is_compiler)
		mark_rare(words, word_count, commands + first,
			  commands + MIN(first + NEIGHBOURS + 1, count));
	choose(words, word_count, is_compiler ? WORTH_FILE : WORTH_LITTLE);
	add_kept(out, words, word_count);
	free(words);
}
