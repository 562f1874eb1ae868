#include "config.h"

#include "output/text/text.h"

#include "base/quote.h"
#include "output/view/headline.h"
#include "output/view/memory.h"
#include "record/advice.h"
#include "record/findings.h"

/* Leaves a usual report within the 4,096 bytes that a shared pipe keeps whole. */
#define LONGEST_HEADING 1000
#define MOST_FINDINGS 3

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
		record_add_word(out, record, *word);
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
	struct buf busy = { 0 };

	if (!measured(metrics[METRIC_CPU]))
		return;
	line_begin(lines, "cpu", units_seconds(metrics[METRIC_CPU]).text);
	if (measured(metrics[METRIC_USER] + metrics[METRIC_SYS]))
		line_detail(lines, "", "user %s, system %s",
			    units_seconds(metrics[METRIC_USER]).text,
			    units_seconds(metrics[METRIC_SYS]).text);
	describe_busy_cores(&busy, record);
	if (busy.len > 0)
		line_detail(lines, "; ", "%s", busy.data);
	buf_free(&busy);
	if (cpu_wait_is_notable(record))
		line_detail(lines, "; ", "waited %s for a core",
			    units_seconds(wait_beyond_quota(record)).text);
	if (throttling_is_notable(record))
		line_detail(lines, "; ", "throttled for %s by its quota",
			    units_seconds(metrics[METRIC_THROTTLED]).text);
	line_end(lines);
}

static void add_idle(struct lines *lines, const struct record *record)
{
	struct buf causes = { 0 };

	if (!idle_is_notable(record))
		return;
	describe_waits(&causes, &record->waits);
	line_begin(lines, "idle", units_seconds(record->metrics[METRIC_IDLE]).text);
	line_detail(lines, "", "%s", buf_text(&causes));
	line_end(lines);
	buf_free(&causes);
}

static void add_findings(struct lines *lines, const struct record *record)
{
	struct buf text = { 0 };
	size_t cursor = 0;

	for (int i = 0; i < MOST_FINDINGS && next_finding(&text, record, &cursor); i++) {
		line_begin(lines, "finding", NULL);
		lines_styled(lines, EMPHASIS_STRONG, buf_text(&text));
		line_end(lines);
	}
	buf_free(&text);
}

static void add_upper_bound(struct lines *lines, double bytes)
{
	if (measured(bytes))
		line_detail(lines, ", ", "perhaps up to %s", units_bytes(bytes).text);
}

static void add_limit_share(struct lines *lines, const struct record *record)
{
	struct buf text = { 0 };

	describe_limit_share(&text, record);
	if (text.len > 0)
		line_detail(lines, "; ", "%s", text.data);
	buf_free(&text);
}

static void add_peak(struct lines *lines, const struct record *record,
		     const struct memory_headline *memory)
{
	double largest = record->metrics[METRIC_MAX_RSS];

	line_begin(lines, "memory", units_bytes(memory->bytes).text);
	line_detail(lines, "", "peak");
	if (memory->basis == OF_LARGEST_PROCESS) {
		line_detail(lines, " ", "of the largest process; the tree was not sampled");
	} else if (memory->basis == OF_RANKS) {
		line_detail(lines, " ", "of %zu ranks", record->ranks.count);
		largest = ranks_spread(&record->ranks, METRIC_PEAK_MEMORY).max;
	} else if (memory->basis == OF_PROCESSES) {
		line_detail(lines, " ", "of %.0f processes",
			    record->metrics[METRIC_PEAK_PROCESSES]);
	}
	add_upper_bound(lines, memory->upper);
	if (memory->basis == OF_RANKS || memory->basis == OF_PROCESSES)
		line_detail(lines, "; ", "the largest %s", units_bytes(largest).text);
	if (!measured(memory->needed))
		add_limit_share(lines, record);
	line_end(lines);
}

static void add_memory(struct lines *lines, const struct record *record)
{
	const double *metrics = record->metrics;
	struct memory_headline memory = memory_headline(record);

	if (!measured(memory.bytes))
		return;
	add_peak(lines, record, &memory);
	if (measured(memory.needed)) {
		line_begin(lines, "needed", units_bytes(memory.needed).text);
		line_detail(lines, "", "peak of what the kernel cannot drop");
		add_upper_bound(lines, memory.needed_upper);
		add_limit_share(lines, record);
		line_end(lines);
	}
	if (measured(memory.swap)) {
		line_begin(lines, "swap", units_bytes(memory.swap).text);
		line_detail(lines, "", "peak");
		line_end(lines);
	}
	if (metrics[METRIC_CGROUP_PEAK] >=
	    (record->limits.memory_bytes > 0 ? 0 : memory.bytes + NOTABLE_BEYOND_TREE)) {
		line_begin(lines, "cgroup", units_bytes(metrics[METRIC_CGROUP_PEAK]).text);
		line_detail(lines, "", "peak, with tmpfs files and page cache");
		line_end(lines);
	}
}

