#include "config.h"

#include "output/view/headline.h"

#include "base/signame.h"
#include "output/view/table.h"
#include "record/figure.h"
#include "record/findings.h"
#include "record/job_limits.h"

/* Waiting is worth a mention from this share of the wall time. */
#define NOTABLE_WAIT 0.1
#define NOTABLE_WAIT_S 0.05
#define NOTABLE_IDLE_S 0.15
/* Of all the waits. */
#define NOTABLE_CAUSE 0.05
#define UNEVEN_CPU 1.2

double cores_given(const struct record *record)
{
	return record_find_launcher(record) ? UNMEASURED : record->limits.cpus;
}

void describe_busy_cores(struct buf *text, const struct record *record)
{
	double busy = record->metrics[METRIC_CPU_PERCENT] / 100, cpus = cores_given(record);

	if (measured(busy) && measured(cpus))
		buf_printf(text, "%.1f of %s %s busy", busy, units_plain(cpus, 2).text,
			   cpus == 1 ? "core" : "cores");
	else if (measured(busy))
		buf_printf(text, "%.1f cores busy", busy);
}

static bool is_notable(const struct record *record, double seconds, double least)
{
	return seconds >= least && seconds >= NOTABLE_WAIT * record->metrics[METRIC_WALL];
}

bool cpu_wait_is_notable(const struct record *record)
{
	return is_notable(record, wait_beyond_quota(record), NOTABLE_WAIT_S);
}

bool throttling_is_notable(const struct record *record)
{
	return is_notable(record, record->metrics[METRIC_THROTTLED], NOTABLE_WAIT_S);
}

bool idle_is_notable(const struct record *record)
{
	return is_notable(record, record->metrics[METRIC_IDLE], NOTABLE_IDLE_S);
}

void describe_waits(struct buf *text, const struct waits *waits)
{
	struct waits left = *waits;
	double total = waits_total(waits);

	for (enum wait_cause cause;
	     left.seconds[cause = waits_longest(&left)] > NOTABLE_CAUSE * total;) {
		buf_printf(text, "%s%s %s", text->len ? ", " : "", wait_info[cause].name,
			   units_seconds(left.seconds[cause]).text);
		left.seconds[cause] = 0;
	}
}

void describe_balance(struct buf *text, const struct record *record)
{
	struct spread compute = ranks_spread(&record->ranks, FIGURE_COMPUTE);
	struct spread cpu = ranks_spread(&record->ranks, METRIC_CPU);

	if (record->ranks.count < 2)
		return;
	if (compute.mean > 0)
		buf_printf(text, "%s: rank %d spent the most time outside MPI, %.2f times the mean",
			   ranks_are_imbalanced(record) ? "uneven" : "even enough",
			   compute.max_rank, compute.max / compute.mean);
	else if (cpu.max > UNEVEN_CPU * cpu.mean &&
		 is_notable(record, cpu.max - cpu.mean, NOTABLE_IDLE_S))
		buf_printf(text, "uneven: rank %d used the most CPU time, %.2f times the mean",
			   cpu.max_rank, cpu.max / cpu.mean);
	else
		buf_printf(text,
			   "not known: MPI ranks spin while they wait, so CPU time cannot "
			   "tell; add --preload=mpi%s",
			   record->profile.method ? "" : " or --profile");
}

void describe_spread(struct buf *text, const struct record *record)
{
	struct statistics wall = series_statistics(record, metric_info[METRIC_WALL].name);

	if (record->series.counted > 1 && wall.mean > 0)
		buf_printf(text, "wall time varied by %.1f%%, from %s to %s",
			   100 * wall.stddev / wall.mean, units_seconds(wall.min).text,
			   units_seconds(wall.max).text);
}

bool next_warning(struct buf *text, const struct record *record, size_t *cursor)
{
	const struct note *notes = record->notes;

	while (*cursor < record->note_count && !notes[*cursor].warning)
		++*cursor;
	if (*cursor == record->note_count)
		return false;
	const struct note *first = &notes[(*cursor)++];
	buf_truncate(text, 0);
	buf_puts(text, first->name);
	while (*cursor < record->note_count && notes[*cursor].warning &&
	       same(notes[*cursor].text, first->text))
		buf_printf(text, ", %s", notes[(*cursor)++].name);
	buf_printf(text, ": %s", first->text);
	return true;
}

