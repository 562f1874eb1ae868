#include "config.h"

#include "cli/measure/options.h"

#include "base/clock.h"
#include "base/quote.h"
#include "base/scan.h"
#include "base/signame.h"
#include "base/units.h"
#include "cli/measure/function_patterns.h"
#include "cli/measure/series_builder.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#define HELP_COLUMN 30
#define DEFAULT_KILL_AFTER (5 * SECOND)
#define DEFAULT_SAMPLE_DELAY (4 * MILLISECOND)
#define MOST_TIMELINE_ROWS 1000000
#define HIGHEST_SAMPLE_FREQ 5000
#define LOWEST_SAMPLE_FREQ 1e-6
#define HIGHEST_PROFILE_HZ 10000

int options_boolean(const char *word)
{
	static const char *const words[][2] = {
		{ "0", "1" },    { "off", "on" }, { "false", "true" },
		{ "no", "yes" }, { "n", "y" },    { "f", "t" },
	};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		for (int truth = 0; truth <= 1; truth++)
			if (strcasecmp(word, words[i][truth]) == 0)
				return truth;
	return -1;
}

int plan_add_event(struct plan *plan, const char *name, size_t len, struct error *err)
{
	if (len >= COUNTER_NAME_SIZE)
		return error_set(err, 0, "the name of an event is too long: '%.40s...'", name);
	for (size_t i = 0; i < plan->event_count; i++)
		if (strncasecmp(plan->events[i], name, len) == 0 && plan->events[i][len] == '\0')
			return 0;
	char *copy = strndup(name, len);
	if (!copy || !APPEND(plan->events, plan->event_count, copy)) {
		free(copy);
		return error_set(err, ENOMEM, "cannot keep the list of events");
	}
	return 0;
}

#define LIST_SEPARATORS ", \t"

static int add_events(const struct option_use *use)
{
	const char *list = use->value;

	if (list[strspn(list, LIST_SEPARATORS)] == '\0')
		return error_set(use->err, 0, "%s needs the name of an event", use->source);
	while (*(list += strspn(list, LIST_SEPARATORS))) {
		/* Commas between slashes belong to one event, as in cpu/event=0x3c,umask=0/. */
		size_t len = 0;
		for (bool inside = false;
		     list[len] && (inside || !strchr(LIST_SEPARATORS, list[len])); len++)
			inside ^= list[len] == '/';
		if (plan_add_event(use->member, list, len, use->err) < 0)
			return -1;
		list += len;
	}
	return 0;
}

static int add_signals(const struct option_use *use)
{
	const struct options *options = use->options;
	const char *list = use->value;

	if (!options->given[OPTION_FORWARD])
		sigemptyset(use->member);
	do {
		char name[32] = "";
		size_t len = strcspn(list, LIST_SEPARATORS);
		memcpy(name, list, MIN(len, sizeof(name) - 1));
		int number = signame_parse(name);
		if (number < 0)
			return error_set(use->err, 0, "%s: '%.*s' is not a signal", use->source,
					 (int)len, list);
		if (number > 0)
			sigaddset(use->member, number);
		list += len;
	} while (*(list += strspn(list, LIST_SEPARATORS)));
	return 0;
}

static int add_module(const struct option_use *use, const char *name, size_t len)
{
	struct plan *plan = use->member;
	struct buf known = { 0 };

	for (int module = 0; module < MODULE_COUNT; module++) {
		if (strncasecmp(module_names[module], name, len) == 0 &&
		    !module_names[module][len]) {
			plan->modules |= 1U << module;
			return 0;
		}
	}
	for (int module = 0; module < MODULE_COUNT; module++)
		buf_printf(&known, "%s, ", module_names[module]);
	error_set(use->err, 0,
		  "%s: '%.*s' is no module; there are %sor give a component's path, with a slash",
		  use->source, (int)len, name, buf_text(&known));
	buf_free(&known);
	return -1;
}

static int add_component(const struct option_use *use, const char *path, size_t len)
{
	struct plan *plan = use->member;

	if (plan->component_count == COMPONENTS_MOST)
		return error_set(use->err, 0, "%s takes at most %d components", use->source,
				 COMPONENTS_MOST);
	if (!(plan->components[plan->component_count] = strndup(path, len)))
		return error_set(use->err, ENOMEM, "%s", use->source);
	plan->component_count++;
	return 0;
}

