#include "config.h"

#include "read/values.h"

bool read_series(struct record *record, const json_t *top)
{
	(void)record;
	(void)top;
	return true;
}
