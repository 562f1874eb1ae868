#include "config.h"

#include "programs/report/sweep.h"

#include "base/quote.h"
#include "output/view/attributes.h"
#include "output/view/headline.h"

#include <stdlib.h>

/* Takes over the text. Leaves `*to` NULL if that is empty. */
static bool keep_text(char **to, struct buf *text)
{
	struct buf visible = { 0 };

	quote_visible(&visible, buf_text(text));
	bool is_kept = !text->failed && !visible.failed &&
		       (visible.len == 0 || (*to = strdup(visible.data)));
	buf_free(&visible);
	buf_free(text);
	return is_kept;
}

static void describe_failure(struct buf *text, const struct record *record)
{
	if (!exit_is_failure(&record->exit))
		return;
	enum outcome outcome = run_outcome(text, record);
	if (outcome == OUTCOME_OVER_BUDGET)
		buf_puts(text, "over its budget");
	if (text->len == 0)
		buf_printf(text, "exit status %d", record->exit.status);
	describe_failed_rank(text, record);
}

static void find_group(struct buf *value, const struct record *record, const char *by)
{
	const char *tag = tags_find(&record->tags, by);

	if (tag)
		buf_puts(value, tag);
	else if (same(by, "host"))
		buf_puts(value, record->host);
	else if (same(by, "ranks"))
		buf_printf(value, "%d", MAX(record->ranks.size, 1));
	else if (same(by, "command"))
		record_add_command(value, record, SIZE_MAX);
	else
		attribute_value(value, record, by);
}

static bool follow_array(struct sweep *sweep, const struct record *record)
{
	const char *id = record->job.array_id;

	if (sweep->count == 1 && id) {
		sweep->array_tasks = record->request.array_tasks;
		if (!(sweep->array_id = strdup(id)))
			return false;
	}
	if (!sweep->array_id || !id || !same(id, sweep->array_id))
		sweep->array_tasks = UNMEASURED;
	return !measured(sweep->array_tasks) ||
	       APPEND(sweep->indices, sweep->index_count, record->job.array_index);
}

bool sweep_add(struct sweep *sweep, const struct record *record)
{
	struct sweep_run *run = APPEND(sweep->runs, sweep->count, (struct sweep_run){ 0 });
	struct advice advice = advice_at_least(record);
	struct buf failure = { 0 }, group = { 0 };

	if (!run)
		return false;
	describe_failure(&failure, record);
	if (!keep_text(&run->failure, &failure))
		return false;
	if (sweep->by)
		find_group(&group, record, sweep->by);
	sweep->has_group |= group.len > 0;
	if (!keep_text(&run->group, &group) ||
	    (run->group && !scaling_add(&sweep->scaling, record, run->group)))
		return false;
	run->is_in_job = record->job.scheduler != SCHEDULER_NONE;
	if (advice.kind != ADVICE_NONE && !(run->advice = malloc(sizeof(advice))))
		return false;
	if (run->advice)
		*run->advice = advice;
	return follow_array(sweep, record);
}

void sweep_free(struct sweep *sweep)
{
	for (size_t i = 0; i < sweep->count; i++) {
		free(sweep->runs[i].failure);
		free(sweep->runs[i].group);
		free(sweep->runs[i].advice);
	}
	scaling_free(&sweep->scaling);
	free(sweep->runs);
	free(sweep->array_id);
	free(sweep->indices);
}

/* A run with its figures. */
struct member {
	const struct sweep_run *run;
	const double *metrics;
};

static struct member *list_members(const struct sweep *sweep, const struct record_index *index)
{
	struct member *members = calloc(index->count + 1, sizeof(*members));

	for (size_t i = 0; members && i < index->count; i++)
		members[i] = (struct member){ &sweep->runs[index->entries[i].number],
					      index->entries[i].metrics };
	return members;
}

/* Of those that succeeded, since the others have done only a part of their work. */
static struct statistics statistics_over(const struct member *members, size_t count,
					 enum metric metric)
{
	double *values = calloc(count + 1, sizeof(*values));

	for (size_t i = 0; values && i < count; i++)
		values[i] = members[i].run->failure ? UNMEASURED : members[i].metrics[metric];
	struct statistics result = statistics_of(values, values ? count : 0);
	free(values);
	return result;
}

/* The one request for some runs. */
struct common_request {
	struct advice advice;
	size_t unknown; /* succeeded, but give no advice, or none on memory */
	size_t short_of_memory, short_of_time, failed_otherwise;
	bool is_in_job;
};

static struct common_request find_request(const struct member *members, size_t count)
{
	struct common_request all = { .advice.kind = ADVICE_NONE };

	for (const struct member *member = members; member < members + count; member++) {
		const struct advice *advice = member->run->advice;
		bool is_usable =
			advice && (all.advice.kind == ADVICE_NONE ||
				   all.advice.request.scheduler == advice->request.scheduler);
		all.is_in_job |= member->run->is_in_job;
		if (is_usable)
			advice_add(&all.advice, advice);
		all.short_of_memory += advice && advice->lacks_memory;
		all.short_of_time += advice && advice->lacks_time;
		if (member->run->failure)
			all.failed_otherwise += !advice || advice->kind == ADVICE_FAILED;
		else
			all.unknown += !is_usable || (!measured(advice->request.memory_bytes) &&
						      submit_has_memory(advice->request.scheduler));
	}
	return all;
}

