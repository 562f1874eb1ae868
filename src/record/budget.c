#include "config.h"

#include "record/budget.h"

#include "base/buf.h"
#include "base/clock.h"
#include "base/nearest.h"
#include "base/units.h"
#include "record/figure.h"
#include "record/memory_bounds.h"

#include <errno.h>
#include <stdio.h>

/* Returns NULL, or what such a value looks like. */
static const char *parse_most(const char *text, enum unit unit, double *most)
{
	int64_t ns;

	switch (unit) {
	case UNIT_SECONDS:
		if (!units_parse_duration(text, &ns))
			return "a duration such as 90, 500ms, 1m30s or 1:30:00";
		*most = to_seconds(ns);
		return NULL;
	case UNIT_BYTES:
		return units_parse_size(text, most) ? NULL : "a size such as 50M or 1.5GiB";
	case UNIT_PERCENT:
		return units_parse_si(text, "%", most) ? NULL : "a percentage such as 350%";
	case UNIT_JOULES:
		return units_parse_si(text, "J", most) ? NULL : "an energy such as 500 or 2.5kJ";
	default:
		return units_parse_si(text, "", most) ? NULL : "a number such as 200, 1.5k or 3G";
	}
}

static void copy_trimmed(char *to, size_t size, const char *first, const char *end)
{
	first += strspn(first, " \t");
	while (end > first && strchr(" \t", end[-1]))
		end--;
	snprintf(to, size, "%.*s", (int)MIN((size_t)(end - first), size), first);
}

int budget_refuse_name(const char *name, const char *also, struct error *err)
{
	struct nearest nearest = { .typed = name };
	const char *meant = NULL;

	for (int id = 0; id < METRIC_COUNT; id++) {
		nearest_offer(&nearest, metric_info[id].name);
		nearest_offer(&nearest, metric_info[id].label);
		if (same(nearest.name, metric_info[id].name) ||
		    same(nearest.name, metric_info[id].label))
			meant = metric_info[id].name;
	}
	if (meant && nearest_is_likely(&nearest))
		return error_set(err, 0, "--budget: '%s' is no metric%s; did you mean %s?", name,
				 also, meant);
	return error_set(err, 0, "--budget: '%s' is no metric%s; timem-avail lists them", name,
			 also);
}

int budgets_add(struct budgets *budgets, const char *text, struct error *err)
{
	/* The last one, since an event's name may have some of its own. */
	const char *equals = strrchr(text, '=');
	struct budget budget = { .value = UNMEASURED, .upper = UNMEASURED };

	if (equals)
		copy_trimmed(budget.name, sizeof(budget.name), text, equals);
	if (!equals || !budget.name[0])
		return error_set(err, 0, "--budget: '%s' is not METRIC=MAX, such as wall=1m30s",
				 text);
	int metric = metric_find(budget.name);
	if (metric >= 0)
		snprintf(budget.name, sizeof(budget.name), "%s", metric_info[metric].name);
	const char *expected = parse_most(equals + 1, budget_unit(&budget), &budget.most);
	if (expected && equals[1] == '+')
		return error_set(
			err, 0,
			"--budget %s: a change, such as '%s', is for timem-report --compare",
			budget.name, equals + 1);
	if (expected && metric >= 0)
		return error_set(err, 0, "--budget %s: '%s' is not %s", budget.name, equals + 1,
				 expected);
	if (expected)
		return budget_refuse_name(budget.name, ", and an event takes a number such as 3G",
					  err);

	return APPEND(budgets->list, budgets->count, budget) ? 0
							     : error_set(err, ENOMEM, "--budget");
}

bool budgets_judge(const struct budgets *budgets, struct record *record)
{
	struct budgets *own = &record->budgets;
	struct exit_info *exit_info = &record->exit;
	bool all_met = true;

	/* A status of 123 that came from the budgets being replaced goes with them. */
	if (own->count > 0 && exit_is_over_budget(exit_info))
		exit_info->status = 0;
	own->count = 0;
	for (size_t i = 0; i < budgets->count; i++) {
		struct budget budget = budgets->list[i];
		budget.value = figure_value(record, budget.name);
		/* The totals of part of a job prove nothing, unless they are too much already. */
		if (budget_is_met(&budget) && figure_why_partial(record, budget.name))
			budget.value = UNMEASURED;
		budget.upper =
			measured(budget.value)
				? upper_bound_of_memory(record->metrics, metric_find(budget.name))
				: UNMEASURED;
		all_met &= budget_is_met(&budget);
		APPEND(own->list, own->count, budget);
	}
	if (!all_met && exit_info->status == 0)
		exit_info->status = STATUS_OVER_BUDGET;
	return all_met;
}
