#include "config.h"

#include "programs/mpi/job_outputs.h"

#include "cli/measure/csv_log.h"
#include "cli/measure/placeholders.h"
#include "cli/message.h"
#include "record/merge/job.h"

static const char *keep_if(const char *pattern, bool of_rank)
{
	return pattern && placeholders_have(pattern, "rp") == of_rank ? pattern : NULL;
}

static void choose(struct output_set *set, const struct options *options,
		   const struct request *request, bool of_rank)
{
	*set = (struct output_set){ .options = *options, .request = *request };
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		set->options.files[kind] = keep_if(options->files[kind], of_rank);
	if (!keep_if(request->timemory_file.data, of_rank))
		set->request.timemory_file = (struct buf){ 0 };
}

void output_set_of_rank(struct output_set *set, const struct options *options,
			const struct request *request, int rank)
{
	choose(set, options, request, true);
	set->request.layout = LAYOUT_NONE;
	set->request.text_file = NULL;
	set->options.given[OPTION_LIVE] &= rank == 0;
	/* What there is to say about the run or the series is said once, for the job. */
	set->options.repeats = set->options.warmups = 0;
	set->options.timemory.debug = false;
	set->options.timemory.verbose = 0;
}

void output_set_of_job(struct output_set *set, const struct options *options,
		       const struct request *request)
{
	choose(set, options, request, false);
	set->options.given[OPTION_LIVE] = false;
	set->options.timemory.use_mpi = true;
	set->options.timemory.entry_for_each_rank = options->given[OPTION_INDIV];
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
	struct buf *names = set->names;

	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		set->options.files[kind] = with_host(&names[kind], set->options.files[kind], host);
	set->request.text_file = with_host(&names[OUTPUT_TEXT], set->request.text_file, host);
	with_host(&names[OUTPUT_TIMEMORY], set->request.timemory_file.data, host);
	if (names[OUTPUT_TIMEMORY].len > 0)
		set->request.timemory_file = names[OUTPUT_TIMEMORY];
}

void output_set_free(struct output_set *set)
{
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		buf_free(&set->names[kind]);
}

int job_outputs_check(const struct output_set *set, struct error *err)
{
	const char *const *patterns = set->options.files;
	struct buf path = { 0 };
	int result = set->request.text_file ? sink_check(set->request.text_file, err) : 0;

	for (size_t i = 0; result == 0 && i < OUTPUT_KINDS; i++) {
		if (!patterns[i] || same(patterns[i], "-"))
			continue;
		placeholders_expand(&path, patterns[i], set->request.command, 0);
		result = sink_check(buf_text(&path), err);
		if (result == 0 && i == OUTPUT_CSV && set->options.given[OPTION_APPEND])
			result = csv_log_check_path(buf_text(&path), err);
		buf_free(&path);
	}
	return result;
}

bool job_outputs_write(struct output_set *set, struct record *job, const char *cause)
{
	struct outputs outputs;

	job_conclude(job, cause);
	budgets_judge(&set->options.budgets, job);
	/* Totals of part of a job must not pass for the whole, in any layout. */
	const struct note *missing = record_find_note(job, "missing_ranks");
	if (missing && (set->request.layout != LAYOUT_OWN || set->request.text_file)) {
		struct buf text = { 0 };
		message_add(&text, &set->options, "ranks are missing: %s", missing->text);
		message_flush(&text);
	}
	set->request.command = job->command;
	outputs_open_afterwards(&outputs, &set->options, &set->request);
	struct run_observer observer = outputs_observer(&outputs);
	observer.started(observer.context, job);
	for (size_t i = 0; i < job->timeline.count; i++)
		observer.row(observer.context, job, &job->timeline.rows[i]);
	outputs_finish(&outputs, job);
	outputs_close(&outputs);
	return job->exit.status == STATUS_OVER_BUDGET && job->exit.code <= 0;
}
