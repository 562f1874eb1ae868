/* An axis from zero, with ticks at round figures. */
#ifndef TIMEM_OUTPUT_HTML_AXIS_H
#define TIMEM_OUTPUT_HTML_AXIS_H

#include "base/units.h"
#include "record/metric.h"

struct axis {
	double end, step;
	double unit_size; /* labels count in this */
	char unit[8];
};

/* Ends at `end`, after at most `most_steps` steps that are no smaller than `finest`. */
struct axis axis_to(double end, enum unit unit, int most_steps, double finest);

/* Moves the end on to a tick. */
void axis_round_up(struct axis *axis);

/* Those after the one at zero. */
int axis_steps(const struct axis *axis);
struct quantity axis_label(const struct axis *axis, double value);

/* How far along a value lies, from 0 to 100. */
double axis_percent(const struct axis *axis, double value);

#endif
