#include "config.h"

#include "programs/report/formats.h"

#include <stdio.h>

struct quantity format_share(double percent)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), "%.1f%%", percent);
	return result;
}
