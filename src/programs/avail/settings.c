/* The variables that steer timem, and the kernel's rule on counting. */
#include "config.h"

#include "base/file.h"
#include "base/nearest.h"
#include "cli/measure/options.h"
#include "programs/avail/section.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PARANOID_FILE "/proc/sys/kernel/perf_event_paranoid"

/* The row without a name stands for the variables of timem's options. */
static const struct variable {
	const char *name, *meaning;
} variables[] = {
	{ "TIME", "A GNU time format, in place of the report" },
	{ "NO_COLOR", "No colour, even on a terminal" },
	{ "TIMEM_OUTPUT", "A file for the original timem's JSON" },
	{ "TIMEM_MEMORY_UNITS", "The unit of sizes in that file" },
	{ "TIMEM_TIMING_UNITS", "The unit of times in that file" },
	{ "TIMEM_SAMPLE", "Off means --disable-sampling" },
	{ "TIMEM_USE_PAPI", "Off means no default counters" },
	{ "TIMEM_DEBUG", "On means --debug" },
	{ "TIMEM_VERBOSE", "Above 0 means --debug" },
	{ "TIMEM_USE_SHELL", "On means --shell" },
	{ "TIMEM_SHELL", "The shell for --shell, in place of $SHELL" },
	{ "TIMEM_PROFILE_METHOD", "\"timer\" makes --profile do without perf events" },
	{ NULL, NULL },
	{ "ROCR_VISIBLE_DEVICES", "Chooses the job's AMD GPUs" },
	{ "HIP_VISIBLE_DEVICES", "Chooses among those" },
	{ "CUDA_VISIBLE_DEVICES",
	  "Chooses the job's NVIDIA GPUs, and stands in for HIP's variable" },
	{ "CUDA_DEVICE_ORDER", "PCI_BUS_ID numbers NVIDIA GPUs by address" },
	{ "ROCM_PATH", "Where to look first for rocm-smi" },
	{ "PAPI_CSV_EVENT_FILE", "Replaces PAPI's table of presets" },
};

/* Has timem's own parser judge the variable alone, since that stops at the first bad one. */
static bool is_refused(const char *name, const char *value, struct error *err)
{
	struct buf assignment = { 0 };
	struct options options;
	char **whole = environ;

	buf_printf(&assignment, "%s=%s", name, value);
	char *alone[] = { assignment.data, NULL };
	environ = alone;
	options_init(&options, PACKAGE, false);
	bool refused = options_apply_variables(&options, err) < 0;
	options_free(&options);
	environ = whole;
	buf_free(&assignment);
	return refused;
}

static void add_variable(struct listing *listing, const char *name, const char *meaning)
{
	struct item item = { name, .description = meaning };
	const char *value = getenv(name);
	struct error refusal;

	item_text(&item, "value", value, SHOWN_OR("unset"));
	if (value && is_refused(name, value, &refusal))
		item_lacks(&item, refusal.text, "correct it or unset it; timem refuses to run");
	listing_add(listing, &item);
}

static void add_variables_of_options(struct listing *listing)
{
	struct error meaning;

	for (int id = 0; id < OPTION_COUNT; id++) {
		const struct option_spec *option = &option_table.specs[id];
		if (!option->variable)
			continue;
		error_set(&meaning, 0, "As --%s: %s", option->name, option->help);
		add_variable(listing, option->variable, meaning.text);
	}
}

/* A TIMEM_ variable that is not in the table is likely a mistyped one. */
static void add_if_stray(struct listing *listing, const char *assignment)
{
	char name[NEAREST_SIZE];
	size_t len = strcspn(assignment, "=");
	struct nearest nearest = { .typed = name };
	struct item item = { name, .description = "timem does not read it" };
	struct error remedy;

	snprintf(name, sizeof(name), "%.*s", (int)len, assignment);
	for (size_t i = 0; i < COUNT_OF(variables) + OPTION_COUNT; i++) {
		const char *known = i < COUNT_OF(variables)
					    ? variables[i].name
					    : option_table.specs[i - COUNT_OF(variables)].variable;
		if (known && same(known, name))
			return;
		if (known)
			nearest_offer(&nearest, known);
	}
	error_set(&remedy, 0, "did you mean %s?", nearest.name);
	item.remedy = nearest_is_likely(&nearest) ? remedy.text : NULL;
	item_text(&item, "value", assignment + len + (assignment[len] == '='), SHOWN("", ""));
	listing_add(listing, &item);
}

static const char *meaning_of_paranoid(long level)
{
	if (level <= 0)
		return "Any user may count in user and kernel mode, and read the CPU's energy";
	if (level == 1)
		return "Any user may count in user and kernel mode";
	if (level == 2)
		return "Without CAP_PERFMON, only user mode may be counted";
	return "Without CAP_PERFMON, nothing may be counted";
}

static void add_paranoid(struct listing *listing)
{
	struct item item = { "perf_event_paranoid", .description = "Who may count events" };
	double level = UNMEASURED;
	struct buf text = { 0 };
	struct error err;

	if (file_read_kernel(&text, PARANOID_FILE) == 0) {
		long number = strtol(buf_text(&text), NULL, 10);
		item.description = meaning_of_paranoid(number);
		level = (double)number;
	} else {
		error_set(&err, errno, "cannot read " PARANOID_FILE);
		item_lacks(&item, err.text, "mount /proc, on a kernel with CONFIG_PERF_EVENTS");
	}
	item_number(&item, "value", level, SHOWN("", ""));
	listing_add(listing, &item);
	buf_free(&text);
}

static void gather(struct listing *listing, const struct record *gpus UNUSED)
{
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (variables[i].name)
			add_variable(listing, variables[i].name, variables[i].meaning);
		else
			add_variables_of_options(listing);
	for (char **assignment = environ; assignment && *assignment; assignment++)
		if (after_prefix(*assignment, "TIMEM_"))
			add_if_stray(listing, *assignment);
	add_paranoid(listing);
}

const struct section settings_section = {
	.key = "settings",
	.title = "Settings",
	.gather = gather,
};
