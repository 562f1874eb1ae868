#include "config.h"

#include "programs/mpi/job_outputs.h"

#include "cli/measure/header_log.h"
#include "cli/measure/placeholders.h"
#include "cli/program.h"
#include "record/merge/merge.h"

static void choose(struct output_set *set, const struct options *options, bool of_rank)
{
	*set = (struct output_set){ .plan = options->out, .budgets = &options->budgets };
	for (int kind = 0; kind < OUTPUT_KINDS; kind++) {
		const char *pattern = set->plan.files[kind];
		/* The name of the text has no placeholders. */
		if (pattern && (kind != OUTPUT_TEXT && placeholders_have(pattern, "rp")) != of_rank)
			set->plan.files[kind] = NULL;
	}
}

void output_set_of_rank(struct output_set *set, const struct options *options, int rank)
{
	choose(set, options, true);
	set->plan.style.layout = LAYOUT_NONE;
	set->plan.live &= rank == 0;
	/* What there is to say about the run or the series is said once, for the job. */
	set->plan.is_series = false;
	set->plan.style.timemory.debug = false;
	set->plan.style.timemory.verbose = 0;
}

void output_set_of_job(struct output_set *set, const struct options *options)
{
	choose(set, options, false);
	set->plan.live = false;
	set->plan.style.timemory.use_mpi = true;
	set->plan.style.timemory.entry_for_each_rank = set->plan.style.each_rank;
}

static const char *with_host(struct buf *name, const char *pattern, const char *host)
{
	if (!pattern || same(pattern, "-") || after_prefix(pattern, "/dev/"))
		return pattern;
	const char *dot = strrchr(base_name(pattern), '.');
	int stem = (int)(dot ? (size_t)(dot - pattern) : strlen(pattern));
	buf_printf(name, "%.*s.%s%s", stem, pattern, host, pattern + stem);
	return name->failed ? pattern : name->data;
}

void output_set_name_node(struct output_set *set, const char *host)
{
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		set->plan.files[kind] = with_host(&set->names[kind], set->plan.files[kind], host);
}

void output_set_free(struct output_set *set)
{
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		buf_free(&set->names[kind]);
}

int job_outputs_check(const struct output_set *set, struct error *err)
{
	const char *const *patterns = set->plan.files;
	int result = patterns[OUTPUT_TEXT] ? sink_check(patterns[OUTPUT_TEXT], err) : 0;
	struct buf path = { 0 };

	/* Not the original timem's JSON, whose directory is made when it is written. */
	for (int kind = 0; result == 0 && kind < OUTPUT_TIMEMORY; kind++) {
		if (!patterns[kind] || same(patterns[kind], "-"))
			continue;
		placeholders_expand(&path, patterns[kind], set->plan.command, 0);
		result = sink_check(buf_text(&path), err);
		if (result == 0 && output_formats[kind]->check_header && set->plan.style.append)
			result = header_log_check_path(buf_text(&path), output_formats[kind], err);
		buf_free(&path);
	}
	return result;
}

bool job_outputs_write(struct output_set *set, struct record *job, const char *cause)
{
	struct outputs outputs;

	job_conclude(job, cause);
	budgets_judge(set->budgets, job);
	/* Totals of part of a job must not pass for the whole, in any layout. */
	const struct note *missing = record_find_note(job, "missing_ranks");
	if (missing && (set->plan.style.layout != LAYOUT_OWN || set->plan.files[OUTPUT_TEXT]))
		program_say("ranks are missing: %s", missing->text);
	set->plan.command = job->command;
	outputs_open_afterwards(&outputs, &set->plan);
	struct run_observer observer = outputs_observer(&outputs);
	observer.started(observer.context, job);
	for (size_t i = 0; i < job->timeline.count; i++)
		observer.row(observer.context, job, &job->timeline.rows[i]);
	outputs_finish(&outputs, job);
	outputs_close(&outputs);
	return exit_is_over_budget(&job->exit);
}
