#include "config.h"

#include "output/html/parts.h"

#include "base/calendar.h"
#include "output/html/html.h"
#include "output/view/headline.h"
#include "output/view/memory.h"
#include "output/view/resampled_timeline.h"
#include "output/view/table.h"
#include "record/advice.h"
#include "record/findings.h"

#define LONGEST_HEADING 240
#define LONGEST_COMMAND (64 * KIB)
#define MOST_WARNINGS 20

static void add_header(struct buf *out, const struct record *record)
{
	const struct ranks *ranks = &record->ranks;
	struct buf heading = { 0 }, command = { 0 };

	buf_puts(out, "<header><p><b>timem</b> <span>");
	if (ranks->node_count > 1)
		html_printf(out, "%zu nodes", ranks->node_count);
	else
		html_text(out, record->host);
	if (record->started_ns > 0) {
		struct date_text date = calendar_rfc3339(record->started_ns);
		buf_printf(out, "</span> <span><time datetime=\"%s\">%.10s %.8s UTC</time>",
			   date.text, date.text, date.text + 11);
	}
	if (record->job.id) {
		buf_puts(out, "</span> <span>");
		html_printf(out, "job %s", record->job.id);
	}
	if (measured(record->job.array_index))
		html_printf(out, ", task %.0f", record->job.array_index);
	buf_puts(out, "</span></p>\n<h1>");
	record_add_command(&heading, record, LONGEST_HEADING);
	record_add_command(&command, record, LONGEST_COMMAND);
	html_text(out, buf_text(&heading));
	buf_puts(out, "</h1>\n");
	if (command.len > LONGEST_HEADING) {
		buf_puts(out, "<details><summary>The command at length</summary><code>");
		html_text(out, buf_text(&command));
		buf_puts(out, "</code></details>\n");
	}
	buf_puts(out, "</header>\n");
	buf_free(&heading);
	buf_free(&command);
}

static void add_exit(struct buf *out, const struct record *record)
{
	static const struct {
		enum tone tone;
		const char *label, *text;
	} notices[] = {
		[OUTCOME_RUNNING] = { TONE_HINT, "Running", "" },
		[OUTCOME_FAILED] = { TONE_BAD, "Failed", "" },
		[OUTCOME_STOPPED] = { TONE_WARNING, "Stopped", "" },
		[OUTCOME_OVER_BUDGET] = { TONE_BAD, "Over budget",
					  "the command succeeded, but timem's exit status is 123" },
		[OUTCOME_INCOMPLETE] = { TONE_WARNING, "Incomplete",
					 "the ranks that reported succeeded" },
		[OUTCOME_OWN_FAILURE] = { TONE_BAD, "Failed", "" },
		[OUTCOME_SUCCEEDED] = { TONE_GOOD, "Succeeded", "" },
		[OUTCOME_UNKNOWN] = { TONE_HINT, "Ended", "its exit status is not known" },
	};
	struct buf text = { 0 };
	enum outcome outcome = run_outcome(&text, record);

	buf_puts(&text, notices[outcome].text);
	if (outcome == OUTCOME_FAILED)
		describe_failed_rank(&text, record);
	html_notice(out, notices[outcome].tone, notices[outcome].label, buf_text(&text));
	buf_free(&text);
}

static void add_notices(struct buf *out, const struct record *record)
{
	struct buf text = { 0 };
	size_t cursor = 0;

	for (size_t next = 0; next_finding(&text, record, &next);)
		html_notice(out, TONE_WARNING, "Finding", buf_text(&text));
	buf_truncate(&text, 0);
	for (size_t i = 0; i < record->budgets.count; i++) {
		const struct budget *budget = &record->budgets.list[i];
		budget_describe(&text, budget, record);
		if (!budget_is_met(budget))
			html_notice(out, TONE_BAD, "Budget not met", buf_text(&text));
		else if (budget_is_uncertain(budget))
			html_notice(out, TONE_WARNING, "Budget uncertain", buf_text(&text));
		else
			html_notice(out, TONE_GOOD, "Budget met", buf_text(&text));
		buf_truncate(&text, 0);
	}
	for (int i = 0; i < MOST_WARNINGS && next_warning(&text, record, &cursor); i++)
		html_notice(out, TONE_WARNING, "Note", buf_text(&text));
	buf_truncate(&text, 0);
	describe_advice(&text, record);
	if (text.len > 0)
		html_notice(out, TONE_HINT, "Advice", text.data);
	buf_free(&text);
}

static struct quantity metric_text(const struct record *record, enum metric metric)
{
	return html_figure(record->metrics[metric], metric_info[metric].unit);
}

static void add_wall(struct buf *out, const struct record *record)
{
	struct quantity wall = metric_text(record, METRIC_WALL);

	if (record->series.counted > 1)
		html_tile(out, "Wall time", wall.text, UNMEASURED, "median of %zu runs",
			  record->series.counted);
	else if (record->ranks.count > 1)
		html_tile(out, "Wall time", wall.text, UNMEASURED, "the longest of %zu ranks",
			  record->ranks.count);
	else
		html_tile(out, "Wall time", wall.text, UNMEASURED, "%s",
			  record->exit.still_running ? "while timem watched" : "from start to end");
}

