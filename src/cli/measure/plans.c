/* From options to decisions: which layout, which outputs, what to execute and what to measure. */
#include "config.h"

#include "cli/measure/options.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/measure/placeholders.h"
#include "output/compat/gnu.h"
#include "run/attach.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

/* What the member "config" says where the rate follows the job: the original's default. */
#define NOMINAL_SAMPLE_FREQ 5.0
#define LONGEST_OLD_RESULT (64 * MIB)

const struct output_format *const output_formats[OUTPUT_KINDS] = {
#define OUTPUT(id, name, ...) &name##_output,
#include "output/outputs.def"
	&timemory_output,
	&text_output,
};

static enum layout choose_layout(struct options *options)
{
	if (options->given[OPTION_VERBOSE])
		options->out.style.format = gnu_verbose_format;
	if (!options->out.style.format &&
	    (options->given[OPTION_BSD_LONG] || options->given[OPTION_BSD_READABLE]))
		return LAYOUT_BSD;
	if (!options->out.style.format)
		options->out.style.format = getenv("TIME");
	if (!options->out.style.format && options->as_time)
		options->out.style.format = gnu_default_format;
	return options->out.style.format ? LAYOUT_GNU : LAYOUT_OWN;
}

/*
 * Scripts for the original timem create NAME.json first, to work around a bug in it. On a second
 * run that file holds the first run's result, which must be replaced too.
 */
static bool has_its_json_beside(const char *name)
{
	struct buf path = { 0 }, text = { 0 };
	struct stat file;

	buf_printf(&path, "%s.json", name);
	bool found = stat(buf_text(&path), &file) == 0 && S_ISREG(file.st_mode) &&
		     (file.st_size == 0 || (file.st_size < (off_t)LONGEST_OLD_RESULT &&
					    file_read(&text, "%s", path.data) == 0 &&
					    strstr(text.data, "\"timemory\":")));
	buf_free(&text);
	buf_free(&path);
	return found;
}

/* -o is GNU time's text file, unless the name shows that the original timem's JSON is meant. */
static void choose_files(struct options *options)
{
	const char *name = options->output_file;

	if (name &&
	    (options->out.style.layout != LAYOUT_OWN ||
	     !(has_suffix(name, ".json") || placeholders_have(name, PLACEHOLDERS_OF_ORIGINAL) ||
	       has_its_json_beside(name)))) {
		if (options->out.style.layout == LAYOUT_OWN && placeholders_have(name, "Aa"))
			placeholders_expand(&options->text_file, name, options->command, 0);
		options->out.files[OUTPUT_TEXT] =
			options->text_file.len ? options->text_file.data : name;
		name = NULL;
	}
	if (!options->output_file && !options->as_time)
		name = getenv("TIMEM_OUTPUT");
	if (name && *name) {
		size_t suffix = has_suffix(name, ".json") ? 5 : has_suffix(name, ".txt") ? 4 : 0;
		buf_printf(&options->timemory_file, "%.*s.json", (int)(strlen(name) - suffix),
			   name);
	}
	options->out.files[OUTPUT_TIMEMORY] = options->timemory_file.data;

	bool has_file = false;
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		has_file |= options->out.files[kind] != NULL;
	if (options->out.style.layout == LAYOUT_OWN && options->given[OPTION_QUIET] && has_file &&
	    !options->out.files[OUTPUT_TEXT])
		options->out.style.layout = LAYOUT_NONE;
}

static bool streams_rows(const struct output_plan *out)
{
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		if (out->files[kind] && output_formats[kind]->write_row)
			return true;
	return false;
}

struct format_events {
	struct options *options;
	struct error *err;
	int result;
};

static void add_format_event(void *context, const char *name)
{
	struct format_events *events = context;

	if (plan_add_event(&events->options->plan, name, strlen(name), events->err) < 0)
		events->result = -1;
}

static bool is_listed(const struct plan *plan, const char *event)
{
	for (size_t i = 0; i < plan->event_count; i++)
		if (strcasecmp(plan->events[i], event) == 0)
			return true;
	return false;
}