static void describe_request(struct buf *text, const struct common_request *all, size_t count)
{
	if (all->unknown > 0 && all->is_in_job)
		buf_printf(text,
			   "none: in %zu of %zu records timem saw no whole job, or is unsure of "
			   "its memory",
			   all->unknown, count);
	if (all->unknown > 0 || all->advice.kind <= ADVICE_FAILED)
		return;
	if (all->short_of_memory > 0)
		buf_printf(text, "%zu outgrew the memory; ", all->short_of_memory);
	if (all->short_of_time > 0)
		buf_printf(text, "%zu ran out of time; ", all->short_of_time);
	advice_describe(text, &all->advice, "each of these commands alone");
	if (all->failed_otherwise > 0)
		buf_printf(text, "; the %zu that failed%s may need more", all->failed_otherwise,
			   all->advice.kind == ADVICE_MORE ? " otherwise" : "");
}

static void describe_spread_of(struct buf *text, const struct member *members, size_t count,
			       enum metric metric)
{
	struct statistics all = statistics_over(members, count, metric);
	table_formatter *format = table_format(metric_info[metric].unit);

	if (all.count > 1)
		buf_printf(text, "%s%s %s to %s, median %s", text->len > 0 ? "; " : "",
			   metric_info[metric].label, format(all.min).text, format(all.max).text,
			   format(all.median).text);
}

static void describe_missing_tasks(struct buf *text, const struct sweep *sweep)
{
	size_t distinct = 0;

	if (!measured(sweep->array_tasks))
		return;
	/* That sorts them. */
	size_t count = statistics_of(sweep->indices, sweep->index_count).count;
	for (size_t i = 0; i < count; i++)
		distinct += i == 0 || sweep->indices[i] != sweep->indices[i - 1];
	if ((double)distinct < sweep->array_tasks)
		buf_printf(
			text,
			"%.0f of the array's %.0f tasks have no record here; one that was killed "
			"before it could write may need more than these",
			sweep->array_tasks - (double)distinct, sweep->array_tasks);
}

static void flush(struct buf *text, const char *label, sweep_callback *say, void *context)
{
	if (text->len > 0)
		say(context, label, text->data);
	buf_free(text);
}

void sweep_summarize(const struct sweep *sweep, const struct record_index *index,
		     enum metric memory, sweep_callback *say, void *context)
{
	struct member *members = list_members(sweep, index);
	struct buf text = { 0 };

	if (!members)
		return;
	describe_missing_tasks(&text, sweep);
	flush(&text, "missing", say, context);
	describe_spread_of(&text, members, index->count, METRIC_WALL);
	describe_spread_of(&text, members, index->count, memory);
	if (text.len > 0 && index->failures > 0)
		buf_puts(&text, "; without the failures");
	flush(&text, "spread", say, context);
	struct common_request request = find_request(members, index->count);
	describe_request(&text, &request, index->count);
	flush(&text, "advice", say, context);
	free(members);
}

static double number_in(const char *text)
{
	char *end;
	double value = strtod(text, &end);

	return *end ? UNMEASURED : value;
}

/* Numbers by their values, then other texts, with 9 before 10, and last the runs without a value.
 */
static int by_group(const void *left, const void *right)
{
	const char *a = ((const struct member *)left)->run->group;
	const char *b = ((const struct member *)right)->run->group;

	if (!a || !b)
		return !a - !b;
	double first = number_in(a), second = number_in(b);
	if (measured(first) != measured(second))
		return measured(first) ? -1 : 1;
	return first < second ? -1 : first > second ? 1 : strverscmp(a, b);
}

static void add_group(struct table *table, const struct sweep *sweep, const struct member *members,
		      size_t count, enum metric memory)
{
	struct statistics wall = statistics_over(members, count, METRIC_WALL);
	struct common_request request = find_request(members, count);
	struct buf *name = table_row(table);
	size_t failures = 0;

	if (!name)
		return;
	for (size_t i = 0; i < count; i++)
		failures += members[i].run->failure != NULL;
	buf_puts(name, members->run->group ? "" : "no ");
	quote_visible(name, sweep->by);
	if (members->run->group)
		buf_printf(name, "=%s", members->run->group);
	if (request.unknown == 0 && request.advice.kind > ADVICE_FAILED) {
		struct new_request advised = advice_request(&request.advice);
		buf_puts(name, request.advice.kind == ADVICE_MORE ? "; try" : ";");
		submit_add_resources(name, &advised);
		submit_add_time(name, &advised);
	}
	table_cell(table, "runs", (double)count, table_whole);
	table_cell(table, "failed", failures > 0 ? (double)failures : UNMEASURED, table_whole);
	table_cell(table, "min wall", wall.min, units_seconds);
	table_cell(table, "median wall", wall.median, units_seconds);
	table_cell(table, "max wall", wall.max, units_seconds);
	table_cell(table, "median cpu", statistics_over(members, count, METRIC_CPU).median,
		   units_seconds);
	table_cell(table, "max memory", statistics_over(members, count, memory).max, units_bytes);
}

bool sweep_groups_table(struct table *table, const struct sweep *sweep,
			const struct record_index *index, enum metric memory)
{
	struct member *members = list_members(sweep, index);

	if (!members)
		return false;
	qsort(members, index->count, sizeof(*members), by_group);
	for (size_t first = 0, end; first < index->count; first = end) {
		end = first + 1;
		while (end < index->count && by_group(&members[first], &members[end]) == 0)
			end++;
		add_group(table, sweep, &members[first], end - first, memory);
	}
	free(members);
	return true;
}
