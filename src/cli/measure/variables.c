/* The TIMEM_ variables: those of options.def, and the original timem's that have no option. */
#include "config.h"

#include "base/scan.h"
#include "cli/measure/options.h"

#include <limits.h>
#include <stdlib.h>

/* NULL if it is unset or empty. */
static const char *variable(const char *name)
{
	const char *value = getenv(name);
	return value && *value ? value : NULL;
}

/* As in the original timem, anything is true but the empty word and the words for no. */
static bool switch_variable(const char *name, bool otherwise)
{
	const char *value = getenv(name);
	return value ? *value && options_boolean(value) != 0 : otherwise;
}

static int read_unit(const char *name, const struct timemory_unit *(*find)(const char *),
		     const struct timemory_unit **unit, struct error *err)
{
	const char *value = variable(name);

	if (value && !(*unit = find(value)))
		return error_set(err, 0, "%s: '%s' is not a unit that timem knows", name, value);
	return 0;
}

int options_apply_variables(struct options *options, struct error *err)
{
	struct timemory_config *timemory = &options->out.style.timemory;
	const struct option_parser parser = { &option_table, options, options->given, .err = err };
	uint64_t verbose = 0;

	if (!options->given[OPTION_SAMPLE_FREQ])
		options->plan.sampling &= switch_variable("TIMEM_SAMPLE", true);
	if (options->plan.event_count == 0)
		options->counters &= switch_variable("TIMEM_USE_PAPI", true);
	timemory->use_shell |= switch_variable("TIMEM_USE_SHELL", false);
	timemory->debug |= switch_variable("TIMEM_DEBUG", false);
	scan_whole_number(variable("TIMEM_VERBOSE"), &verbose);
	timemory->verbose = (int)MIN(verbose, INT_MAX);
	if (!timemory->shell)
		timemory->shell = variable("TIMEM_SHELL");

	for (int id = 0; id < OPTION_COUNT; id++) {
		const char *name = option_table.specs[id].variable;
		bool adds = option_table.specs[id].flags & OPTION_ADDS_VARIABLE;
		if (name && (adds || !options->given[id]) && variable(name) &&
		    option_apply(&parser, id, variable(name), name) < 0)
			return -1;
	}
	if (read_unit("TIMEM_MEMORY_UNITS", timemory_memory_unit, &timemory->memory_unit, err) < 0)
		return -1;
	return read_unit("TIMEM_TIMING_UNITS", timemory_time_unit, &timemory->time_unit, err);
}
