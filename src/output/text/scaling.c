#include "config.h"

#include "output/text/text.h"

#include "output/view/scaling.h"

void scaling_lines(struct lines *lines, const struct scaling *scaling)
{
	for (size_t i = 0; i < scaling->curve_count; i++) {
		struct buf text = { 0 };
		scaling_describe(&text, scaling, &scaling->curves[i]);
		line_begin(lines, "scaling", NULL);
		line_detail(lines, "", "%s", buf_text(&text));
		line_end(lines);
		buf_free(&text);
	}
}

void scaling_tables(struct lines *lines, const struct scaling *scaling)
{
	for (size_t i = 0; i < scaling->curve_count; i++) {
		const struct scaling_curve *curve = &scaling->curves[i];
		struct buf heading = { 0 };
		struct table table = { 0 };
		scaling_table(&table, scaling, curve);
		buf_printf(&heading, "scaling%s%s", curve->title.len > 0 ? " of " : "",
			   buf_text(&curve->title));
		table_finish(&table, lines, buf_text(&heading));
		buf_free(&heading);
	}
}