static void add_amount(struct lines *lines, const char *separator, const struct record *record,
		       enum metric metric)
{
	if (measured(record->metrics[metric]))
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

static void add_heap_line(struct lines *lines, const char *label, const struct heap_use *use)
{
	if (!(use->allocations > 0))
		return;
	line_begin(lines, label, units_bytes(use->peak_bytes).text);
	line_detail(lines, "", "peak of one process; %s %s of %s in all",
		    table_count(use->allocations).text,
		    use->allocations == 1 ? "allocation" : "allocations",
		    units_bytes(use->allocated_bytes).text);
	line_end(lines);
}

static void add_balance_line(struct lines *lines, const struct preload_data *preload)
{
	double most = 0, sum = 0;

	if (preload->thread_count < 2)
		return;
	for (size_t i = 0; i < preload->thread_count; i++) {
		most = MAX(most, preload->threads[i].cpu_s);
		sum += preload->threads[i].cpu_s;
	}
	double mean = sum / (double)preload->thread_count;
	line_begin(lines, "threads", table_whole((double)preload->thread_count).text);
	line_detail(lines, "", "the busiest used %s", units_seconds(most).text);
	if (mean > 0)
		line_detail(lines, ", ", "%.1f times the mean", most / mean);
	line_end(lines);
}

void preload_lines(struct lines *lines, const struct record *record)
{
	add_heap_line(lines, "heap", &record->preload.heap);
	add_heap_line(lines, "gpu heap", &record->preload.device_heap);
	add_balance_line(lines, &record->preload);
}

static void add_warnings(struct lines *lines, const struct record *record)
{
	struct buf text = { 0 };

	for (size_t cursor = 0; next_warning(&text, record, &cursor);) {
		line_begin(lines, "note", NULL);
		line_detail(lines, "", "%s", buf_text(&text));
		line_end(lines);
	}
	buf_free(&text);
}

static void describe_exit(struct buf *text, const struct record *record)
{
	const struct ranks *ranks = &series_last_run(record)->ranks;
	struct buf details = { 0 };
	enum outcome outcome = run_outcome(&details, record);

	if (outcome <= OUTCOME_STOPPED)
		buf_printf(text, "%s%s", outcome == OUTCOME_STOPPED ? "stopped " : "",
			   buf_text(&details));
	buf_free(&details);
	if (describe_failed_rank(text, record) && ranks->failures > 1)
		buf_printf(text, "; %zu of %zu ranks failed or were stopped", ranks->failures,
			   ranks->count);
}

static void add_runs(struct lines *lines, const struct series *series)
{
	if (series->count == 0)
		return;
	line_begin(lines, "runs", units_plain((double)series->counted, 0).text);
	if (series->counted < (size_t)series->planned)
		line_detail(lines, "", "of %d", series->planned);
	if (series->warmups > 0)
		line_detail(lines, ", ", "after %d to warm up", series->warmups);
	if (series->counted < series->count)
		line_detail(lines, "; ", "run %zu %s", series->counted + 1,
			    series->stopped_by ? "was interrupted" : "failed");
	if (series_ignored_failures(series) > 0)
		line_detail(lines, "; ", "%zu failed, which is ignored",
			    series_ignored_failures(series));
	if (series->counted > 1)
		line_detail(lines, "; ", "the figures are medians%s",
			    series->counted < series->count ? " of those before it" : "");
	line_end(lines);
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

static void add_budgets(struct lines *lines, const struct record *record)
{
	for (size_t i = 0; i < record->budgets.count; i++) {
		const struct budget *budget = &record->budgets.list[i];
		struct buf text = { 0 };
		budget_describe(&text, budget, record);
		line_begin(lines, "budget", NULL);
		lines_styled(lines,
			     !budget_is_met(budget)        ? EMPHASIS_ALARM
			     : budget_is_uncertain(budget) ? EMPHASIS_STRONG
							   : EMPHASIS_NONE,
			     buf_text(&text));
		line_end(lines);
		buf_free(&text);
	}
}

void text_report(struct lines *lines, const struct record *record, bool with_exit)
{
	add_heading(lines, record);
	add_runs(lines, &record->series);
	add_ranks(lines, &record->ranks);
	line_begin(lines, "wall", units_seconds(record->metrics[METRIC_WALL]).text);
	line_end(lines);
	if (record_has_run(record)) {
		add_cpu(lines, record);
		add_idle(lines, record);
		add_memory(lines, record);
		add_io(lines, record);
		add_network(lines, record);
		counters_text(lines, record);
		add_energy(lines, record);
		gpus_text(lines, record);
		preload_lines(lines, record);
		profile_line(lines, record);
		add_sentence(lines, "spread", EMPHASIS_NONE, describe_spread, record);
		add_sentence(lines, "balance", EMPHASIS_NONE, describe_balance, record);
		add_findings(lines, record);
		add_warnings(lines, record);
		add_sentence(lines, "advice", EMPHASIS_NONE, describe_advice, record);
	}
	add_budgets(lines, record);
	if (with_exit)
		add_sentence(lines, "ended", EMPHASIS_ALARM, describe_exit, record);
}