static int add_modules(const struct option_use *use)
{
	const char *list = use->value;

	while (list && *(list += strspn(list, LIST_SEPARATORS))) {
		size_t len = strcspn(list, ",");
		bool is_path = memchr(list, '/', len) || memmem(list, len, ".so", 3);
		if ((is_path ? add_component : add_module)(use, list, len) < 0)
			return -1;
		list += len;
	}
	return 0;
}

static bool can_name_column(const char *key)
{
	struct buf visible = { 0 };

	quote_visible(&visible, key);
	bool is_plain = visible.failed || same(key, buf_text(&visible));
	buf_free(&visible);
	return is_plain && !has_suffix(key, " ");
}

static int add_tag(const struct option_use *use, char *text, bool replaces)
{
	struct tags *tags = use->member;
	char *value = strchr(text, '=');

	if (!value || value == text || value - text >= TAG_KEY_SIZE)
		return error_set(use->err, 0,
				 "%s: '%.100s' is not KEY=VALUE, with a key of 1 to %d bytes",
				 use->source, text, TAG_KEY_SIZE - 1);
	*value++ = '\0';
	if (!can_name_column(text))
		return error_set(use->err, 0,
				 "%s: the key '%s' must be printable, and not end in a space",
				 use->source, text);
	if (tags_find(tags, text) && !replaces)
		return 0;
	if (!tags_find(tags, text) && tags->count == TAGS_MOST)
		return error_set(use->err, 0, "%s: there are more than %d tags", use->source,
				 TAGS_MOST);
	return tags_set(tags, text, value) ? 0 : error_set(use->err, ENOMEM, "%s", use->source);
}

/* The variable has a list, and gives way to the option. */
static int add_tags(const struct option_use *use)
{
	char *list = strdup(use->value), *rest = NULL;
	int result = 0;

	if (!list)
		return error_set(use->err, ENOMEM, "%s", use->source);
	if (use->source[0] == '-')
		result = add_tag(use, list, true);
	else
		for (char *text = strtok_r(list, ",", &rest); text && result == 0;
		     text = strtok_r(NULL, ",", &rest))
			result = add_tag(use, text + strspn(text, " "), false);
	free(list);
	return result;
}

static int set_duration(const struct option_use *use)
{
	if (units_parse_duration(use->value, use->member))
		return 0;
	return error_set(use->err, 0,
			 "%s: '%s' is not a duration such as 90, 500ms, 1m30s or 1:30:00",
			 use->source, use->value);
}

static int set_frequency(const struct option_use *use)
{
	struct options *options = use->options;
	double hertz;

	if (!units_parse_number(use->value, &hertz))
		return error_set(use->err, 0, "%s: '%s' is not a number of samples a second",
				 use->source, use->value);
	hertz = MIN(hertz, HIGHEST_SAMPLE_FREQ);
	options->out.style.timemory.sample_freq = hertz;
	if (hertz == 0)
		options->plan.sampling = false;
	else
		options->plan.sample_interval = (int64_t)(SECOND / MAX(hertz, LOWEST_SAMPLE_FREQ));
	return 0;
}

/* The variable may also say yes or no. There, 1 means yes. */
static int set_profile_rate(const struct option_use *use)
{
	bool is_variable = use->source[0] != '-';
	int truth = !use->value ? 1 : is_variable ? options_boolean(use->value) : -1;
	uint64_t hertz = truth ? PROFILE_DEFAULT_HZ : 0;

	if (truth < 0 &&
	    (!scan_whole_number(use->value, &hertz) || hertz < 1 || hertz > HIGHEST_PROFILE_HZ))
		return error_set(use->err, 0,
				 "%s: '%s' is not a number of samples a second from 1 to %d",
				 use->source, use->value, HIGHEST_PROFILE_HZ);
	*(int *)use->member = (int)hertz;
	return 0;
}

static int set_rows(const struct option_use *use)
{
	uint64_t rows = TIMELINE_ROWS;

	if (use->value && (!scan_whole_number(use->value, &rows) || rows > MOST_TIMELINE_ROWS))
		return error_set(use->err, 0, "%s: '%s' is not a number of rows from 0 to %d",
				 use->source, use->value, MOST_TIMELINE_ROWS);
	*(size_t *)use->member = rows;
	return 0;
}

int option_set_runs(const struct option_use *use, int least)
{
	uint64_t number;

	if (!scan_whole_number(use->value, &number) || number < (uint64_t)least ||
	    number > SERIES_MOST_RUNS)
		return error_set(use->err, 0, "%s: '%s' is not a number of runs from %d to %d",
				 use->source, use->value, least, SERIES_MOST_RUNS);
	*(int *)use->member = (int)number;
	return 0;
}

