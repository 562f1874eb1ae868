#include "config.h"

#include "output/text/text.h"

#include "base/quote.h"
#include "base/signame.h"
#include "base/units.h"
#include "output/text/counters.h"
#include "output/text/gpus.h"
#include "output/text/preload.h"
#include "output/text/series.h"
#include "output/view/advice.h"
#include "output/view/budgets.h"

/* Leaves a usual report within the 4,096 bytes that a shared pipe keeps whole. */
#define LONGEST_HEADING 1000

/* Waiting for a core is worth a mention from this share of the wall time. */
#define NOTABLE_WAIT 0.1
#define NOTABLE_WAIT_S 0.05
/* Without a limit, the cgroup's peak is worth a line if it is this much above the tree's. */
#define NOTABLE_BEYOND_TREE (32 * MIB)

static void add_heading(struct lines *lines, const struct record *record)
{
	struct buf *out = lines->out;
	size_t start = out->len;

	lines_styled(lines, EMPHASIS_STRONG, "timem:");
	for (char *const *word = record->command; *word; word++) {
		size_t before = out->len;
		buf_putc(out, ' ');
		quote_shell(out, *word);
		if (out->len - start > LONGEST_HEADING) {
			size_t more = 0;
			while (word[more])
				more++;
			buf_truncate(out, before);
			buf_printf(out, " ... (%zu more %s)", more, more == 1 ? "word" : "words");
			break;
		}
	}
	buf_putc(out, '\n');
}

static void add_cpu(struct lines *lines, const struct record *record)
{
	const double *metrics = record->metrics;
	double busy = metrics[METRIC_CPU_PERCENT] / 100, wait = metrics[METRIC_CPU_WAIT];
	double cpus = record->limits.cpus;

	if (!measured(metrics[METRIC_CPU]))
		return;
	line_begin(lines, "cpu", units_seconds(metrics[METRIC_CPU]).text);
	if (measured(metrics[METRIC_USER] + metrics[METRIC_SYS]))
		line_detail(lines, "", "user %s, system %s",
			    units_seconds(metrics[METRIC_USER]).text,
			    units_seconds(metrics[METRIC_SYS]).text);
	if (measured(busy) && measured(cpus))
		line_detail(lines, "; ", "%.1f of %s %s busy", busy, units_plain(cpus, 2).text,
			    cpus == 1 ? "core" : "cores");
	else if (measured(busy))
		line_detail(lines, "; ", "%.1f cores busy", busy);
	if (wait >= NOTABLE_WAIT_S && wait >= NOTABLE_WAIT * metrics[METRIC_WALL])
		line_detail(lines, "; ", "waited %s for a core", units_seconds(wait).text);
	line_end(lines);
}

static void add_memory(struct lines *lines, const struct record *record)
{
	const double *metrics = record->metrics;
	double peak = metrics[METRIC_PEAK_MEMORY], limit = record->limits.memory_bytes;
	bool whole_tree = measured(peak);

	if (!whole_tree)
		peak = metrics[METRIC_MAX_RSS];
	if (!measured(peak))
		return;
	line_begin(lines, "memory", units_bytes(peak).text);
	if (!whole_tree)
		line_detail(lines, "", "peak of the largest process; the tree was not sampled");
	else if (record->ranks.count > 1)
		line_detail(lines, "", "sum of the ranks' peaks; the largest %s",
			    units_bytes(ranks_spread(&record->ranks, METRIC_PEAK_MEMORY).max).text);
	else if (metrics[METRIC_PEAK_PROCESSES] > 1)
		line_detail(lines, "", "peak of %.0f processes; the largest %s",
			    metrics[METRIC_PEAK_PROCESSES],
			    units_bytes(metrics[METRIC_MAX_RSS]).text);
	else
		line_detail(lines, "", "peak");
	if (whole_tree && limit > 0)
		line_detail(lines, "; ", "%.0f%% of the %s limit", 100 * peak / limit,
			    units_bytes(limit).text);
	line_end(lines);

	if (metrics[METRIC_CGROUP_PEAK] >= (limit > 0 ? 0 : peak + NOTABLE_BEYOND_TREE)) {
		line_begin(lines, "cgroup", units_bytes(metrics[METRIC_CGROUP_PEAK]).text);
		line_detail(lines, "", "peak, with tmpfs files and page cache");
		line_end(lines);
	}
}

static void add_amount(struct lines *lines, const char *separator, const struct record *record,
		       enum metric metric)
{
	line_detail(lines, separator, "%s %s", metric_info[metric].label,
		    units_bytes(record->metrics[metric]).text);
}