static void add_cpu(struct buf *out, const struct record *record)
{
	double busy = record->metrics[METRIC_CPU_PERCENT] / 100, cpus = cores_given(record);
	struct buf text = { 0 };

	describe_busy_cores(&text, record);
	if (measured(record->metrics[METRIC_CPU]))
		html_tile(out, "CPU time", metric_text(record, METRIC_CPU).text,
			  cpus > 0 ? busy / cpus : UNMEASURED, "%s", buf_text(&text));
	if (cpu_wait_is_notable(record))
		html_tile(out, "Waited for a core",
			  html_figure(wait_beyond_quota(record), UNIT_SECONDS).text, UNMEASURED,
			  "all threads together");
	if (throttling_is_notable(record))
		html_tile(out, "Throttled", metric_text(record, METRIC_THROTTLED).text,
			  record->metrics[METRIC_THROTTLED] / record->metrics[METRIC_WALL],
			  "by a CPU quota");
	buf_truncate(&text, 0);
	describe_waits(&text, &record->waits);
	if (idle_is_notable(record))
		html_tile(out, "Idle", metric_text(record, METRIC_IDLE).text,
			  record->metrics[METRIC_IDLE] / record->metrics[METRIC_WALL], "%s",
			  buf_text(&text));
	buf_free(&text);
}

/* There is no tile for an unmeasured figure. Frees the text. */
static void add_memory_tile(struct buf *out, const char *label, double bytes, double upper,
			    double share, struct buf *text)
{
	struct quantity figure = html_figure(bytes, UNIT_BYTES);

	if (measured(upper))
		html_tile(out, label, figure.text, share, "perhaps up to %s; %s",
			  html_figure(upper, UNIT_BYTES).text, buf_text(text));
	else if (measured(bytes))
		html_tile(out, label, figure.text, share, "%s", buf_text(text));
	buf_free(text);
}

static void add_peak(struct buf *out, const struct record *record,
		     const struct memory_headline *memory)
{
	struct buf text = { 0 };
	double share = UNMEASURED;

	if (memory->basis == OF_LARGEST_PROCESS) {
		buf_puts(&text, "of the largest process alone");
	} else if (record->ranks.count < (size_t)record->ranks.size) {
		buf_printf(&text, "of only %zu of %d ranks", record->ranks.count,
			   record->ranks.size);
	} else if (measured(memory->share) && !measured(memory->needed)) {
		describe_limit_share(&text, record);
		share = memory->share;
	} else if (memory->basis == OF_RANKS) {
		buf_printf(&text, "of %zu ranks", record->ranks.count);
	} else if (memory->basis == OF_PROCESSES) {
		buf_printf(&text, "largest process %s", metric_text(record, METRIC_MAX_RSS).text);
	} else {
		buf_puts(&text, "of the whole job");
	}
	add_memory_tile(out, "Peak memory", memory->bytes, memory->upper, share, &text);
}

static void add_memory(struct buf *out, const struct record *record)
{
	struct memory_headline memory = memory_headline(record);
	struct buf text = { 0 };

	add_peak(out, record, &memory);
	describe_limit_share(&text, record);
	if (text.len == 0)
		buf_puts(&text, "what the kernel cannot drop");
	add_memory_tile(out, "Memory needed", memory.needed, memory.needed_upper, memory.share,
			&text);
	if (measured(memory.swap))
		html_tile(out, "Swap", metric_text(record, METRIC_PEAK_SWAP).text, UNMEASURED,
			  "the most at one time");
}

static void add_io(struct buf *out, const struct record *record)
{
	if (record->metrics[METRIC_READ] > 0)
		html_tile(out, "Read", metric_text(record, METRIC_READ).text, UNMEASURED,
			  "%s from storage", metric_text(record, METRIC_DISK_READ).text);
	if (record->metrics[METRIC_WRITTEN] > 0)
		html_tile(out, "Written", metric_text(record, METRIC_WRITTEN).text, UNMEASURED,
			  "%s to storage", metric_text(record, METRIC_DISK_WRITTEN).text);
}

static void add_energy(struct buf *out, const struct record *record, enum metric metric,
		       const char *label)
{
	double watts = record->metrics[metric] / record->metrics[METRIC_WALL];

	if (measured(record->metrics[metric]))
		html_tile(out, label, metric_text(record, metric).text, UNMEASURED,
			  "%s, other jobs too", html_figure(watts, UNIT_WATTS).text);
}

static void add_gpu_use(struct buf *out, const struct record *record)
{
	double sum = 0;
	size_t count = 0;

	for (size_t i = 0; i < record->gpu_count; i++) {
		double busy = plausible(record->gpus[i].figure[FIGURE_MEAN_BUSY]);
		sum = fold(FOLD_SUM, sum, busy);
		count += measured(busy);
	}
	if (count > 0)
		html_tile(out, "GPU busy", table_percent(sum / (double)count).text,
			  sum / (double)count / 100, "mean of %zu %s", count,
			  count == 1 ? "GPU" : "GPUs");
}

void part_headline(struct buf *out, const struct record *record)
{
	add_header(out, record);
	add_exit(out, record);
	add_notices(out, record);
	if (!record_has_run(record))
		return;
	buf_puts(out, "<dl class=\"tiles\">\n");
	add_wall(out, record);
	add_cpu(out, record);
	add_memory(out, record);
	add_io(out, record);
	add_gpu_use(out, record);
	add_energy(out, record, METRIC_GPU_ENERGY, "GPU energy");
	add_energy(out, record, METRIC_CPU_ENERGY, "CPU energy");
	buf_puts(out, "</dl>\n");
}