static int set_pid(const struct option_use *use)
{
	uint64_t pid;

	if (!scan_whole_number(use->value, &pid) || pid == 0 || pid > INT_MAX)
		return error_set(use->err, 0, "%s: '%s' is not a process id", use->source,
				 use->value);
	*(pid_t *)use->member = (pid_t)pid;
	return 0;
}

static int set_repeats(const struct option_use *use)
{
	return option_set_runs(use, 1);
}

static int set_warmups(const struct option_use *use)
{
	return option_set_runs(use, 0);
}

static int set_shell(const struct option_use *use)
{
	struct timemory_config *config = use->member;

	config->use_shell = true;
	config->shell = use->value;
	return 0;
}

static int set_gather(const struct option_use *use)
{
	*(bool *)use->member = same(use->value, "mpi");
	if (!same(use->value, "mpi") && !same(use->value, "files"))
		return error_set(use->err, 0, "%s: '%s' is neither files nor mpi", use->source,
				 use->value);
	return 0;
}

static int set_unless_empty(const struct option_use *use)
{
	*(const char **)use->member = *use->value ? use->value : NULL;
	return 0;
}

static int set_boolean(const struct option_use *use)
{
	if (use->value && options_boolean(use->value) < 0)
		return error_set(use->err, 0, "%s: '%s' is neither true nor false", use->source,
				 use->value);
	*(bool *)use->member = !use->value || options_boolean(use->value);
	return 0;
}

static int clear_flag(const struct option_use *use)
{
	*(bool *)use->member = false;
	return 0;
}

#define OPTIONS struct options
#define GNU .flags = OPTION_OF_GNU
#define MPI .flags = OPTION_OF_MPI
#define HEADING(id, title, ...) { .help = (title), __VA_ARGS__ },
#define OPTION(id, letter, name, value, text, ...) \
	{ letter, name, value, .help = (text), __VA_ARGS__ },
static const struct option_spec specs[OPTION_COUNT] = {
#include "cli/measure/options.def"
};

const struct option_table option_table = { specs, OPTION_COUNT, HELP_COLUMN, is_legacy_arg, NULL };

void options_init(struct options *options, const char *program, bool for_mpi)
{
	*options = (struct options){
		.for_mpi = for_mpi,
		.as_time = !for_mpi && same(base_name(program), "time"),
		.counters = true,
		.out.style.timemory = { .program = program, .shell_flags = "" },
		.plan = { .sampling = true,
			  .sample_delay = DEFAULT_SAMPLE_DELAY,
			  .timeline_rows = TIMELINE_ROWS,
			  .kill_after = DEFAULT_KILL_AFTER },
	};
	sigfillset(&options->plan.forward);
}

void options_free(struct options *options)
{
	for (size_t i = 0; i < options->plan.event_count; i++)
		free(options->plan.events[i]);
	free(options->plan.events);
	for (size_t i = 0; i < options->plan.pattern_count; i++)
		free(options->plan.patterns[i]);
	free(options->plan.patterns);
	for (size_t i = 0; i < options->plan.component_count; i++)
		free(options->plan.components[i]);
	tags_free(&options->plan.tags);
	buf_free(&options->text_file);
	free(options->budgets.list);
	free(options->owned_words);
	buf_free(&options->timemory_file);
	buf_free(&options->shell_line);
	buf_free(&options->shell_flags);
}

int options_read_arguments(struct options *options, char **words, struct error *err)
{
	const struct option_parser parser = { &option_table,    options,          options->given,
					      options->as_time, options->for_mpi, err };

	if (!(options->command = options_parse(&parser, words)))
		return -1;
	if (options_only_print(options))
		return 0;
	const char *first = options->command[0];
	if (first && (options->plan.attach || options->merge_directory))
		return error_set(err, 0, "%s takes the place of a command, but '%s' follows",
				 options->plan.attach ? "--pid" : "--merge", first);
	if (options->plan.attach && options->for_mpi)
		return error_set(err, 0, "--pid is for timem, not timem-mpi");
	if (first || options->plan.attach || options->merge_directory)
		return 0;
	options->given[OPTION_HELP] = options->given[OPTION_BSD_READABLE];
	return options->given[OPTION_HELP] ? 0 : error_set(err, 0, "missing program to run");
}
