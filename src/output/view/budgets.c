#include "config.h"

#include "output/view/budgets.h"

#include "output/view/table.h"
#include "record/figure.h"

static enum unit unit_of(const struct budget *budget)
{
	int metric = metric_find(budget->name);
	return metric >= 0 ? metric_info[metric].unit : UNIT_COUNT;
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
	table_formatter *format = table_format(unit_of(budget));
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
	buf_printf(out, "%s its budget of %s", over > 0 ? "over" : "within",
		   format(budget->most).text);
}

void budgets_text(struct lines *lines, const struct record *record)
{
	for (size_t i = 0; i < record->budgets.count; i++) {
		const struct budget *budget = &record->budgets.list[i];
		struct buf text = { 0 };
		budget_describe(&text, budget, record);
		line_begin(lines, "budget", NULL);
		lines_styled(lines, budget_is_met(budget) ? EMPHASIS_NONE : EMPHASIS_ALARM,
			     buf_text(&text));
		line_end(lines);
		buf_free(&text);
	}
}

void budgets_json(struct json *j, const struct record *record)
{
	if (record->budgets.count == 0)
		return;
	json_begin_array(j, "budgets");
	for (size_t i = 0; i < record->budgets.count; i++) {
		const struct budget *budget = &record->budgets.list[i];
		json_begin_object(j, NULL);
		json_text(j, "name", budget->name);
		json_number(j, "max", budget->most, 6);
		json_number(j, "value", budget->value, unit_decimals(unit_of(budget)));
		json_bool(j, "met", budget_is_met(budget));
		json_end_object(j);
	}
	json_end_array(j);
}
