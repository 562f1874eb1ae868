#include "config.h"

#include "cluster/environment.h"

#include "base/proc.h"
#include "base/scan.h"

#include <stdlib.h>

const char *environment_text(const struct buf *environment, const char *name)
{
	if (!name)
		return NULL;
	const char *value =
		environment ? proc_parse_environ(buf_text(environment), environment->len, name)
			    : getenv(name);
	return value && *value ? value : NULL;
}

double environment_number(const struct buf *environment, const char *name)
{
	uint64_t value;
	bool is_number = scan_whole_number(environment_text(environment, name), &value);

	return is_number && value <= INT64_MAX ? (double)value : UNMEASURED;
}

double environment_amount(const struct buf *environment, const char *name)
{
	double value = environment_number(environment, name);

	return value > 0 ? value : UNMEASURED;
}
