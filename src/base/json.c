#include "config.h"

#include "base/json.h"

#include "base/quote.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>

static void add_string(struct buf *out, const char *text)
{
	buf_putc(out, '"');
	while (*text) {
		/* Most text needs nothing, and a job of many ranks has millions of names. */
		size_t plain = 0;
		while (text[plain] >= ' ' && text[plain] < 0x7f && text[plain] != '"' &&
		       text[plain] != '\\')
			plain++;
		buf_add(out, text, plain);
		if (!*(text += plain))
			break;

		uint32_t code;
		size_t len = utf8_decode(text, &code);
		if (len == 0)
			buf_printf(out, "\\\\x%02x", (unsigned char)*text);
		else if (code == '"' || code == '\\')
			buf_printf(out, "\\%c", *text);
		else if (code == '\n')
			buf_puts(out, "\\n");
		else if (code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 ||
			 code == 0x2029)
			buf_printf(out, "\\u%04" PRIx32, code);
		else
			buf_add(out, text, len);
		text += MAX(len, 1);
	}
	buf_putc(out, '"');
}

static void new_line(struct json *j, int depth)
{
	buf_printf(j->out, "\n%*s", 2 * depth, "");
}

static void begin_element(struct json *j, const char *key)
{
	if (j->depth == 0)
		return;
	if (!j->empty)
		buf_putc(j->out, ',');
	if (j->depth <= j->spread)
		new_line(j, j->depth);
	else if (!j->empty && j->spread > 0)
		buf_putc(j->out, ' ');
	j->empty = false;
	if (key) {
		add_string(j->out, key);
		buf_puts(j->out, j->spread > 0 ? ": " : ":");
	}
}

static void begin_container(struct json *j, const char *key, char bracket)
{
	begin_element(j, key);
	buf_putc(j->out, bracket);
	j->depth++;
	j->empty = true;
}

static void end_container(struct json *j, char bracket)
{
	if (j->depth <= j->spread && !j->empty)
		new_line(j, j->depth - 1);
	buf_putc(j->out, bracket);
	j->empty = false;
	if (--j->depth == 0)
		buf_putc(j->out, '\n');
}

static void add_literal(struct json *j, const char *key, const char *text)
{
	begin_element(j, key);
	buf_puts(j->out, text);
}

void json_begin_object(struct json *j, const char *key)
{
	begin_container(j, key, '{');
}

void json_end_object(struct json *j)
{
	end_container(j, '}');
}

void json_begin_array(struct json *j, const char *key)
{
	begin_container(j, key, '[');
}

void json_end_array(struct json *j)
{
	end_container(j, ']');
}

void json_nothing(struct json *j, const char *key)
{
	if (!j->terse || !key)
		add_literal(j, key, "null");
}

void json_bool(struct json *j, const char *key, bool value)
{
	if (value || !j->terse || !key)
		add_literal(j, key, value ? "true" : "false");
}

void json_whole(struct json *j, const char *key, int64_t value)
{
	begin_element(j, key);
	buf_printf(j->out, "%" PRId64, value);
}

/* Readers such as jansson refuse a text with a whole number that does not fit in 64 bits. */
static bool is_plain(double value)
{
	return value > -1e18 && value < 1e18;
}

void json_number(struct json *j, const char *key, double value, int decimals)
{
	if (is_plain(value))
		add_literal(j, key, units_plain(value, decimals).text);
	else
		json_double(j, key, value);
}

void json_pointed(struct json *j, const char *key, double value, int decimals)
{
	json_number(j, key, value, decimals);
	if (is_plain(value) && !strchr(units_plain(value, decimals).text, '.'))
		buf_puts(j->out, ".0");
}

void json_double(struct json *j, const char *key, double value)
{
	if (!isfinite(value)) {
		json_nothing(j, key);
		return;
	}
	begin_element(j, key);
	/* The very largest would be rounded up to more than a double holds. */
	buf_printf(j->out, "%.*g", value > -1e308 && value < 1e308 ? 15 : 17, value);
}

void json_text(struct json *j, const char *key, const char *value)
{
	if (!value) {
		json_nothing(j, key);
		return;
	}
	begin_element(j, key);
	add_string(j->out, value);
}
