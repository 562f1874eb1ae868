#include "config.h"

#include "programs/bench/parameters.h"

#include "base/words.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define MOST_WHOLE_DIGITS 12
#define MOST_DECIMALS 6
#define MILLION INT64_C(1000000)
#define DIGITS "0123456789"

/* Exact, so that a scan in steps of 0.1 reaches its end. */
struct decimal {
	int64_t millionths;
	int decimals;
};

static int parse_decimal(const char *text, struct decimal *number, struct error *err)
{
	const char *digits = text + (*text == '-' || *text == '+');
	size_t whole = strspn(digits, DIGITS);
	const char *fraction = digits + whole + (digits[whole] == '.');
	size_t decimals = strspn(fraction, DIGITS);

	*number = (struct decimal){ 0, (int)decimals };
	if (whole + decimals == 0 || fraction[decimals] || whole > MOST_WHOLE_DIGITS ||
	    decimals > MOST_DECIMALS)
		return error_set(err, 0,
				 "--parameter-scan: '%s' is not a number of up to %d digits and %d "
				 "decimals",
				 text, MOST_WHOLE_DIGITS, MOST_DECIMALS);
	for (size_t i = 0; i < whole + MOST_DECIMALS; i++) {
		const char *digit = i < whole              ? &digits[i]
				    : i - whole < decimals ? &fraction[i - whole]
							   : "0";
		number->millionths = 10 * number->millionths + (*digit - '0');
	}
	number->millionths *= *text == '-' ? -1 : 1;
	return 0;
}

static void add_decimal(struct buf *out, int64_t millionths, int decimals)
{
	int64_t size = imaxabs(millionths);

	buf_printf(out, "%s%" PRId64 ".%06" PRId64, millionths < 0 ? "-" : "", size / MILLION,
		   size % MILLION);
	buf_truncate(out, excess(out->len, MOST_DECIMALS - decimals + (decimals == 0)));
	buf_putc(out, '\0');
}

/* These two add each value with a NUL after it. */
static int add_scan(struct buf *values, const char *const *range, const char *step_text,
		    struct error *err)
{
	struct decimal least, most, step;

	if (parse_decimal(range[0], &least, err) < 0 || parse_decimal(range[1], &most, err) < 0 ||
	    parse_decimal(step_text ? step_text : "1", &step, err) < 0)
		return -1;
	if (!step_text && (least.decimals > 0 || most.decimals > 0))
		return error_set(err, 0, "a scan with decimals needs --parameter-step-size");
	if (step.millionths <= 0)
		return error_set(err, 0, "--parameter-step-size must be more than 0");
	if (most.millionths < least.millionths)
		return error_set(err, 0, "--parameter-scan: %s is less than %s", range[1],
				 range[0]);
	if ((most.millionths - least.millionths) / step.millionths >= MOST_BENCHMARKS)
		return error_set(err, 0, "--parameter-scan has more than %d values",
				 MOST_BENCHMARKS);
	add_decimal(values, least.millionths, least.decimals);
	while ((least.millionths += step.millionths) <= most.millionths)
		add_decimal(values, least.millionths, MAX(least.decimals, step.decimals));
	return 0;
}

static void add_list(struct buf *values, const char *text)
{
	for (; *text; text++) {
		if (text[0] == '\\' && (text[1] == ',' || text[1] == '\\'))
			buf_putc(values, *++text);
		else
			buf_add(values, *text == ',' ? "" : text, 1);
	}
	buf_putc(values, '\0');
}

static int add_parameter(struct parameters *parameters, const char *name, const struct buf *values,
			 struct error *err)
{
	if (!*name || strlen(name) >= TAG_KEY_SIZE)
		return error_set(err, 0,
				 "the name of a parameter has 1 to %d bytes, unlike '%.100s'",
				 TAG_KEY_SIZE - 1, name);
	for (size_t i = 0; i < parameters->count; i++)
		if (same(parameters->list[i].name, name))
			return error_set(err, 0, "two parameters have the name '%s'", name);
	struct parameter *added =
		APPEND(parameters->list, parameters->count, (struct parameter){ .name = name });
	if (!added || values->failed ||
	    !(added->values = words_split(buf_text(values), values->len)))
		return error_set(err, ENOMEM, "cannot keep the parameters");
	while (added->values[added->count])
		added->count++;
	parameters->choices = MIN(parameters->choices * added->count, MOST_BENCHMARKS + 1);
	return 0;
}

int parameters_read(struct parameters *parameters, const struct bench_options *options,
		    struct error *err)
{
	const struct word_list *scan = &options->scan, *lists = &options->lists;
	struct buf values = { 0 };
	int result = 0;

	parameters->choices = 1;
	for (size_t i = 0; result == 0 && i < scan->count; i += 3) {
		buf_truncate(&values, 0);
		if ((result = add_scan(&values, &scan->list[i + 1], options->step, err)) == 0)
			result = add_parameter(parameters, scan->list[i], &values, err);
	}
	for (size_t i = 0; result == 0 && i < lists->count; i += 2) {
		buf_truncate(&values, 0);
		add_list(&values, lists->list[i + 1]);
		result = add_parameter(parameters, lists->list[i], &values, err);
	}
	buf_free(&values);
	return result;
}

void parameters_free(struct parameters *parameters)
{
	for (size_t i = 0; i < parameters->count; i++)
		free(parameters->list[i].values);
	free(parameters->list);
}

bool parameters_choose(const struct parameters *parameters, size_t choice, struct tags *values)
{
	for (size_t i = 0; i < parameters->count; i++) {
		const struct parameter *parameter = &parameters->list[i];
		if (!tags_set(values, parameter->name,
			      parameter->values[choice % parameter->count]))
			return false;
		choice /= parameter->count;
	}
	return true;
}

/* If `text` starts with a {name}, adds its value and returns what follows; else NULL. */
static const char *add_value(struct buf *out, const char *text, const struct tags *values)
{
	for (size_t i = 0; *text == '{' && i < values->count; i++) {
		const char *rest = after_prefix(text + 1, values->list[i].key);
		if (rest && *rest == '}') {
			buf_puts(out, values->list[i].value);
			return rest + 1;
		}
	}
	return NULL;
}

void parameters_substitute(struct buf *out, const char *text, const struct tags *values)
{
	while (*text) {
		const char *rest = add_value(out, text, values);
		if (rest)
			text = rest;
		else
			buf_putc(out, *text++);
	}
}
