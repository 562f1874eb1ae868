#include "config.h"

#include "record/json/timemory_units.h"

#include "base/util.h"

#include <strings.h>

static const struct timemory_unit memory_units[] = {
	{ "B", 1, "byte" },
	{ "kB", 1e3, "kilobyte" },
	{ "MB", 1e6, "megabyte" },
	{ "GB", 1e9, "gigabyte" },
	{ "TB", 1e12, "terabyte" },
	{ "PB", 1e15, "petabyte" },
	{ "KiB", 0x1p10, "kibibyte" },
	{ "MiB", 0x1p20, "mebibyte" },
	{ "GiB", 0x1p30, "gibibyte" },
	{ "TiB", 0x1p40, "tebibyte" },
	{ "PiB", 0x1p50, "pebibyte" },
	{ 0 },
};

static const struct timemory_unit time_units[] = {
	{ "nsec", 1, "nanosecond" },
	{ "usec", 1e3, "microsecond" },
	{ "msec", 1e6, "millisecond" },
	{ "csec", 1e7, "centisecond" },
	{ "dsec", 1e8, "decisecond" },
	{ "sec", 1e9, "second" },
	{ "min", 6e10, "minute" },
	{ "hr", 36e11, "hour" },
	{ "ns", 1, "" },
	{ "us", 1e3, "" },
	{ "ms", 1e6, "" },
	{ "cs", 1e7, "" },
	{ "ds", 1e8, "" },
	{ "s", 1e9, "" },
	{ 0 },
};

static bool is_called(const struct timemory_unit *unit, const char *name)
{
	size_t len = strlen(unit->word);

	return strcasecmp(unit->name, name) == 0 ||
	       (len > 0 && strncasecmp(unit->word, name, len) == 0 &&
		(!name[len] || strcasecmp(name + len, "s") == 0));
}

static const struct timemory_unit *find_unit(const struct timemory_unit *unit, const char *name)
{
	while (unit->name && !is_called(unit, name))
		unit++;
	return unit->name ? unit : NULL;
}

const struct timemory_unit *timemory_memory_unit(const char *name)
{
	return find_unit(memory_units, name);
}

const struct timemory_unit *timemory_time_unit(const char *name)
{
	return find_unit(time_units, name);
}
