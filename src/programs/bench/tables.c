#include "config.h"

#include "programs/bench/view.h"

static struct quantity microseconds(double seconds)
{
	return units_printf("%.1f us", 1e6 * seconds);
}

static struct quantity milliseconds(double seconds)
{
	return units_printf("%.1f ms", 1e3 * seconds);
}

static struct quantity whole_seconds(double seconds)
{
	return units_printf("%.3f s", seconds);
}

table_formatter *view_time_format(const struct results *results)
{
	static table_formatter *const formats[] = { [TIME_UNIT_AUTO] = units_seconds,
						    [TIME_UNIT_MICROSECOND] = microseconds,
						    [TIME_UNIT_MILLISECOND] = milliseconds,
						    [TIME_UNIT_SECOND] = whole_seconds };

	return formats[results->all->options->time_unit];
}

static struct quantity within_noise(double factor)
{
	return units_printf("(%s)", table_factor(factor).text);
}

static struct quantity margin(double percent)
{
	return percent > 100 ? units_printf(">100%%") : table_share(percent);
}

static void add_relative(struct table *table, const struct results *results,
			 const struct result *result, size_t figure)
{
	const struct result_figure *own = &result->figures[figure];
	bool is_plain = result == results->reference || result_differs(results, result, figure);

	table_cell(table, "relative",
		   results->count > 1 && own->all.count > 0 ? own->factor.value : UNMEASURED,
		   is_plain ? table_factor : within_noise);
}

const char *view_legend(const struct results *results)
{
	for (const struct result *each = results->list; each < results->list + results->count;
	     each++)
		for (size_t id = 0; each != results->reference && id < results->figure_count; id++)
			if (measured(each->figures[id].factor.value) &&
			    !result_differs(results, each, id))
				return "A relative figure in brackets is within noise.";
	return NULL;
}

void view_times(struct table *table, const struct results *results)
{
	table_formatter *format = view_time_format(results);
	struct buf *name;

	for (size_t i = 0; i < results->count && (name = table_row(table)); i++) {
		const struct result *result = &results->list[i];
		const struct result_figure *wall = result_wall(result);
		buf_puts(name, result->label);
		table_cell(table, "mean", wall->all.mean, format);
		table_cell(table, "stddev", wall->all.stddev, format);
		table_cell(table, "min", wall->all.min, format);
		table_cell(table, "median", wall->all.median, format);
		table_cell(table, "max", wall->all.max, format);
		add_relative(table, results, result, COMPARED_WALL);
		table_cell(table, "margin", 100 * wall->factor.margin, margin);
	}
}

void view_costs(struct table *table, const struct results *results)
{
	struct buf *name;

	for (size_t i = 0; i < results->count && (name = table_row(table)); i++) {
		const struct result *result = &results->list[i];
		buf_puts(name, result->label);
		for (size_t id = COMPARED_CPU; id < results->figure_count; id++) {
			table_cell(table, results_label(results, id),
				   result->figures[id].all.median,
				   id == COMPARED_CPU ? view_time_format(results)
						      : results_format(results, id));
			add_relative(table, results, result, id);
		}
	}
}
