#include "config.h"

#include "record/json/values.h"

static bool read_budgets(struct budgets *budgets, const json_t *top)
{
	const json_t *item;
	size_t i;

	json_array_foreach(json_object_get(top, "budgets"), i, item) {
		struct budget *budget = NEW_ELEMENT(budgets->list, budgets->count);
		if (!budget)
			return false;
		budgets->count++;
		COPY_MEMBER(budget->name, item, "name");
		budget->most = member_amount(item, "max");
		budget->value = member_number(item, "value");
	}
	return true;
}

/* What is no record, or is a series itself, is no run. */
static bool read_run(struct series *series, const json_t *item)
{
	struct error err = { .cause = 0 };
	struct record run;

	record_init(&run);
	bool is_run = !json_object_get(item, "runs") && read_top(&run, item, &err) == 0;
	if (is_run && series_add(series, &run))
		return true;
	record_free(&run);
	return !is_run && err.cause == 0;
}

bool read_series(struct record *record, const json_t *top)
{
	const json_t *repeat = json_object_get(top, "repeat"), *item;
	struct series *series = &record->series;
	size_t i;

	json_array_foreach(json_object_get(top, "runs"), i, item)
		if (!read_run(series, item))
			return false;
	if (series->count > 0) {
		int count = (int)series->count;
		series->planned = member_int(repeat, "planned", count);
		series->warmups = member_int(repeat, "warmup", 0);
		series->counted = MIN(member_int(repeat, "counted", count), count);
		series->typical = MIN(member_int(repeat, "typical", 0), count - 1);
		series->stopped_by =
			MIN(member_int(repeat, "stopped_by", 0), STATUS_SIGNAL_BASE - 1);
	}
	return read_budgets(&record->budgets, top);
}
