#include "config.h"

#include "output/view/headline.h"

#include "base/signame.h"
#include "output/view/table.h"
#include "record/figure.h"

/* Waiting for a core is worth a mention from this share of the wall time. */
#define NOTABLE_WAIT 0.1
#define NOTABLE_WAIT_S 0.05

void describe_busy_cores(struct buf *text, const struct record *record)
{
	double busy = record->metrics[METRIC_CPU_PERCENT] / 100, cpus = record->limits.cpus;

	if (measured(busy) && measured(cpus))
		buf_printf(text, "%.1f of %s %s busy", busy, units_plain(cpus, 2).text,
			   cpus == 1 ? "core" : "cores");
	else if (measured(busy))
		buf_printf(text, "%.1f cores busy", busy);
}

bool cpu_wait_is_notable(const struct record *record)
{
	double wait = record->metrics[METRIC_CPU_WAIT];
	return wait >= NOTABLE_WAIT_S && wait >= NOTABLE_WAIT * record->metrics[METRIC_WALL];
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
	buf_puts(text, "out of memory");
	if (measured(record->limits.memory_bytes))
		buf_printf(text, " (limit %s)", units_bytes(record->limits.memory_bytes).text);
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
