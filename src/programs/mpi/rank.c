#include "config.h"

#include "programs/mpi/rank.h"

#include "base/cpuset.h"
#include "base/message.h"
#include "cli/measure/repeat.h"
#include "cli/program.h"
#include "gather/binding.h"
#include "gather/detect.h"
#include "gather/finalize.h"
#include "gather/gather.h"
#include "job/node_roster.h"
#include "output/text/text.h"
#include "output/view/headline.h"
#include "programs/mpi/job_outputs.h"
#include "programs/mpi/relaunch.h"
#include "record/merge/merge.h"

#include <stdlib.h>
#include <unistd.h>

/* Open MPI sends KILL a second after TERM. */
#define LINGER_US 600000

struct rank_run {
	const struct options *options;
	const struct identity *identity;
	struct output_set own_set, job_set;
	struct outputs own_outputs;
	struct gather gather;
	struct signals signals;
	struct record own, job;
	char *cpus;
	bool is_over_budget;
	bool looks_for_mpi, uses_mpi; /* --repeat cannot run an MPI program twice */

	/* --gather=mpi */
	int listener, connection;
	struct error error;
	bool is_gathered;
};

static void on_started(void *context, const struct record *record)
{
	struct rank_run *run = context;
	outputs_observer(&run->own_outputs).started(&run->own_outputs, record);
}

static void on_row(void *context, const struct record *record, const struct row *row)
{
	struct rank_run *run = context;
	outputs_observer(&run->own_outputs).row(&run->own_outputs, record, row);
	if (run->looks_for_mpi && !run->uses_mpi)
		run->uses_mpi = detect_mpi_in_descendants();
}

static bool on_finalize_request(void *context)
{
	struct rank_run *run = context;

	run->connection = finalize_accept(run->listener);
	return run->connection >= 0;
}

/* Once: at the command's MPI_Finalize, or else at its end. */
static void become_rank(const struct rank_run *run, struct record *record)
{
	if (record->ranks.size > 0)
		return;
	explain_unrequested(record, run->options);
	merge_become_rank(record, run->identity->rank, run->identity->size,
			  run->cpus ? strdup(run->cpus) : NULL);
}

static bool after_run_of_series(void *context, struct record *record)
{
	struct rank_run *run = context;

	run->looks_for_mpi = false;
	become_rank(run, record);
	if (run->uses_mpi)
		record_warn(record, SERIES_NOTE, REASON_CANNOT_REPEAT, RELAUNCH_ADVICE);
	return !run->uses_mpi;
}

static void on_finalize(void *context)
{
	struct rank_run *run = context;
	const struct node_rendezvous *rendezvous = &run->gather.rendezvous;
	/* All ranks have started by now, so any that has not come here is not wrapped. */
	bool all_wrapped = !rendezvous->dir.is_open ||
			   rendezvous_arrivals(rendezvous) >= run->identity->local_size;

	close(run->listener);
	run->listener = -1;
	record_note(&run->own, "gather", REASON_REMARK, "the figures are those at MPI_Finalize");
	become_rank(run, &run->own);
	binding_name_cores(&run->own);
	run->is_gathered =
		finalize_exchange(run->connection, all_wrapped ? &run->own : NULL, &run->job);
	if (run->is_gathered && run->job.ranks.count > 0)
		run->is_over_budget =
			job_outputs_write(&run->job_set, &run->job, "their records were damaged");
	record_free(&run->job);
	record_init(&run->job);
}

/* The launcher may end the job as soon as this rank has, so its own report cannot wait. */
static void report_failure(struct rank_run *run)
{
	const struct record *own = &run->own;
	struct buf text = { 0 }, exit_info = { 0 };

	exit_describe(&exit_info, &own->exit, own);
	message_add(&text, "rank %d on %s: %s", run->identity->rank, own->host,
		    buf_text(&exit_info));
	if (gather_is_first_to_fail(&run->gather) && run->job_set.plan.style.layout == LAYOUT_OWN &&
	    !own->exit.exec_error)
		text_report(&(struct lines){ .out = &text }, own, false);
	message_flush(&text);
	buf_free(&exit_info);
}

static const char *why_missing(const struct rank_run *run)
{
	const struct ranks *ranks = &run->job.ranks;

	if (run->gather.error.text[0])
		return "the nodes could not meet; give --gather-dir a directory that all of them "
		       "can write and list";
	if (run->gather.is_urgent)
		return "they were killed before they could";
	if (run->identity->local_size < ranks->size &&
	    ranks->count == (size_t)run->identity->local_size)
		return "the nodes may not share the directory (see --gather-dir and --gather=mpi), "
		       "or only some ranks run under timem-mpi";
	return "only some ranks may run under timem-mpi, or they were killed";
}

