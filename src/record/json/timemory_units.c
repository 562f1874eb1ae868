#include "config.h"

#include "record/json/timemory_units.h"

#include "base/util.h"

#include <strings.h>

static const struct timemory_unit memory_units[] = {
	{ "MB", 1e6 },  { "B", 1 },     { "kB", 1e3 },  { "GB", 1e9 },       { "TB", 1e12 },
	{ "KiB", KIB }, { "MiB", MIB }, { "GiB", GIB }, { "TiB", KIB *GIB }, { NULL, 0 },
};

static const struct timemory_unit time_units[] = {
	{ "sec", 1e9 },  { "s", 1e9 },    { "msec", 1e6 }, { "ms", 1e6 },
	{ "usec", 1e3 }, { "us", 1e3 },   { "nsec", 1 },   { "ns", 1 },
	{ "min", 6e10 }, { "hr", 36e11 }, { NULL, 0 },
};

static const struct timemory_unit *find_unit(const struct timemory_unit *unit, const char *name)
{
	while (unit->name && strcasecmp(unit->name, name) != 0)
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
