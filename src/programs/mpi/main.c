/* timem-mpi: timem for each rank of a job, and one report for them all. */
#include "config.h"

#include "base/file.h"
#include "base/stack.h"
#include "cli/measure/measure.h"
#include "cli/program.h"
#include "gather/spool_dir.h"
#include "programs/mpi/job_outputs.h"
#include "programs/mpi/rank.h"
#include "programs/mpi/relaunch.h"
#include "record/merge/merge.h"

#include <stdlib.h>
#include <sys/prctl.h>

/* A --gather-dir has a directory for each job. If there is just one, that is the one meant. */
static int enter_only_job(struct spool_dir *dir, struct error *err)
{
	char **names = file_list_directory(dir->fd, ".");
	const char *only = NULL;
	size_t jobs = 0;

	for (char **name = names; name && *name; name++) {
		if ((after_prefix(*name, "timem-") || after_prefix(*name, ".timem-")) &&
		    !strchr(*name + 1, '.')) {
			only = *name;
			jobs++;
		}
	}
	struct spool_dir job = { 0 };
	int result = 0;
	if (jobs > 1) {
		result =
			error_set(err, 0, "%s has the records of %zu jobs; name one, such as %s/%s",
				  dir->path.data, jobs, dir->path.data, only);
	} else if (jobs == 1) {
		buf_printf(&job.path, "%s/%s", dir->path.data, only);
		spool_dir_close(dir);
		*dir = job;
		result = spool_dir_open_existing(dir, err);
	}
	free(names);
	return result;
}

static int read_job(struct record *job, const char *directory, struct error *err)
{
	struct spool_dir dir = { 0 };

	buf_puts(&dir.path, directory);
	int result = spool_dir_open_existing(&dir, err) < 0 ? -1 : enter_only_job(&dir, err);
	if (result == 0)
		spool_dir_merge(&dir, job);
	const struct note *skipped = record_find_note(job, "records");
	if (result == 0 && job->ranks.count == 0)
		result = error_set(err, 0, "%s has no records of ranks%s%s", buf_text(&dir.path),
				   skipped ? "; " : "", skipped ? skipped->text : "");
	spool_dir_close(&dir);
	return result;
}

static int merge_afterwards(const struct options *options)
{
	struct output_set set;
	struct record job;
	struct error err;
	int status = 0;

	record_init(&job);
	output_set_of_job(&set, options);
	if (job_outputs_check(&set, &err) < 0 || read_job(&job, options->merge_directory, &err) < 0)
		status = program_fail(&err, false);
	else if (job_outputs_write(&set, &job, JOB_WROTE_NOTHING))
		status = STATUS_OVER_BUDGET;
	record_free(&job);
	return status;
}

static int run_as_asked(struct options *options, int *fatal_signal)
{
	struct identity identity;

	if (options->merge_directory)
		return merge_afterwards(options);
	identity_find(&identity);
	if (relaunch_is_meant(options, &identity))
		return relaunch_main(options, &identity, fatal_signal);
	return rank_main(options, &identity, fatal_signal);
}

static int run_program(int argc UNUSED, char **argv)
{
	struct options options;
	int fatal_signal = 0, status = measure_prepare(&options, argv, true);

	if (status < 0)
		status = run_as_asked(&options, &fatal_signal);
	options_free(&options);

	/* Launchers tell a death from an exit. The command has left its own core, if any. */
	if (fatal_signal) {
		prctl(PR_SET_DUMPABLE, 0);
		signals_die_of(fatal_signal);
	}
	return status;
}

int main(int argc, char **argv)
{
	return stack_call(run_program, argc, argv);
}
