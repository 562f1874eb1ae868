#include "config.h"

#include "output/html/axis.h"

#include <stdio.h>

/* A value this close to a tick is on it. */
#define SLACK 1e-9

/* The least of 1, 2, 5, 10, 20 and so on, or their fractions, that is `least` or more. */
static double decimal_step(double least)
{
	double power = 1e-3;

	while (power * 5 < least * (1 - SLACK))
		power *= 10;
	if (power >= least * (1 - SLACK))
		return power;
	return power * 2 >= least * (1 - SLACK) ? power * 2 : power * 5;
}

static void fit_clock(struct axis *axis, double least)
{
	static const struct {
		char unit[4];
		int size, steps[6];
	} units[] = {
		{ "s", 1, { 1, 2, 5, 10, 15, 30 } },
		{ "min", 60, { 1, 2, 5, 10, 15, 30 } },
		{ "h", 3600, { 1, 2, 3, 4, 6, 12 } },
	};

	snprintf(axis->unit, sizeof(axis->unit), "%s",
		 least > 0.5     ? "d"
		 : axis->end < 1 ? "ms"
				 : "s");
	axis->unit_size = least > 0.5 ? 86400 : axis->end < 1 ? 1e-3 : 1;
	axis->step = axis->unit_size * decimal_step(least / axis->unit_size);
	for (size_t i = 0; i < COUNT_OF(units) && least > 0.5; i++) {
		for (size_t k = 0; k < COUNT_OF(units[i].steps); k++) {
			if (units[i].steps[k] * units[i].size >= least) {
				memcpy(axis->unit, units[i].unit, sizeof(units[i].unit));
				axis->unit_size = units[i].size;
				axis->step = units[i].steps[k] * units[i].size;
				return;
			}
		}
	}
	if (least > 0.5)
		axis->step = MAX(axis->step, axis->unit_size);
}

static void fit_prefix(struct axis *axis, double least, enum unit unit)
{
	static const char binary[][3] = { "", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei" };
	static const char decimal[][3] = { "", "k", "M", "G", "T", "P", "E" };
	static const char symbols[UNIT_CELSIUS + 1][2] = {
		[UNIT_BYTES] = "B", [UNIT_PERCENT] = "%", [UNIT_JOULES] = "J", [UNIT_WATTS] = "W"
	};
	double base = unit == UNIT_BYTES ? 1024 : 1000;
	/* Ranks and the like keep their own numbers. */
	double plain_below = unit == UNIT_COUNT || unit == UNIT_PERCENT ? 1e7 : base;
	size_t power = 0;

	axis->unit_size = 1;
	for (;
	     axis->end >= MAX(plain_below, base * axis->unit_size) && power + 1 < COUNT_OF(binary);
	     power++)
		axis->unit_size *= base;
	snprintf(axis->unit, sizeof(axis->unit), "%s%s",
		 unit == UNIT_BYTES ? binary[power] : decimal[power], symbols[unit]);
	axis->step = axis->unit_size * decimal_step(least / axis->unit_size);
}

struct axis axis_to(double end, enum unit unit, int most_steps, double finest)
{
	struct axis axis = { .end = MAX(end, finest) };
	double least = MAX(axis.end / most_steps, finest);

	if (unit == UNIT_SECONDS)
		fit_clock(&axis, least);
	else
		fit_prefix(&axis, least, unit);
	return axis;
}

void axis_round_up(struct axis *axis)
{
	double last_tick = axis_steps(axis) * axis->step;

	axis->end = last_tick < axis->end * (1 - SLACK) ? last_tick + axis->step : last_tick;
}

int axis_steps(const struct axis *axis)
{
	return (int)(axis->end / axis->step + SLACK);
}

struct quantity axis_label(const struct axis *axis, double value)
{
	struct quantity label = units_plain(value / axis->unit_size, 3);
	size_t len = strlen(label.text);

	if (value > 0 && axis->unit[0])
		snprintf(label.text + len, sizeof(label.text) - len, "%s%s",
			 axis->unit[0] == '%' ? "" : " ", axis->unit);
	return label;
}

double axis_percent(const struct axis *axis, double value)
{
	return value > 0 ? 100 * MIN(value / axis->end, 1) : 0;
}