/* Events must be listed with -e, or a mistyped metric would pass for an event. */
static int need_for_budget(struct options *options, const char *name, struct error *err)
{
	struct plan *plan = &options->plan;
	int metric = metric_find(name);
	bool is_default = strcasecmp(name, COUNTER_CYCLES) == 0 ||
			  strcasecmp(name, COUNTER_INSTRUCTIONS) == 0;

	if (metric < 0 && !is_default && !is_listed(plan, name))
		return budget_refuse_name(name, ", nor an event of -e", err);
	plan->needs |= metric >= 0 ? metric_info[metric].needs : NEED_COUNTERS;
	return is_default && plan->event_count > 0 ? plan_add_event(plan, name, strlen(name), err)
						   : 0;
}

/* Nothing is measured that no output needs. */
static int choose_needs(struct options *options, struct error *err)
{
	struct format_events events = { .options = options, .err = err };
	struct plan *plan = &options->plan;

	if (options->out.style.layout == LAYOUT_GNU)
		plan->needs |=
			gnu_format_needs(options->out.style.format, add_format_event, &events);
	for (size_t i = 0; i < options->budgets.count; i++)
		if (need_for_budget(options, options->budgets.list[i].name, err) < 0)
			return -1;
	if (options->out.style.layout == LAYOUT_BSD)
		plan->needs |= NEED_USAGE;
	if (options->given[OPTION_BSD_LONG])
		plan->needs |= NEED_USAGE | NEED_TREE | NEED_COUNTERS;
	/* Advice on a request looks at the job's busiest period. */
	if (options->out.style.layout == LAYOUT_OWN)
		plan->needs |= scheduler_find(NULL) ? NEED_REPORT | NEED_TIMELINE | NEED_PROCESSES
						    : NEED_REPORT;
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		plan->needs |= options->out.files[kind] ? output_formats[kind]->needs : 0;
	if (plan->needs & NEED_PROFILE && plan->profile_hz == 0)
		plan->profile_hz = PROFILE_DEFAULT_HZ;
	if (plan->profile_hz > 0)
		plan->needs |= NEED_USAGE | NEED_PROFILE;
	plan->for_trace = options->out.files[OUTPUT_TRACE] != NULL;
	if (options->out.live)
		plan->needs |= NEED_PROGRESS;
	/* What each run reads shows whether the first has emptied a pipe. */
	if (options->out.is_series)
		plan->needs |= NEED_USAGE | NEED_IO;
	if (options->given[OPTION_PROCESSES])
		plan->needs |= NEED_USAGE | NEED_TREE | NEED_PROCESSES | NEED_EVERY_PROCESS;
	/* The job's timeline is written from the ranks' records, at the end. */
	if (options->for_mpi && streams_rows(&options->out))
		plan->needs |= NEED_TIMELINE;
	/* Whoever merges kept records may ask for anything. */
	if (options->for_mpi && options->gather_directory)
		plan->needs |= NEED_RECORD;
	if (options->for_mpi && options->given[OPTION_INDIV])
		plan->needs |= NEED_USAGE | NEED_IO | NEED_TREE;
	if (options->gathers_by_mpi)
		plan->modules |= 1U << MODULE_MPI;
	if (plan->starts_paused)
		plan->modules |= 1U << MODULE_RANGES;
	if (options->given[OPTION_PRELOAD] || plan->starts_paused || plan->pattern_count > 0 ||
	    options->gathers_by_mpi)
		plan->needs |= NEED_HELPER | (plan->event_count > 0 ? NEED_COUNTERS : 0);
	if (options->network && plan->needs & NEED_LIMITS)
		plan->needs |= NEED_NETWORK;
	/* Without reaping, all that is known of an attached process comes from samples. */
	if (plan->attach && plan->needs & NEED_USAGE)
		plan->needs |= NEED_TREE;

	if (!options->counters)
		plan->needs &= ~(unsigned)NEED_COUNTERS;
	if (options->given[OPTION_DISABLE_GPU])
		plan->needs &= ~(unsigned)NEED_GPU;
	return events.result;
}

/* SHELL -c FLAG... 'WORD...' */
static char **shell_command(struct options *options)
{
	static char dash_c[] = "-c";
	char *position = NULL;
	size_t count = 0;

	buf_join(&options->shell_line, options->command);
	buf_puts(&options->shell_flags, options->out.style.timemory.shell_flags);
	char **words = calloc(options->shell_flags.len + 4, sizeof(*words));
	if (!words || options->shell_line.failed || options->shell_flags.failed) {
		free(words);
		return NULL;
	}
	words[count++] = (char *)options->out.style.timemory.shell;
	words[count++] = dash_c;
	for (char *text = options->shell_flags.data;
	     (words[count] = strtok_r(text, " \t", &position)); text = NULL)
		count++;
	words[count] = options->shell_line.data;
	return words;
}

