#include "config.h"

#include "programs/planner/patterns.h"

#include "base/nearest.h"
#include "symbols/demangle.h"

#include <fnmatch.h>
#include <stdlib.h>

#define MOST_SUGGESTIONS 3
#define MOST_CANDIDATE_BYTES (64 * MIB)

/* The first single colon outside brackets, as in "libm.so.6:exp" but not "std::sort[abi:cxx11]". */
static const char *find_separator(const char *text)
{
	int depth = 0;

	for (; *text; text++) {
		depth += (*text == '[') - (*text == ']');
		if (*text == ':' && text[1] == ':')
			text++;
		else if (*text == ':' && depth == 0)
			return text;
	}
	return NULL;
}

bool patterns_parse(struct patterns *patterns, char *const *texts)
{
	for (; *texts; texts++) {
		struct pattern pattern = { .text = *texts, .excludes = **texts == '!' };
		const char *start = *texts + pattern.excludes, *separator = find_separator(start);
		pattern.function = separator ? separator + 1 : start;
		if ((separator && !(pattern.file = strndup(start, separator - start))) ||
		    !APPEND(patterns->list, patterns->count, pattern)) {
			free(pattern.file);
			return false;
		}
	}
	return true;
}

void patterns_free(struct patterns *patterns)
{
	for (size_t i = 0; i < patterns->count; i++) {
		free(patterns->list[i].file);
		buf_free(&patterns->list[i].candidates);
	}
	free(patterns->list);
	buf_free(&patterns->files);
}

/* Names such as "operator[]" are taken literally too. */
static bool matches(const char *pattern, const char *name)
{
	return same(pattern, name) || fnmatch(pattern, name, 0) == 0;
}

/* "libm" and "libm.so" stand for "libm.so.6" too. */
static bool matches_file(const char *pattern, const char *name)
{
	char *copy = strdup(name), *dot;
	bool found = false;

	while (copy && !(found = matches(pattern, copy)) && strstr(copy, ".so") &&
	       (dot = strrchr(copy, '.')))
		*dot = '\0';
	free(copy);
	return found;
}

static bool applies(const char *file, const struct file_names *names)
{
	if (!file || !*file)
		return !file || names->is_command;
	if (!strchr(file, '/'))
		return matches_file(file, names->loaded) ||
		       matches_file(file, base_name(names->path));
	char *resolved = realpath(file, NULL);
	bool found = matches_file(resolved ? resolved : file, names->path);
	free(resolved);
	return found;
}

bool patterns_begin_file(struct patterns *patterns, const struct file_names *names)
{
	bool any = false;

	buf_add(&patterns->files, names->loaded, strlen(names->loaded) + 1);
	for (struct pattern *p = patterns->list; p < patterns->list + patterns->count; p++) {
		p->applies = applies(p->file, names);
		p->has_applied |= p->applies;
		any |= p->applies && !p->excludes;
	}
	return any;
}

/* What follows the name's first "::" outside brackets; or NULL. */
static const char *inner_name(const char *name)
{
	int depth = 0;

	for (; *name; name++) {
		depth += (*name == '<' || *name == '(') - (*name == '>' || *name == ')');
		if (depth == 0 && after_prefix(name, "::"))
			return name + 2;
	}
	return NULL;
}

static bool matches_in_any_scope(const char *pattern, const char *name)
{
	for (; name; name = inner_name(name))
		if (matches(pattern, name))
			return true;
	return false;
}

/* Leaves out the arguments of templates, and tags such as "[abi:cxx11]". */
static char *without_arguments(const char *name)
{
	char *plain = strdup(name), *end = plain;
	int depth = 0;

	for (const char *next = name; plain && *next; next++) {
		if (depth == 0 && after_prefix(next, "operator")) {
			size_t len = strlen("operator") + strspn(next + strlen("operator"), "<>=-");
			end = mempcpy(end, next, len);
			next += len - 1;
		} else if (*next == '<' || after_prefix(next, "[abi:")) {
			depth++;
		} else if (depth == 0) {
			*end++ = *next;
		} else if (*next == '[' || *next == '>' || *next == ']') {
			depth += *next == '[' ? 1 : -1;
		}
	}
	if (plain)
		*end = '\0';
	return plain;
}

/* The ways to write one function's name. Each but the first is made when it is needed. */
struct spellings {
	char *symbol; /* without its version */
	char *name, *plain, *with_parameters;
};

static void demangle_once(struct spellings *s)
{
	if (!s->name && (s->name = demangle(s->symbol, false)))
		s->plain = without_arguments(s->name);
	/* Fortran's solve is the symbol solve_. */
	size_t len = s->plain ? strlen(s->plain) : 0;
	if (len > 1 && same(s->plain, s->symbol) && s->plain[len - 1] == '_' &&
	    s->plain[len - 2] != '_')
		s->plain[len - 1] = '\0';
}

static bool matches_function(const char *pattern, struct spellings *s)
{
	if (matches(pattern, s->symbol))
		return true;
	demangle_once(s);
	if (strchr(pattern, '(') && !s->with_parameters)
		s->with_parameters = demangle(s->symbol, true);
	return matches_in_any_scope(pattern, s->name) || matches_in_any_scope(pattern, s->plain) ||
	       (strchr(pattern, '(') && matches_in_any_scope(pattern, s->with_parameters));
}