static void gather_by_files(struct rank_run *run)
{
	struct buf recovery = { 0 };
	bool was_timed_out = run->own.exit.timed_out;

	if (run->options->gathers_by_mpi && !run->gather.is_urgent && run->identity->size > 1)
		record_warn(&run->own, "gather", REASON_GATHER_FAILED,
			    "by files instead of MPI: %s",
			    run->error.text[0]   ? run->error.text
			    : run->listener >= 0 ? "the mpi module saw no MPI_Finalize, or has no "
						   "back end for this MPI"
						 : "not every rank took part");
	bool reports = gather_end(&run->gather, &run->own, &run->job, &recovery);
	if (recovery.len > 0)
		program_say("%s", recovery.data);
	buf_free(&recovery);
	/* The first rank to exit has the launcher kill the others, which are still writing. */
	if (!reports && (run->signals.asked_to_stop || was_timed_out))
		usleep(LINGER_US);
	if (!reports)
		return;
	if (run->gather.error.text[0] && run->identity->local_size < run->identity->size)
		output_set_name_node(&run->job_set, run->identity->host);
	run->is_over_budget = job_outputs_write(&run->job_set, &run->job, why_missing(run));
	gather_clean_up(&run->gather, &run->job);
}

/* A rank's own files are what timem would write, so neither they nor their runs are a job's. */
static void finish_own_outputs(struct rank_run *run)
{
	const struct series *series = &run->own.series;
	struct record alone = run->own, *runs = calloc(series->count + 1, sizeof(*runs));

	alone.ranks = (struct ranks){ 0 };
	alone.exit.exec_error = 0;
	for (size_t i = 0; runs && i < series->count; i++) {
		runs[i] = series->runs[i];
		runs[i].ranks = alone.ranks;
	}
	if (runs)
		alone.series.runs = runs;
	outputs_finish(&run->own_outputs, &alone);
	free(runs);
}

static void finish_rank(struct rank_run *run)
{
	struct record *own = &run->own;
	bool failed = own->exit.status != 0;

	become_rank(run, &run->own);
	if (own->ranks.count > 0)
		own->ranks.list->exit = own->exit;
	/* Not those that the launcher has stopped, which could be thousands. */
	if (failed && !run->signals.asked_to_stop && (run->identity->size > 1 || run->is_gathered))
		report_failure(run);
	run->gather.is_urgent = failed || run->signals.asked_to_stop;
	finish_own_outputs(run);
	if (run->is_gathered)
		gather_withdraw(&run->gather);
	else
		gather_by_files(run);
}

static int measure(struct rank_run *rank, int *fatal_signal, struct error *err)
{
	struct run_observer observer = { .context = rank, .started = on_started, .row = on_row };
	struct options options = *rank->options;
	struct repeat repeat = {
		&options, &rank->signals, &observer, { after_run_of_series, rank }
	};
	const struct spool_dir *rendezvous = &rank->gather.rendezvous.dir;
	struct node_roster roster;
	struct cpuset cpus;

	rank->looks_for_mpi = rank->options->out.is_series && detect_launcher_of_mpi();
	rank->uses_mpi = rank->looks_for_mpi && detect_mpi_in_program(rank->options->plan.argv[0]);
	signals_take(&rank->signals);
	rank->cpus = cpuset_of(0, &cpus) ? cpuset_list(&cpus) : NULL;
	if (rank->options->gathers_by_mpi && rank->identity->size > 1 &&
	    (rank->listener = finalize_listen(&rank->error)) >= 0) {
		observer.finalize_fd = rank->listener;
		observer.accepts_finalize = on_finalize_request;
		observer.concluded_early = on_finalize;
	}
	gather_begin(&rank->gather);
	if (rendezvous->is_open && node_roster_open(&roster, rendezvous->fd))
		options.plan.node_roster = &roster;
	int result = repeat_run(&repeat, &rank->own, err);
	if (options.plan.node_roster)
		node_roster_close(&roster);
	if (result < 0) {
		gather_withdraw(&rank->gather);
		return -1;
	}
	struct exit_info exit_info = rank->own.exit;
	finish_rank(rank);
	*fatal_signal = exit_info.timed_out ? 0 : exit_info.signal;
	/* As timem does, so that Ctrl-C ends a shell's loop even if it came between two runs. */
	if (rank->own.series.stopped_by == SIGINT)
		*fatal_signal = SIGINT;
	return exit_info.status == 0 && rank->is_over_budget ? STATUS_OVER_BUDGET
							     : exit_info.status;
}

int rank_main(const struct options *options, const struct identity *identity, int *fatal_signal)
{
	struct rank_run run = { .options = options, .identity = identity, .listener = -1 };
	struct error err;
	int status = -1;

	run.gather = (struct gather){ .identity = identity,
				      .signals = &run.signals,
				      .directory = options->gather_directory };
	record_init(&run.own);
	record_init(&run.job);
	run.own.command = options->out.command;
	output_set_of_rank(&run.own_set, options, identity->rank);
	output_set_of_job(&run.job_set, options);
	if (options->gathers_by_mpi && options->out.is_series)
		error_set(&err, 0, "--gather=mpi does not go with --repeat: " RELAUNCH_ADVICE);
	else if (job_outputs_check(&run.job_set, &err) == 0 &&
		 outputs_open(&run.own_outputs, &run.own_set.plan, &err) == 0)
		status = measure(&run, fatal_signal, &err);
	if (status < 0)
		status = program_fail(&err, false);

	if (run.listener >= 0)
		close(run.listener);
	outputs_close(&run.own_outputs);
	output_set_free(&run.job_set);
	gather_close(&run.gather);
	record_free(&run.job);
	record_free(&run.own);
	free(run.cpus);
	return status;
}
