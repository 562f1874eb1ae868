#include "config.h"

#include "programs/report/label.h"

#include "base/shorten.h"

#include <stdio.h>
#include <stdlib.h>

/* In bytes. */
#define LABEL_WIDTH 72
#define NEIGHBOURS 6
/* In a longer command, only this many words at each end are looked for in its neighbours. */
#define MOST_COMPARED 100
#define ELLIPSIS " ..."

#define SOURCE_SUFFIXES \
	" c cc cpp cxx c++ cppm cu hip f for f77 f90 f95 f03 f08 cuf m mm s asm rs go zig h hpp "
#define OBJECT_SUFFIXES " o lo obj "

/* Words are kept in this order, while there is room. */
enum word_priority {
	PRIORITY_FILE,
	PRIORITY_RARE,
	PRIORITY_LOW,
	ALREADY_KEPT
};

struct label_word {
	const char *text;
	size_t len;
	enum word_priority priority;
};

/* The length of the word at `text`, quoted as by quote_shell, or as it was typed for -s. */
static size_t word_length(const char *text)
{
	bool has_escapes = text[0] == '$';
	size_t len = has_escapes;

	if (text[len] != '\'')
		return strcspn(text, " ");
	for (len++; text[len] && text[len] != '\''; len++)
		len += has_escapes && text[len] == '\\' && text[len + 1];
	return len + (text[len] != '\0');
}

static struct label_word *split(const char *command, size_t *count)
{
	struct label_word *words = calloc(strlen(command) + 1, sizeof(*words));

	for (*count = 0; words && *(command += strspn(command, " "));) {
		words[*count] = (struct label_word){ command, word_length(command), PRIORITY_LOW };
		command += words[(*count)++].len;
	}
	return words;
}

static bool word_is(const struct label_word *word, const char *text)
{
	return word->len == strlen(text) && after_prefix(word->text, text);
}

/* The length of the word up to its last dot, if one of the suffixes follows; else 0. */
static size_t stem_before(const struct label_word *word, const char *suffixes)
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

static bool is_source(const struct label_word *word)
{
	static const char *const taking_a_file[] = { "-MF", "-MT", "-MQ", "-include", "-imacros" };

	for (size_t i = 0; i < COUNT_OF(taking_a_file); i++)
		if (word_is(word - 1, taking_a_file[i]))
			return false;
	return stem_before(word, SOURCE_SUFFIXES) > 0;
}

/* False if the command is neither a compiler's nor a linker's. */
static bool mark_files(struct label_word *words, size_t count)
{
	struct label_word *target = NULL;
	bool has_source = false, has_object = false;

	for (struct label_word *word = words + 1; word < words + count; word++) {
		if (word_is(word - 1, "-o"))
			target = word;
		else if (is_source(word))
			word->priority = PRIORITY_FILE;
		has_source |= word->priority == PRIORITY_FILE;
		has_object |= stem_before(word, OBJECT_SUFFIXES) > 0;
	}
	/* An object is named after its source, but a program is not. */
	if (target && has_object && !(has_source && stem_before(target, OBJECT_SUFFIXES)))
		target->priority = PRIORITY_FILE;
	return has_source || (target && has_object);
}

static bool has_word(const char *command, const struct label_word *word)
{
	for (size_t len; *command; command += len + (command[len] == ' '))
		if ((len = word_length(command)) == word->len &&
		    memcmp(command, word->text, len) == 0)
			return true;
	return false;
}

static void mark_rare(struct label_word *words, size_t count, const char *const *first,
		      const char *const *end)
{
	for (size_t i = 1; i < count; i++) {
		bool is_compared = i <= MOST_COMPARED || count - i <= MOST_COMPARED;
		for (const char *const *other = first;
		     is_compared && other < end && words[i].priority == PRIORITY_LOW; other++)
			if (!has_word(*other, &words[i]))
				words[i].priority = PRIORITY_RARE;
	}
}

/* True if the word before is its option, which is then kept with it. */
static bool has_option(const struct label_word *word)
{
	const struct label_word *option = word - 1;

	if (word->priority == PRIORITY_FILE)
		return option->priority != ALREADY_KEPT && word_is(option, "-o");
	return option->priority != ALREADY_KEPT && word->text[0] != '-' && option->text[0] == '-' &&
	       !memchr(option->text, '=', option->len);
}

/*
 * Marks words as kept, by priority, while they fit. The first, and any that comes while two thirds
 * of the width are free, is kept even if it must be shortened.
 */
static void choose(struct label_word *words, size_t count, enum word_priority lowest)
{
	size_t used = words[0].len + strlen(ELLIPSIS), kept = 0;

	for (enum word_priority priority = PRIORITY_FILE; priority <= lowest; priority++) {
		for (struct label_word *word = words + 1; word < words + count; word++) {
			if (word->priority != priority)
				continue;
			struct label_word *first = word - has_option(word);
			size_t more = word->text + word->len - first->text + 1 +
				      (first[-1].priority == ALREADY_KEPT ? 0 : strlen(ELLIPSIS));
			if (kept > 0 && used > LABEL_WIDTH / 3 && used + more > LABEL_WIDTH)
				break;
			first->priority = word->priority = ALREADY_KEPT;
			used += more;
			kept++;
		}
	}
}

static void add_kept(struct buf *out, const struct label_word *words, size_t count)
{
	struct buf text = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (words[i].priority == ALREADY_KEPT) {
			buf_truncate(&text, 0);
			buf_add(&text, words[i].text, words[i].len);
			buf_puts(out, i > 0 ? " " : "");
			shorten(out, buf_text(&text), LABEL_WIDTH);
		} else if (words[i - 1].priority == ALREADY_KEPT) {
			buf_puts(out, ELLIPSIS);
		}
	}
	buf_free(&text);
}

void label_add(struct buf *out, const char *const *commands, size_t count, size_t index)
{
	const char *command = commands[index];
	size_t word_count, first = excess(index, NEIGHBOURS / 2);
	struct label_word *words =
		strlen(command) > LABEL_WIDTH ? split(command, &word_count) : NULL;

	if (!words) {
		buf_puts(out, command);
		return;
	}
	const char *slash = command[0] == '/' ? memrchr(command, '/', words[0].len - 1) : NULL;
	if (slash) {
		words[0].len -= slash + 1 - command;
		words[0].text = slash + 1;
	}
	words[0].priority = ALREADY_KEPT;
	bool is_compiler = mark_files(words, word_count);
	if (!is_compiler)
		mark_rare(words, word_count, commands + first,
			  commands + MIN(first + NEIGHBOURS + 1, count));
	choose(words, word_count, is_compiler ? PRIORITY_FILE : PRIORITY_LOW);
	add_kept(out, words, word_count);
	free(words);
}
