#include "config.h"

#include "programs/report/gate.h"

#include "programs/report/comparison.h"

#include <errno.h>
#include <stdlib.h>

/* Lets exactly 10% meet a budget of 10%, whatever floating point makes of it. */
#define SLACK 1e-9

int gates_add(struct gates *gates, const char *text, struct error *err)
{
	const char *equals = strrchr(text, '=');
	const char *value = equals ? equals + 1 + strspn(equals + 1, " ") : "";
	struct gate gate = { .kind = *value != '+'        ? GATE_LEVEL
				     : strchr(value, '%') ? GATE_PERCENT
							  : GATE_AMOUNT };
	struct budgets parsed = { 0 };
	struct buf plain = { 0 };
	double percent = 0;

	if (gate.kind == GATE_PERCENT && !units_parse_si(value + 1, "%", &percent))
		return error_set(err, 0, "--budget: '%s' is not a change such as +10%%", value);
	if (gate.kind == GATE_LEVEL)
		buf_puts(&plain, text);
	else
		buf_printf(&plain, "%.*s=%s", (int)(equals - text), text,
			   gate.kind == GATE_PERCENT ? "0" : value + 1);
	int result = budgets_add(&parsed, buf_text(&plain), err);
	if (result == 0) {
		gate.budget = *parsed.list;
		gate.budget.most += percent;
		if (!APPEND(gates->list, gates->count, gate))
			result = error_set(err, ENOMEM, "--budget");
	}
	free(parsed.list);
	buf_free(&plain);
	return result;
}

/* Runs that stopped early are cheap, so they would pass any budget. */
static bool describe_obstacle(struct buf *text, const struct gate *gate,
			      const struct comparison *comparison,
			      const struct figure_change *change)
{
	for (int side = gate->kind == GATE_LEVEL; side < SIDES; side++) {
		const struct compare_set *set = &comparison->sides[side];
		bool counts_failures =
			side == 1 || comparison->of_totals || set->runs[RUN_COMPLETE] == 0;
		if (counts_failures && set->runs[RUN_FAILED] > 0)
			buf_printf(text, "runs of %c failed or are incomplete", set->letter);
		else if (!change || change->of[side].count == 0)
			buf_printf(text, "it was not measured in %c", set->letter);
		else
			continue;
		return true;
	}
	return false;
}

static enum gate_result judge_level(struct buf *text, const struct gate *gate,
				    const struct figure_change *change, char letter)
{
	table_formatter *format = figure_format(change->name);
	double value = sample_mean(&change->of[1]);
	bool is_met = value <= gate->budget.most;

	buf_printf(text, "%s is %s in %c, %s its budget of %s", change->name, format(value).text,
		   letter, is_met ? "within" : "over", format(gate->budget.most).text);
	return is_met ? GATE_MET : GATE_NOT_MET;
}

enum gate_result gate_judge(const struct gate *gate, const struct comparison *comparison,
			    struct buf *text)
{
	const struct figure_change *change = comparison_find(comparison, gate->budget.name);
	table_formatter *format = figure_format(gate->budget.name);
	double most = gate->budget.most;

	buf_truncate(text, 0);
	buf_printf(text, "%s cannot meet its budget: ", gate->budget.name);
	if (describe_obstacle(text, gate, comparison, change))
		return GATE_NOT_MET;
	buf_truncate(text, 0);
	if (gate->kind == GATE_LEVEL)
		return judge_level(text, gate, change, comparison->sides[1].letter);

	bool in_percent = gate->kind == GATE_PERCENT;
	double allowed = in_percent ? most / 100 * fabs(sample_mean(&change->of[0])) : most;
	bool is_over = change->amount > allowed * (1 + SLACK);
	buf_printf(text, "%s %s", change->name,
		   change->amount > 0   ? "rose by "
		   : change->amount < 0 ? "fell by "
					: "did not change");
	if (change->amount != 0)
		buf_puts(text, in_percent && measured(change->percent)
				       ? table_share(fabs(change->percent)).text
				       : format(fabs(change->amount)).text);
	buf_printf(text, ", %s its budget of +%s%s", is_over ? "over" : "within",
		   in_percent ? units_plain(most, 3).text : format(most).text,
		   in_percent ? "%" : "");
	if (!is_over)
		return GATE_MET;
	if (!measured(change->welch.margin)) {
		buf_puts(text, "; the noise is not known");
		return GATE_NOT_MET;
	}
	buf_puts(text, change_exceeds_noise(change) ? " and beyond noise"
						    : " but within noise; more runs would tell");
	return change_exceeds_noise(change) ? GATE_NOT_MET : GATE_UNCERTAIN;
}
