/*
 * The frame of a page, and text in it. Markup is written with the functions of buf.h; whatever
 * comes from a record goes through html_text or html_printf, which suit quoted attributes too.
 */
#ifndef TIMEM_OUTPUT_HTML_HTML_H
#define TIMEM_OUTPUT_HTML_HTML_H

#include "base/buf.h"
#include "base/units.h"
#include "record/metric.h"

/* The files of these names, as embed.awk leaves them. */
extern const char page_css[], page_js[], flame_js[];

void html_text(struct buf *out, const char *text);
/* All of the result is text, the format too. */
void html_printf(struct buf *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* A dash for a value that is unmeasured or absurd. */
struct quantity html_figure(double value, enum unit unit);

void html_begin(struct buf *out, const char *title);
void html_end(struct buf *out);
/* The same, with more script after that of every page. */
void html_end_with(struct buf *out, const char *script);

void html_heading(struct buf *out, const char *heading);
/* A paragraph in small print. */
void html_remark(struct buf *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* A headline figure. `share`, from 0 to 1, is drawn as a meter if it is measured. */
void html_tile(struct buf *out, const char *label, const char *figure, double share,
	       const char *format, ...) PRINTF_LIKE(5, 6);

enum tone {
	TONE_GOOD,
	TONE_BAD,
	TONE_WARNING,
	TONE_HINT,
};

void html_notice(struct buf *out, enum tone tone, const char *label, const char *text);

#endif