static void add_io(struct lines *lines, const struct record *record)
{
	static const enum metric amounts[] = { METRIC_READ, METRIC_WRITTEN, METRIC_DISK_READ,
					       METRIC_DISK_WRITTEN };
	bool begun = false, at_storage = false;

	for (size_t i = 0; i < COUNT_OF(amounts); i++) {
		bool is_storage =
			amounts[i] == METRIC_DISK_READ || amounts[i] == METRIC_DISK_WRITTEN;
		if (!(record->metrics[amounts[i]] > 0))
			continue;
		if (!begun)
			line_begin(lines, "i/o", NULL);
		add_amount(lines, is_storage == at_storage ? ", " : "; ", record, amounts[i]);
		begun = true;
		at_storage = is_storage;
	}
	if (begun)
		line_end(lines);
}

static void add_network(struct lines *lines, const struct record *record)
{
	if (!measured(record->metrics[METRIC_NETWORK_RECEIVED]))
		return;
	line_begin(lines, "network", NULL);
	add_amount(lines, ", ", record, METRIC_NETWORK_RECEIVED);
	add_amount(lines, ", ", record, METRIC_NETWORK_SENT);
	add_amount(lines, ", ", record, METRIC_NETWORK_LOOPBACK);
	line_detail(lines, "; ", "the whole network namespace, not the job alone");
	line_end(lines);
}

static void add_energy(struct lines *lines, const struct record *record)
{
	double joules = record->metrics[METRIC_CPU_ENERGY], wall = record->metrics[METRIC_WALL];

	if (!measured(joules) || !(wall > 0))
		return;
	line_begin(lines, "energy", units_si(joules, "J").text);
	line_detail(lines, "", "%s mean; the whole CPU sockets, not the job alone",
		    units_si(joules / wall, "W").text);
	line_end(lines);
}

bool text_next_warning(struct buf *text, const struct record *record, size_t *cursor)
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

static void add_warnings(struct lines *lines, const struct record *record)
{
	struct buf text = { 0 };

	for (size_t cursor = 0; text_next_warning(&text, record, &cursor);) {
		line_begin(lines, "note", NULL);
		line_detail(lines, "", "%s", buf_text(&text));
		line_end(lines);
	}
	buf_free(&text);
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

static void describe_exit(struct buf *text, const struct record *record)
{
	const struct ranks *ranks = &series_last_run(record)->ranks;

	exit_describe(text, &record->exit, record);
	if (text->len == 0 && record->series.stopped_by)
		buf_printf(text, "stopped by SIG%s", signame_of(record->series.stopped_by).text);
	if (!ranks->culprit || ranks->size == 1)
		return;
	buf_printf(text, ", rank %d on %s", ranks->culprit->rank, ranks->culprit->host);
	if (ranks->failures > 1)
		buf_printf(text, "; %zu of %zu ranks failed or were stopped", ranks->failures,
			   ranks->count);
}

static void add_ranks(struct lines *lines, const struct ranks *ranks)
{
	if (ranks->node_count == 0)
		return;
	line_begin(lines, "ranks", units_plain((double)ranks->count, 0).text);
	if (ranks->count < (size_t)ranks->size)
		line_detail(lines, "", "of %d", ranks->size);
	if (ranks->node_count == 1)
		line_detail(lines, ", ", "on %s", ranks->nodes->host);
	else
		line_detail(lines, ", ", "on %zu nodes", ranks->node_count);
	line_end(lines);
}

static void add_sentence(struct lines *lines, const char *label, enum emphasis emphasis,
			 void (*describe)(struct buf *, const struct record *),
			 const struct record *record)
{
	struct buf text = { 0 };

	describe(&text, record);
	if (text.len > 0) {
		line_begin(lines, label, NULL);
		lines_styled(lines, emphasis, text.data);
		line_end(lines);
	}
	buf_free(&text);
}

void text_report(struct lines *lines, const struct record *record, bool with_exit)
{
	add_heading(lines, record);
	series_line(lines, &record->series);
	add_ranks(lines, &record->ranks);
	line_begin(lines, "wall", units_seconds(record->metrics[METRIC_WALL]).text);
	line_end(lines);
	if (record_has_run(record)) {
		add_cpu(lines, record);
		add_memory(lines, record);
		add_io(lines, record);
		add_network(lines, record);
		counters_text(lines, record);
		add_energy(lines, record);
		gpus_text(lines, record);
		preload_lines(lines, record);
		add_warnings(lines, record);
		add_sentence(lines, "advice", EMPHASIS_NONE, advice_for_slurm, record);
	}
	budgets_text(lines, record);
	if (with_exit)
		add_sentence(lines, "ended", EMPHASIS_ALARM, describe_exit, record);
}
