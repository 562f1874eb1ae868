#include "config.h"

#include "cli/measure/options.h"

#include "base/clock.h"
#include "base/scan.h"
#include "base/signame.h"
#include "base/units.h"
#include "output/compat/gnu.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#define DEFAULT_KILL_AFTER (5 * SECOND)
#define DEFAULT_SAMPLE_DELAY MILLISECOND
#define MOST_TIMELINE_ROWS 1000000
#define MOST_RUNS 100000
#define HIGHEST_SAMPLE_FREQ 5000
#define LOWEST_SAMPLE_FREQ 1e-6

void options_init(struct options *options, const char *program)
{
	*options = (struct options){
		.program = program,
		.as_time = same(base_name(program), "time"),
		.counters = true,
		.timemory = { .program = program, .shell_flags = "" },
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
	free(options->budgets.list);
	for (size_t i = 0; i < options->plan.component_count; i++)
		free(options->plan.components[i]);
}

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

int options_add_event(struct options *options, const char *name, size_t len, struct error *err)
{
	struct plan *plan = &options->plan;

	if (len >= COUNTER_NAME_SIZE)
		return error_set(err, 0, "the name of an event is too long: '%.40s...'", name);
	for (size_t i = 0; i < plan->event_count; i++)
		if (strncasecmp(plan->events[i], name, len) == 0 && plan->events[i][len] == '\0')
			return 0;
	char **events = array_grow(plan->events, plan->event_count, sizeof(*events));
	if (events)
		plan->events = events;
	if (!events || !(events[plan->event_count] = strndup(name, len)))
		return error_set(err, ENOMEM, "cannot keep the list of events");
	plan->event_count++;
	return 0;
}

#define LIST_SEPARATORS ", \t"

static int add_events(struct options *options, const char *list, const char *source,
		      struct error *err)
{
	if (list[strspn(list, LIST_SEPARATORS)] == '\0')
		return error_set(err, 0, "%s needs the name of an event", source);
	while (*(list += strspn(list, LIST_SEPARATORS))) {
		/* Commas between slashes belong to one event, as in cpu/event=0x3c,umask=0/. */
		size_t len = 0;
		for (bool inside = false;
		     list[len] && (inside || !strchr(LIST_SEPARATORS, list[len])); len++)
			inside ^= list[len] == '/';
		if (options_add_event(options, list, len, err) < 0)
			return -1;
		list += len;
	}
	return 0;
}

static int add_signals(struct options *options, const char *list, const char *source,
		       struct error *err)
{
	if (!options->given[OPTION_FORWARD])
		sigemptyset(&options->plan.forward);
	do {
		char name[32] = "";
		size_t len = strcspn(list, LIST_SEPARATORS);
		memcpy(name, list, MIN(len, sizeof(name) - 1));
		int number = signame_parse(name);
		if (number < 0)
			return error_set(err, 0, "%s: '%.*s' is not a signal", source, (int)len,
					 list);
		if (number > 0)
			sigaddset(&options->plan.forward, number);
		list += len;
	} while (*(list += strspn(list, LIST_SEPARATORS)));
	return 0;
}

static int add_module(struct plan *plan, const char *name, size_t len, const char *source,
		      struct error *err)
{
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
	error_set(err, 0,
		  "%s: '%.*s' is no module; there are %sor give a component's path, with a slash",
		  source, (int)len, name, buf_text(&known));
	buf_free(&known);
	return -1;
}

static int add_component(struct plan *plan, const char *path, size_t len, const char *source,
			 struct error *err)
{
	if (plan->component_count == COMPONENTS_MOST)
		return error_set(err, 0, "%s takes at most %d components", source, COMPONENTS_MOST);
	if (!(plan->components[plan->component_count] = strndup(path, len)))
		return error_set(err, ENOMEM, "%s", source);
	plan->component_count++;
	return 0;
}

static int add_modules(struct plan *plan, const char *list, const char *source, struct error *err)
{
	while (list && *(list += strspn(list, LIST_SEPARATORS))) {
		size_t len = strcspn(list, ",");
		bool is_path = memchr(list, '/', len) || memmem(list, len, ".so", 3);
		if ((is_path ? add_component : add_module)(plan, list, len, source, err) < 0)
			return -1;
		list += len;
	}
	return 0;
}

static int set_duration(int64_t *ns, const char *value, const char *source, struct error *err)
{
	if (units_parse_duration(value, ns))
		return 0;
	return error_set(err, 0, "%s: '%s' is not a duration such as 90, 500ms, 1m30s or 1:30:00",
			 source, value);
}

static int set_frequency(struct options *options, const char *value, const char *source,
			 struct error *err)
{
	double hertz;

	if (!units_parse_number(value, &hertz))
		return error_set(err, 0, "%s: '%s' is not a number of samples a second", source,
				 value);
	hertz = MIN(hertz, HIGHEST_SAMPLE_FREQ);
	options->timemory.sample_freq = hertz;
	if (hertz == 0)
		options->plan.sampling = false;
	else
		options->plan.sample_interval = (int64_t)(SECOND / MAX(hertz, LOWEST_SAMPLE_FREQ));
	return 0;
}

static int set_rows(struct plan *plan, const char *value, const char *source, struct error *err)
{
	uint64_t rows = TIMELINE_ROWS;

	if (value && (!scan_whole_number(value, &rows) || rows > MOST_TIMELINE_ROWS))
		return error_set(err, 0, "%s: '%s' is not a number of rows from 0 to %d", source,
				 value, MOST_TIMELINE_ROWS);
	plan->timeline_rows = rows;
	return 0;
}

static int set_runs(int *runs, int least, const char *value, const char *source, struct error *err)
{
	uint64_t number;

	if (!scan_whole_number(value, &number) || number < (uint64_t)least || number > MOST_RUNS)
		return error_set(err, 0, "%s: '%s' is not a number of runs from %d to %d", source,
				 value, least, MOST_RUNS);
	*runs = (int)number;
	return 0;
}

static int set_pid(struct plan *plan, const char *value, const char *source, struct error *err)
{
	uint64_t pid;

	if (!scan_whole_number(value, &pid) || pid == 0 || pid > INT_MAX)
		return error_set(err, 0, "%s: '%s' is not a process id", source, value);
	plan->attach = (pid_t)pid;
	return 0;
}

static int apply(struct options *options, enum option_id id, const char *value, const char *source,
		 struct error *err)
{
	struct plan *plan = &options->plan;

	switch (id) {
	case OPTION_JSON:
		options->files[OUTPUT_JSON] = value;
		return 0;
	case OPTION_CSV:
		options->files[OUTPUT_CSV] = value;
		return 0;
	case OPTION_HTML:
		options->files[OUTPUT_HTML] = value;
		return 0;
	case OPTION_TRACE:
		options->files[OUTPUT_TRACE] = value;
		return 0;
	case OPTION_TIMELINE:
		options->files[OUTPUT_TIMELINE] = value;
		return 0;
	case OPTION_OUTPUT:
		options->output = value;
		return 0;
	case OPTION_FORMAT:
		options->format = value;
		return 0;
	case OPTION_PORTABILITY:
		options->format = gnu_portable_format;
		return 0;
	case OPTION_TIMEOUT:
		return set_duration(&plan->timeout, value, source, err);
	case OPTION_KILL_AFTER:
		return set_duration(&plan->kill_after, value, source, err);
	case OPTION_REPEAT:
		return set_runs(&options->repeats, 1, value, source, err);
	case OPTION_WARMUP:
		return set_runs(&options->warmups, 0, value, source, err);
	case OPTION_BUDGET:
		return budgets_add(&options->budgets, value, err);
	case OPTION_PID:
		return set_pid(plan, value, source, err);
	case OPTION_SHELL:
		options->timemory.use_shell = true;
		options->timemory.shell = value;
		return 0;
	case OPTION_SHELL_FLAGS:
		options->timemory.shell_flags = value;
		return 0;
	case OPTION_FORWARD:
		return add_signals(options, value, source, err);
	case OPTION_EVENTS:
	case OPTION_PAPI_EVENTS:
		return add_events(options, value, source, err);
	case OPTION_GATHER:
		options->gathers_by_mpi = same(value, "mpi");
		if (!options->gathers_by_mpi && !same(value, "files"))
			return error_set(err, 0, "%s: '%s' is neither files nor mpi", source,
					 value);
		return 0;
	case OPTION_GATHER_DIR:
		options->gather_directory = *value ? value : NULL;
		return 0;
	case OPTION_MERGE:
		options->merge_directory = value;
		return 0;
	case OPTION_PRELOAD:
		return add_modules(plan, value, source, err);
	case OPTION_DISABLE_PAPI:
		options->counters = false;
		return 0;
	case OPTION_NETWORK:
		if (value && options_boolean(value) < 0)
			return error_set(err, 0, "%s: '%s' is neither true nor false", source,
					 value);
		options->network = !value || options_boolean(value);
		return 0;
	case OPTION_SAMPLE_FREQ:
		return set_frequency(options, value, source, err);
	case OPTION_SAMPLE_DELAY:
		return set_duration(&plan->sample_delay, value, source, err);
	case OPTION_DISABLE_SAMPLING:
	case OPTION_DISABLE_SAMPLE:
		plan->sampling = false;
		return 0;
	case OPTION_BUFFER_SIZE:
		return set_rows(plan, value, source, err);
	case OPTION_DEBUG:
		options->timemory.debug = true;
		return 0;
	case OPTION_HELP:
	case OPTION_VERSION:
		options->action = id == OPTION_HELP ? ACTION_HELP : ACTION_VERSION;
		return 0;
	default:
		/* A plain flag: `given` is all there is to it. */
		return 0;
	}
}

int options_apply(struct options *options, enum option_id id, const char *value, const char *source,
		  struct error *err)
{
	int result = apply(options, id, value, source, err);

	options->given[id] = true;
	return result;
}
