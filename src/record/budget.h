/* The most that a figure may come to. */
#ifndef TIMEM_RECORD_BUDGET_H
#define TIMEM_RECORD_BUDGET_H

#include "base/error.h"
#include "record/counter.h"

struct record;

struct budget {
	char name[COUNTER_NAME_SIZE]; /* a metric's in full, or an event's as typed */
	double most;
	double value; /* in a record */
	double upper; /* how high the value can have been; unmeasured if it has no such bound */
};

struct budgets {
	struct budget *list;
	size_t count;
};

static inline enum unit budget_unit(const struct budget *budget)
{
	int metric = metric_find(budget->name);
	return metric >= 0 ? metric_info[metric].unit : UNIT_COUNT;
}

/* An unmeasured figure is not within any budget. */
static inline bool budget_is_met(const struct budget *budget)
{
	return budget->value <= budget->most;
}

/* Met by the figure, but perhaps not by the truth. */
static inline bool budget_is_uncertain(const struct budget *budget)
{
	return budget_is_met(budget) && budget->upper > budget->most;
}

/* Adds "NAME=MAX". A name that is no metric's is taken for an event's, which the caller checks. */
int budgets_add(struct budgets *budgets, const char *text, struct error *err);

/* Fails with "'NAME' is no metric", then `also`, then the nearest name. */
int budget_refuse_name(const char *name, const char *also, struct error *err);

/*
 * Gives the record these budgets, in place of any that it had, with its own figures. If one is not
 * met and the command succeeded, its status becomes STATUS_OVER_BUDGET. False if one is not met.
 */
bool budgets_judge(const struct budgets *budgets, struct record *record);

#endif
