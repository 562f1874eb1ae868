#include "config.h"

#include "base/units.h"

#include "base/clock.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define MINUTE_S 60L
#define HOUR_S (60 * MINUTE_S)
#define DAY_S (24 * HOUR_S)
/* A century: sums of such times still fit in 64 bits of nanoseconds. */
#define LONGEST_S (36500.0 * DAY_S)

struct quantity units_printf(const char *format, ...)
{
	struct quantity result;
	va_list args;

	va_start(args, format);
	vsnprintf(result.text, sizeof(result.text), format, args);
	va_end(args);
	return result;
}

/* Divides `value` by `base` until one decimal shows it below `base`; returns how often. */
static size_t scale_down(double *value, double base, size_t most)
{
	size_t steps = 0;

	for (; *value >= base - 0.05 && steps < most; steps++)
		*value /= base;
	return steps;
}

struct quantity units_bytes(double bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	size_t steps = scale_down(&bytes, 1024, COUNT_OF(names) - 1);

	return units_printf("%.*f %s", steps > 0, bytes, names[steps]);
}

struct quantity units_si(double value, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t steps = scale_down(&value, 1000, COUNT_OF(prefixes) - 1);

	if (steps == 0)
		return units_printf("%s%s%s", units_plain(value, 1).text, *unit ? " " : "", unit);
	return units_printf("%.*f %s%s", value < 9.995 ? 2 : 1, value, prefixes[steps], unit);
}

struct quantity units_seconds(double seconds)
{
	if (seconds < 0.99995)
		return units_printf("%.*f ms", seconds < 0.009995 ? 2 : 1, seconds * 1000);
	if (!(seconds >= 10 * MINUTE_S && seconds <= LONGEST_S * 1000))
		return units_printf("%.2f s", seconds);

	long long tenths = (long long)(seconds * 10), whole = tenths / 10;
	if (whole < HOUR_S)
		return units_printf("%lldm%02lld.%llds", whole / MINUTE_S, whole % 60, tenths % 10);
	if (whole < DAY_S)
		return units_printf("%lldh%02lldm%02llds", whole / HOUR_S, whole / MINUTE_S % 60,
				    whole % 60);
	return units_printf("%lldd%02lldh%02lldm", whole / DAY_S, whole / HOUR_S % 24,
			    whole / MINUTE_S % 60);
}

/* printf would take most of the time that a record of many ranks needs. */
static struct quantity fixed_point(uint64_t scaled, int decimals)
{
	struct quantity result;
	char *first = result.text + sizeof(result.text);

	*--first = '\0';
	for (int place = -decimals; scaled > 0 || place <= 0; place++, scaled /= 10) {
		if (place == 0 && decimals > 0)
			*--first = '.';
		*--first = (char)('0' + scaled % 10);
	}
	memmove(result.text, first, result.text + sizeof(result.text) - first);
	return result;
}

struct quantity units_plain(double value, int decimals)
{
	double scaled = value;

	for (int place = 0; place < decimals; place++)
		scaled *= 10;
	struct quantity result = scaled >= 0 && scaled < 1e15
					 ? fixed_point((uint64_t)(scaled + 0.5), decimals)
					 : units_printf("%.*f", decimals, value);

	if (strchr(result.text, '.')) {
		char *end = result.text + strlen(result.text);
		while (end[-1] == '0')
			end--;
		end[end[-1] == '.' ? -1 : 0] = '\0';
	}
	return result;
}

static void skip_spaces(const char **cursor)
{
	while (isspace((unsigned char)**cursor))
		++*cursor;
}

/* strtod, less its signs, hexadecimal, infinities and NaNs. */
static bool take_number(const char **cursor, double *value)
{
	char *end;

	skip_spaces(cursor);
	if (!isdigit((unsigned char)**cursor) && **cursor != '.')
		return false;
	*value = strtod(*cursor, &end);
	size_t len = end - *cursor;
	if (len == 0 || strspn(*cursor, "0123456789.eE+-") < len || *value > 1e18)
		return false;
	*cursor = end;
	skip_spaces(cursor);
	return true;
}