static int choose_command(struct options *options, struct error *err)
{
	struct timemory_config *config = &options->out.style.timemory;
	struct plan *plan = &options->plan;

	if (!config->shell || !*config->shell)
		config->shell = getenv("SHELL");
	if (!config->shell || !*config->shell)
		config->shell = "/bin/sh";

	options->out.command = plan->argv = options->command;
	if (plan->attach) {
		plan->argv = NULL;
		options->out.command = options->owned_words = attach_command_line(plan->attach);
	} else if (config->use_shell) {
		plan->argv = options->owned_words = shell_command(options);
	} else {
		return 0;
	}
	return options->owned_words ? 0 : error_set(err, ENOMEM, "cannot prepare the command");
}

static int check_combination(const struct options *options, struct error *err)
{
	if (options->given[OPTION_KILL_AFTER] && !options->given[OPTION_TIMEOUT])
		return error_set(err, 0, "--kill-after needs --timeout");
	if (options->given[OPTION_KILL_AFTER] && options->plan.attach)
		return error_set(err, 0,
				 "--kill-after does not go with --pid, which never signals");
	if (options->given[OPTION_PRELOAD] && options->plan.attach)
		return error_set(
			err, 0,
			"--preload does not go with --pid: the process has started already");
	if (options->plan.starts_paused && options->plan.attach)
		return error_set(err, 0, "--start-paused does not go with --pid");
	if (options->given[OPTION_FUNCTIONS] && options->plan.attach)
		return error_set(err, 0,
				 "--functions does not go with --pid: running code cannot be "
				 "patched safely");
	if (options->given[OPTION_FUNCTIONS] && options->plan.modules >> MODULE_FUNCTIONS & 1)
		return error_set(err, 0,
				 "--functions does not go with --preload=functions: calls would "
				 "count twice");
	if (options->out.is_series && (options->plan.attach || options->merge_directory))
		return error_set(err, 0, "--repeat and --warmup need a command to run");
	if (options->prepare && (options->plan.attach || options->merge_directory))
		return error_set(err, 0, "--prepare needs a command to run");
	if (options->given[OPTION_IGNORE_FAILURE] && !options->out.is_series)
		return error_set(err, 0, "--ignore-failure needs --repeat");
	if (options->given[OPTION_GPU] && options->given[OPTION_DISABLE_GPU])
		return error_set(err, 0, "--gpu and --disable-gpu contradict each other");
	if (!options->plan.sampling &&
	    (options->plan.watched || options->given[OPTION_PROCESSES] || options->plan.attach))
		return error_set(err, 0,
				 "--timeline, --live, --processes and --pid need sampling, which "
				 "is turned off");
	return 0;
}

int options_make_plans(struct options *options, struct error *err)
{
	struct timemory_config *config = &options->out.style.timemory;
	struct plan *plan = &options->plan;

	options->out.is_series = options->repeats > 0 || options->warmups > 0;
	options->out.style.layout = choose_layout(options);
	choose_files(options);
	plan->watched = options->out.live || streams_rows(&options->out);
	if (check_combination(options, err) < 0 || choose_needs(options, err) < 0)
		return -1;

	plan->by_process = plan->needs & NEED_EVERY_PROCESS;
	/* The original's readers expect the sampled figures of even the briefest command. */
	if (options->out.files[OUTPUT_TIMEMORY] && !options->given[OPTION_SAMPLE_DELAY])
		plan->sample_delay = 0;

	config->use_papi = options->counters;
	config->use_sample = plan->sampling;
	config->sample_delay = to_seconds(plan->sample_delay);
	config->buffer_size = plan->timeline_rows;
	if (!options->given[OPTION_SAMPLE_FREQ])
		config->sample_freq = NOMINAL_SAMPLE_FREQ;
	if (choose_command(options, err) < 0)
		return -1;
	options->out.program = plan->argv ? plan->argv[0] : NULL;
	return 0;
}
