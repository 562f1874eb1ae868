/* hyperfine's table of times, in three languages of markup. */
#include "config.h"

#include "programs/bench/outputs.h"

#include "base/quote.h"
#include "output/markdown/code.h"

struct markup {
	const char *opening, *after_headings, *closing;
	const char *between_cells, *after_row;
	void (*add_code)(struct buf *out, const char *text);
};

struct markup_unit {
	const char *symbol;
	double per_second;
	int decimals;
};

/* Adds the text, with the replacement of the same index for each of the `special` characters. */
static void add_replacing(struct buf *out, const char *text, const char *special,
			  const char *const *replacements)
{
	struct buf visible = { 0 };

	quote_visible(&visible, text);
	for (const char *next = buf_text(&visible); *next; next++) {
		const char *found = strchr(special, *next);
		if (found)
			buf_puts(out, replacements[found - special]);
		else
			buf_putc(out, *next);
	}
	buf_free(&visible);
}

/* In this macro nothing is markup, but for the bracket that ends it. */
static void add_asciidoc_code(struct buf *out, const char *text)
{
	buf_puts(out, "`pass:c[");
	add_replacing(out, text, "|]", (const char *const[]){ "\\|", "\\]" });
	buf_puts(out, has_suffix(text, "\\") ? " ]`" : "]`");
}

/* Verbatim text cannot hold a bar, nor be sure to hold what ends it; entities stand outside. */
static void add_orgmode_code(struct buf *out, const char *text)
{
	bool is_verbatim = !strchr(text, '|') && !strstr(text, "= ") && *text && *text != ' ' &&
			   !has_suffix(text, " ");

	buf_puts(out, is_verbatim ? "=" : "");
	add_replacing(out, text, is_verbatim ? "" : "|\\=[@{<_*/",
		      (const char *const[]){ "\\vert{}", "\\backslash{}", "\\equal{}", "[\u200b",
					     "@\u200b", "{\u200b", "\\lt{}", "\\under{}", "\\ast{}",
					     "\\slash{}" });
	buf_puts(out, is_verbatim ? "=" : "");
}

static struct markup_unit choose_unit(const struct results *results)
{
	static const struct markup_unit units[] = { [TIME_UNIT_MICROSECOND] = { "µs", 1e6, 1 },
						    [TIME_UNIT_MILLISECOND] = { "ms", 1e3, 1 },
						    [TIME_UNIT_SECOND] = { "s", 1, 3 } };
	int unit = results->all->options->time_unit;

	if (unit == TIME_UNIT_AUTO)
		unit = result_wall(results->list)->all.mean < 1 ? TIME_UNIT_MILLISECOND
								: TIME_UNIT_SECOND;
	return units[unit];
}

static void add_cell(struct buf *out, const struct markup *markup, int decimals, double value,
		     double plus_minus)
{
	buf_printf(out, "%s%.*f", markup->between_cells, decimals, value);
	if (measured(plus_minus))
		buf_printf(out, " ± %.*f", decimals, plus_minus);
}

/* In full, and with whatever tells it from others of the same name. */
static void add_name(struct buf *out, const struct markup *markup,
		     const struct benchmark *benchmark)
{
	struct buf name = { 0 };

	buf_printf(&name, "%s%s", benchmark->name,
		   buf_text(&benchmark->label) + benchmark->name_end);
	markup->add_code(out, buf_text(&name));
	buf_free(&name);
}

static void add_table(struct buf *out, const struct results *results, const struct markup *markup)
{
	static const char *const times[] = { "Mean", "Min", "Max" };
	struct markup_unit unit = choose_unit(results);

	buf_printf(out, "%s| Command", markup->opening);
	for (size_t i = 0; i < COUNT_OF(times); i++)
		buf_printf(out, "%s%s [%s]", markup->between_cells, times[i], unit.symbol);
	buf_printf(out, "%sRelative%s%s", markup->between_cells, markup->after_row,
		   markup->after_headings);
	for (size_t i = 0; i < results->count; i++) {
		const struct result_figure *wall = result_wall(&results->list[i]);
		buf_puts(out, "| ");
		add_name(out, markup, results->list[i].benchmark);
		add_cell(out, markup, unit.decimals, wall->all.mean * unit.per_second,
			 wall->all.stddev * unit.per_second);
		add_cell(out, markup, unit.decimals, wall->all.min * unit.per_second, UNMEASURED);
		add_cell(out, markup, unit.decimals, wall->all.max * unit.per_second, UNMEASURED);
		add_cell(out, markup, 2, wall->factor.value, factor_plus_minus(wall->factor));
		buf_puts(out, markup->after_row);
	}
	buf_puts(out, markup->closing);
}

void export_markdown(struct buf *out, const struct results *results)
{
	add_table(out, results,
		  &(struct markup){ "", "|:---|---:|---:|---:|---:|\n", "", " | ", " |\n",
				    markdown_code });
}

void export_asciidoc(struct buf *out, const struct results *results)
{
	add_table(out, results,
		  &(struct markup){ "[cols=\"<,>,>,>,>\"]\n|===\n", "", "|===\n", "\n| ", "\n\n",
				    add_asciidoc_code });
}

void export_orgmode(struct buf *out, const struct results *results)
{
	add_table(
		out, results,
		&(struct markup){ "", "|--+--+--+--+--|\n", "", " | ", " |\n", add_orgmode_code });
}