bool units_parse_number(const char *text, double *value)
{
	return take_number(&text, value) && *text == '\0';
}

/* A number and a prefix. Returns the rest, or NULL. */
static const char *take_scaled(const char *text, double base, double *value)
{
	static const char prefixes[] = "kmgtp";

	if (!take_number(&text, value))
		return NULL;
	const char *prefix = *text ? strchr(prefixes, tolower((unsigned char)*text)) : NULL;
	for (const char *step = prefixes; prefix && step <= prefix; step++)
		*value *= base;
	return text + (prefix != NULL);
}

/* True if `text` is nothing, or `word` in any letter case; spaces may follow. */
static bool is_at_most(const char *text, const char *word)
{
	if (strncasecmp(text, word, strlen(word)) == 0)
		text += strlen(word);
	skip_spaces(&text);
	return *text == '\0';
}

bool units_parse_size(const char *text, double *bytes)
{
	const char *rest = take_scaled(text, 1024, bytes);

	if (!rest)
		return false;
	bool has_prefix = isalpha((unsigned char)rest[-1]);
	return is_at_most(rest, "b") || is_at_most(rest, "bytes") ||
	       (has_prefix && (is_at_most(rest, "i") || is_at_most(rest, "ib")));
}

bool units_parse_si(const char *text, const char *unit, double *value)
{
	const char *rest = take_scaled(text, 1000, value);

	/* 5mJ is not 5 MJ, and nobody means a thousandth of a joule. */
	return rest && !(rest[-1] == 'm' && *unit) && is_at_most(rest, unit);
}

/* The seconds in the unit at the cursor; 0 if it is none. */
static double take_time_unit(const char **cursor)
{
	static const struct {
		const char *names;
		double seconds;
	} units[] = {
		{ "us usec", 1e-6 },
		{ "ms msec millisecond milliseconds", 1e-3 },
		{ "s sec secs second seconds", 1 },
		{ "m min mins minute minutes", MINUTE_S },
		{ "h hr hrs hour hours", HOUR_S },
		{ "d day days", DAY_S },
	};
	const char *word = *cursor;

	while (isalpha((unsigned char)**cursor))
		++*cursor;
	size_t len = *cursor - word;
	skip_spaces(cursor);
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		for (const char *name = units[i].names; *name; skip_spaces(&name)) {
			size_t name_len = strcspn(name, " ");
			if (name_len == len && strncasecmp(name, word, len) == 0)
				return units[i].seconds;
			name += name_len;
		}
	}
	return 0;
}

/* "1h 30m": each unit is smaller than the one before. */
static bool parse_with_units(const char *text, double *seconds)
{
	double previous = LONGEST_S, value;

	*seconds = 0;
	do {
		if (!take_number(&text, &value))
			return false;
		double unit = take_time_unit(&text);
		if (unit == 0 || unit >= previous)
			return false;
		*seconds += value * unit;
		previous = unit;
	} while (*text);
	return true;
}

/* "M:SS", "H:MM:SS", and Slurm's "D-HH:MM" and "D-HH:MM:SS" */
static bool parse_clock(const char *text, double *seconds)
{
	double days = 0, value;
	int fields = 1;

	if (!take_number(&text, seconds))
		return false;
	bool has_days = *text == '-';
	if (has_days) {
		days = *seconds;
		text++;
		if (!take_number(&text, seconds))
			return false;
	}
	for (; *text == ':'; fields++) {
		text++;
		if (!take_number(&text, &value) || value >= 60)
			return false;
		*seconds = *seconds * 60 + value;
	}
	if (has_days && fields == 2)
		*seconds *= 60;
	*seconds += days * DAY_S;
	return *text == '\0' && (fields == 2 || fields == 3);
}

bool units_parse_duration(const char *text, int64_t *ns)
{
	double seconds;

	if (!units_parse_number(text, &seconds) && !parse_with_units(text, &seconds) &&
	    !parse_clock(text, &seconds))
		return false;
	if (seconds > LONGEST_S)
		return false;
	*ns = (int64_t)(seconds * 1e6 + 0.5) * MICROSECOND;
	return true;
}