/* Those of the compiler's start-up code, and of the standard libraries' templates. */
static bool is_borrowed(struct spellings *spellings)
{
	static const char *const patterns[] = { "_init",
						"_fini",
						"_start",
						"_dl_*",
						"__libc_*",
						"__do_global_*",
						"__static_initialization*",
						"_GLOBAL__*",
						"frame_dummy",
						"*register_tm_clones",
						"std::*",
						"__gnu_cxx::*",
						"core::*",
						"alloc::*" };

	demangle_once(spellings);
	for (size_t i = 0; spellings->name && i < COUNT_OF(patterns); i++)
		if (matches(patterns[i], spellings->name))
			return true;
	return false;
}

bool patterns_choose(struct patterns *patterns, const char *symbol,
		     bool (*is_trivial)(void *context), void *context)
{
	struct spellings spellings = { .symbol = strndup(symbol, strcspn(symbol, "@")) };
	bool is_chosen = false, is_excluded = false;

	for (size_t i = 0; spellings.symbol && i < patterns->count; i++) {
		struct pattern *pattern = &patterns->list[i];
		if (!pattern->applies)
			continue;
		bool is_match = same(pattern->function, NONTRIVIAL)
					? !is_borrowed(&spellings) && !is_trivial(context)
					: matches_function(pattern->function, &spellings);
		pattern->has_matched |= is_match;
		*(pattern->excludes ? &is_excluded : &is_chosen) |= is_match;
		if (!pattern->has_matched && spellings.plain &&
		    pattern->candidates.len < MOST_CANDIDATE_BYTES)
			buf_add(&pattern->candidates, spellings.plain, strlen(spellings.plain) + 1);
	}
	free(spellings.symbol);
	free(spellings.name);
	free(spellings.plain);
	free(spellings.with_parameters);
	return is_chosen && !is_excluded;
}

/* How far a name is from a pattern that is reduced to `letters`; SIZE_MAX if it is beyond `most`.
 */
static size_t distance_to(const char *letters, bool is_prefix, const char *name, size_t most)
{
	struct nearest nearest = { .typed = letters, .name = "-", .distance = most + 1 };
	char start[NEAREST_SIZE];

	for (; name; name = inner_name(name)) {
		size_t len = strnlen(
			name, MIN(is_prefix ? strlen(letters) : SIZE_MAX, sizeof(start) - 1));
		*(char *)mempcpy(start, name, len) = '\0';
		nearest_offer(&nearest, start);
		if (strlen(letters) > 2 && strcasestr(name, letters))
			nearest.distance = MIN(nearest.distance, 2);
	}
	return nearest.distance <= most ? nearest.distance : SIZE_MAX;
}

static void add_nearest(struct buf *text, const char *pattern, bool is_prefix,
			const struct buf *names)
{
	struct suggestion {
		const char *name;
		size_t rank;
	} best[MOST_SUGGESTIONS + 1];
	struct buf letters = { 0 };
	size_t count = 0;

	for (const char *next = pattern; *next && *next != '('; next++)
		if (*next != '*')
			buf_putc(&letters, *next);
	for (const char *name = buf_text(names); name < buf_text(names) + names->len;
	     name += strlen(name) + 1) {
		size_t distance = distance_to(buf_text(&letters), is_prefix, name,
					      1 + letters.len / 3),
		       at = 0;
		while (distance != SIZE_MAX && at < count && !same(best[at].name, name))
			at++;
		if (distance == SIZE_MAX || at < count)
			continue;
		/* Of those that are equally near, the shorter comes first. */
		struct suggestion new = { name, distance * NEAREST_SIZE +
							strnlen(name, NEAREST_SIZE - 1) };
		for (; at > 0 && best[at - 1].rank > new.rank; at--)
			best[at] = best[at - 1];
		best[at] = new;
		count = MIN(count + 1, MOST_SUGGESTIONS);
	}
	while (count > 1 && best[count - 1].rank / NEAREST_SIZE > best[0].rank / NEAREST_SIZE + 1)
		count--;
	for (size_t i = 0; i < count; i++)
		buf_printf(text, "%s%.100s%s", i == 0 ? " (nearest: " : ", ", best[i].name,
			   i + 1 == count ? ")" : "");
	buf_free(&letters);
}

void pattern_explain(const struct patterns *patterns, const struct pattern *pattern,
		     struct buf *text)
{
	if (pattern->file && !*pattern->file &&
	    (!pattern->has_applied || same(pattern->function, NONTRIVIAL))) {
		buf_puts(text, pattern->has_applied
				       ? "the program has no names for functions worth timing; if "
					 "it is stripped, use --profile"
				       : "the command is no program that can be patched; name the "
					 "functions with --functions");
	} else if (pattern->file && !pattern->has_applied) {
		buf_printf(text, "'%.200s' matched no program or library", pattern->file);
		add_nearest(text, pattern->file, true, &patterns->files);
	} else {
		buf_printf(text, "'%.200s' matched no function", pattern->text);
		size_t len = text->len;
		add_nearest(text, pattern->function, has_suffix(pattern->function, "*"),
			    &pattern->candidates);
		if (text->len == len)
			buf_puts(text, " (it may have been inlined, or its file stripped)");
	}
}
