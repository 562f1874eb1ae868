#include "config.h"

#include "programs/mpi/relaunch.h"

#include "base/file.h"
#include "base/words.h"
#include "cli/measure/measure.h"
#include "cli/program.h"
#include "gather/gather.h"
#include "record/json/read.h"
#include "record/merge/merge.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define RECORD_NAME "job.json"

/* The first timem-mpi after this word; NULL if there is none. */
static char **find_inner(char **word)
{
	while (*word && *++word)
		if (same(base_name(*word), "timem-mpi"))
			return word;
	return NULL;
}

/* In "mpirun -n 1 timem-mpi a : -n 7 timem-mpi b", either may be the one that reports. */
static char **next_inner(char **word)
{
	while (*word && !same(*word, ":"))
		word++;
	return find_inner(word);
}

bool relaunch_is_meant(const struct options *options, const struct identity *identity)
{
	return options->out.is_series && identity->size == 1 &&
	       !options->out.style.timemory.use_shell && find_inner(options->command);
}

static bool has_own_json(char **inner)
{
	struct options options;
	struct error ignored;

	options_init(&options, *inner, true);
	options_read_arguments(&options, inner + 1, &ignored);
	bool has_json = options.given[OPTION_JSON];
	options_free(&options);
	return has_json;
}

static int check_options(const struct options *options, struct error *err)
{
	/* Beside outputs that stream. Not those that a variable gives, since the ranks inherit it.
	 */
	static const enum option_id of_ranks[] = {
		OPTION_PRELOAD,        OPTION_GPU,
		OPTION_DISABLE_GPU,    OPTION_DISABLE_PAPI,
		OPTION_DISABLE_SAMPLE, OPTION_DISABLE_SAMPLING,
		OPTION_BUFFER_SIZE,    OPTION_NETWORK,
		OPTION_LIVE,           OPTION_GATHER,
		OPTION_START_PAUSED,
	};

	for (int id = 0; id < OPTION_COUNT; id++) {
		int kind = id - (HEADING_OUTPUTS + 1);
		bool is_of_ranks =
			kind >= 0 && kind < OUTPUT_TIMEMORY && output_formats[kind]->write_row;
		for (size_t i = 0; i < COUNT_OF(of_ranks); i++)
			is_of_ranks |= id == (int)of_ranks[i];
		if (is_of_ranks && options->given[id])
			return error_set(err, 0, "--%s belongs to the timem-mpi after the launcher",
					 option_table.specs[id].name);
	}
	for (char **inner = find_inner(options->command); inner; inner = next_inner(inner))
		if (has_own_json(inner))
			return error_set(err, 0,
					 "--json belongs to the timem-mpi before the launcher");
	return 0;
}

static void add_word(struct buf *words, const char *word)
{
	buf_add(words, word, strlen(word) + 1);
}

static char **with_inner_options(const struct options *options, const struct spool_dir *dir)
{
	char **inner = find_inner(options->command);
	struct buf words = { 0 };

	for (char **word = options->command; *word; word++) {
		add_word(&words, *word);
		if (word != inner)
			continue;
		inner = next_inner(inner);
		for (size_t i = 0; i < options->plan.event_count; i++) {
			buf_puts(&words, "--events=");
			add_word(&words, options->plan.events[i]);
		}
		for (size_t i = 0; i < options->plan.tags.count; i++) {
			buf_printf(&words, "--tag=%s=", options->plan.tags.list[i].key);
			add_word(&words, options->plan.tags.list[i].value);
		}
		add_word(&words, "--quiet");
		buf_puts(&words, "--json=");
		for (const char *c = buf_text(&dir->path); *c; c++)
			buf_printf(&words, *c == '%' ? "%%%c" : "%c", *c);
		add_word(&words, "/" RECORD_NAME);
	}
	char **command = words.failed ? NULL : words_split(words.data, words.len);
	buf_free(&words);
	return command;
}

static int take_job(const struct spool_dir *dir, struct record *job, struct error *err)
{
	struct buf text = { 0 };
	int result = file_read(&text, "%s/" RECORD_NAME, dir->path.data) < 0
			     ? error_set(err, errno, "the job left no record in %s", dir->path.data)
			     : read_record(job, text.data, text.len, err);

	buf_free(&text);
	unlinkat(dir->fd, RECORD_NAME, 0);
	return result;
}

static bool replace_by_job(void *dir, struct record *run)
{
	struct exit_info launcher = run->exit;
	struct record job;
	struct error err;

	record_init(&job);
	if (take_job(dir, &job, &err) < 0) {
		record_free(&job);
		record_warn(run, SERIES_NOTE, REASON_GATHER_FAILED,
			    "the last run's figures are the launcher's: %s", err.text);
		/* They must not be mixed with those of jobs, or pass a budget for one. */
		run->exit.status = launcher.status ? launcher.status : STATUS_OWN_FAILURE;
		return true;
	}
	record_free(run);
	*run = job;
	merge_reopen(run);
	if (launcher.timed_out || run->exit.status == 0)
		run->exit = launcher;
	run->exit.status = launcher.status ? launcher.status : run->exit.status;
	return true;
}

static int open_spool_dir(struct spool_dir *dir, const struct options *options,
			  const struct identity *identity, struct error *err)
{
	gather_name_directory(&dir->path, options->gather_directory, identity->launch);
	if (options->gather_directory)
		file_make_directories(buf_text(&dir->path));
	return spool_dir_open(dir, err);
}

int relaunch_main(struct options *options, const struct identity *identity, int *fatal_signal)
{
	struct spool_dir dir = { 0 };
	char **command = NULL;
	struct error err;
	int status = -1;

	if (check_options(options, &err) == 0 &&
	    open_spool_dir(&dir, options, identity, &err) == 0) {
		options->plan.argv = command = with_inner_options(options, &dir);
		options->plan.needs = NEED_USAGE;
		if (command)
			status = measure_and_report(
				options, (struct run_editor){ replace_by_job, &dir }, fatal_signal);
		else
			error_set(&err, ENOMEM, "cannot prepare the command");
		spool_dir_remove(&dir);
	}
	free(command);
	spool_dir_close(&dir);
	return status < 0 ? program_fail(&err, false) : status;
}