static void describe_memory_kill(struct buf *text, const struct record *record)
{
	double limit = record_memory_use(record).limit_bytes;

	buf_puts(text, "out of memory");
	if (measured(limit))
		buf_printf(text, " (limit %s)", units_bytes(limit).text);
}

void exit_describe(struct buf *text, const struct exit_info *exit_info, const struct record *record)
{
	if (exit_info->timed_out)
		buf_printf(text, "timed out after %s; ", units_seconds(exit_info->timeout_s).text);
	if (exit_info->still_running)
		buf_printf(text, "process %d is still running", record->pid);
	else if (exit_info->exec_error)
		buf_printf(text, "could not be run: %s", strerror(exit_info->exec_error));
	else if (exit_info->signal)
		buf_printf(text, "killed by SIG%s%s", signame_of(exit_info->signal).text,
			   exit_info->core_dumped ? " (core dumped)" : "");
	else if (exit_info->code > 0 ||
		 (exit_info->code == 0 && (text->len > 0 || exit_info->oom_victim)))
		buf_printf(text, "exit status %d", exit_info->code);

	if (exit_info->oom_victim == OOM_NOBODY)
		return;
	if (exit_info->oom_victim == OOM_DESCENDANT)
		buf_printf(text, "%sa descendant was killed", text->len > 0 ? "; " : "");
	buf_puts(text, ": ");
	describe_memory_kill(text, record);
}

enum outcome run_outcome(struct buf *text, const struct record *record)
{
	const struct ranks *ranks = &series_last_run(record)->ranks;
	const struct exit_info *info = &record->exit;

	exit_describe(text, info, record);
	if (text->len > 0 && record_ran_out_of_time(record))
		buf_printf(text, " %s the time limit",
			   record_time_left(record) >= 1 ? "shortly before" : "at");
	if (text->len > 0)
		return info->still_running ? OUTCOME_RUNNING : OUTCOME_FAILED;
	if (record->series.stopped_by) {
		buf_printf(text, "by SIG%s", signame_of(record->series.stopped_by).text);
		return OUTCOME_STOPPED;
	}
	if (info->status == STATUS_OVER_BUDGET)
		return OUTCOME_OVER_BUDGET;
	if (ranks->count < (size_t)ranks->size)
		return OUTCOME_INCOMPLETE;
	if (info->status == 0 && info->code != 0)
		return OUTCOME_UNKNOWN;
	buf_printf(text, "exit status %d", info->status);
	return info->status != 0 ? OUTCOME_OWN_FAILURE : OUTCOME_SUCCEEDED;
}

bool describe_failed_rank(struct buf *text, const struct record *record)
{
	const struct ranks *ranks = &series_last_run(record)->ranks;

	if (!ranks->failed_rank || ranks->size == 1)
		return false;
	buf_printf(text, ", rank %d on %s", ranks->failed_rank->rank, ranks->failed_rank->host);
	return true;
}

static const char *why_unmeasured(const struct budget *budget, const struct record *record)
{
	const struct note *note = record_find_note(record, budget->name);
	const char *partial = figure_why_partial(record, budget->name);

	if (partial)
		return partial;
	return note ? note->text : "the record has no such figure";
}

void budget_describe(struct buf *out, const struct budget *budget, const struct record *record)
{
	table_formatter *format = table_format(budget_unit(budget));
	double over = budget->value - budget->most, percent = 100 * over / budget->most;

	if (!measured(budget->value)) {
		buf_printf(out, "%s was not measured, so it cannot meet its budget of %s: %s",
			   budget->name, format(budget->most).text, why_unmeasured(budget, record));
		return;
	}
	buf_printf(out, "%s is %s, ", budget->name, format(budget->value).text);
	if (over > 0)
		buf_printf(out, "%s ", format(over).text);
	if (percent >= 0.05 && percent < 1e6)
		buf_printf(out, "(%s%%) ", units_plain(percent, percent < 10).text);
	if (budget_is_uncertain(budget))
		buf_printf(out, "but may have been up to %s, over its budget of %s",
			   format(budget->upper).text, format(budget->most).text);
	else
		buf_printf(out, "%s its budget of %s", over > 0 ? "over" : "within",
			   format(budget->most).text);
}
