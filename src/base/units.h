/* Quantities as people read and type them. The decimal mark is always a point. */
#ifndef TIMEM_BASE_UNITS_H
#define TIMEM_BASE_UNITS_H

#include "base/util.h"

/* Returned by value, so that `units_bytes(n).text` can be an argument of printf. */
struct quantity {
	char text[40];
};

struct quantity units_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* "512 B", "812.4 MiB" */
struct quantity units_bytes(double bytes);
/* "5.12 ms", "12.41 s", "12m34.2s", "3h02m05s", "2d03h12m" */
struct quantity units_seconds(double seconds);
/* "152.3 G" with an empty unit, "2.63 kJ" with "J"; under 1000, the number as it is. */
struct quantity units_si(double value, const char *unit);
/* For machines: no exponent, at most `decimals` decimals, no trailing zeros. */
struct quantity units_plain(double value, int decimals);

/* A number of zero or more, such as "20", ".5" or "1e-6", and nothing else. */
bool units_parse_number(const char *text, double *value);
/* "512", "50M", "1.5 GiB", "2 gb": all are powers of 1024, as in Slurm. */
bool units_parse_size(const char *text, double *bytes);
/* "200", "1.5k", "3 G", in powers of 1000; `unit` may follow. */
bool units_parse_si(const char *text, const char *unit, double *value);
/* "90", "90s", "1m30s", "1.5 hours", "500ms", "1:30", "1:30:00", "2-12:00:00" */
bool units_parse_duration(const char *text, int64_t *ns);

#endif
