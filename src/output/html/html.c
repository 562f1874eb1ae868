#include "config.h"

#include "output/html/html.h"

#include "base/quote.h"
#include "output/view/resampled_timeline.h"
#include "output/view/table.h"

void html_text(struct buf *out, const char *text)
{
	struct buf visible = { 0 };

	quote_visible(&visible, text);
	for (const char *next = buf_text(&visible); *next;) {
		size_t plain = strcspn(next, "&<>\"");
		buf_add(out, next, plain);
		next += plain;
		if (*next)
			buf_printf(out, "&#%d;", *next++);
	}
	out->failed |= visible.failed;
	buf_free(&visible);
}

/* Frees the text. */
static void add_text(struct buf *out, struct buf *text)
{
	html_text(out, buf_text(text));
	out->failed |= text->failed;
	buf_free(text);
}

void html_printf(struct buf *out, const char *format, ...)
{
	struct buf text = { 0 };

	BUF_ADD_ARGUMENTS(&text, format);
	add_text(out, &text);
}

struct quantity html_figure(double value, enum unit unit)
{
	return measured(plausible(value)) ? table_format(unit)(value) : (struct quantity){ "–" };
}

void html_begin(struct buf *out, const char *title)
{
	buf_puts(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		      "style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; "
		      "form-action 'none'\">\n"
		      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		      "<meta name=\"generator\" content=\"timem " PACKAGE_VERSION "\">\n<title>");
	html_printf(out, "timem: %s", title);
	buf_printf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<main>\n", page_css);
}

void html_end(struct buf *out)
{
	html_end_with(out, "");
}

void html_end_with(struct buf *out, const char *script)
{
	buf_printf(out,
		   "</main>\n<footer>Written by timem " PACKAGE_VERSION ".</footer>\n"
		   "<script type=\"module\">\n%s%s</script>\n</body>\n</html>\n",
		   page_js, script);
}

void html_heading(struct buf *out, const char *heading)
{
	buf_printf(out, "<h2>%s</h2>\n", heading);
}

void html_remark(struct buf *out, const char *format, ...)
{
	struct buf text = { 0 };

	buf_puts(out, "<p class=\"remark\">");
	BUF_ADD_ARGUMENTS(&text, format);
	add_text(out, &text);
	buf_puts(out, "</p>\n");
}

void html_tile(struct buf *out, const char *label, const char *figure, double share,
	       const char *format, ...)
{
	struct buf text = { 0 };

	buf_printf(out, "<div><dt>%s</dt><dd class=\"figure\">%s</dd>", label, figure);
	if (share >= 0)
		buf_printf(out, "<dd class=\"meter\" style=\"--share:%.1f%%\"></dd>",
			   100 * MIN(share, 1));
	buf_puts(out, "<dd>");
	BUF_ADD_ARGUMENTS(&text, format);
	add_text(out, &text);
	buf_puts(out, "</dd></div>\n");
}

void html_notice(struct buf *out, enum tone tone, const char *label, const char *text)
{
	static const char classes[][8] = { "good", "bad", "warning", "hint" };

	buf_printf(out, "<p class=\"notice %s\"><b>%s</b> <span>", classes[tone], label);
	html_text(out, text);
	buf_puts(out, "</span></p>\n");
}
