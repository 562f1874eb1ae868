#include "config.h"

#include "sources/preload/planner.h"

#include "abi/function_plan.h"
#include "abi/probe.h"
#include "base/clock.h"
#include "base/locate.h"
#include "base/units.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define LONGEST_START (60 * SECOND)
#define LONGEST_FINISH (5 * SECOND)
/* Waits are noted from this length, and from a tenth of the run. */
#define NOTABLE_WAIT (50 * MILLISECOND)
#define NOTE "functions"

const char *planner_cannot_patch(void)
{
#if defined(CAN_PATCH)
	return NULL;
#elif !defined(__x86_64__)
	return "can patch functions only on x86-64";
#elif !defined(HAVE_LIBDW)
	return "was built without libdw";
#else
	return "was built without Zydis";
#endif
}

static bool receive(struct planner *planner, struct planner_message *message, int64_t deadline)
{
	if (side_process_receive(&planner->side, message, sizeof(*message), deadline) !=
	    sizeof(*message))
		return false;
	message->file[sizeof(message->file) - 1] = '\0';
	message->function[sizeof(message->function) - 1] = '\0';
	message->text[sizeof(message->text) - 1] = '\0';
	return true;
}

static int start(struct planner *planner, struct job *job, size_t pattern_count,
		 struct shm_planner *shared, struct error *err)
{
#ifndef HAVE_LIBDW
	return error_set(err, 0, "timem was built without libdw");
#endif
	const char **words = calloc(pattern_count + 3, sizeof(*words));
	char path[PATH_MAX], command[PATH_MAX];
	struct planner_message message;

	if (!words)
		return error_set(err, ENOMEM, "cannot run " PLANNER_NAME);
	locate_libexec(PLANNER_NAME, path, sizeof(path));
	words[0] = PLANNER_NAME;
	words[1] = locate_program(job->plan->argv[0], command) ? command : "";
	for (size_t i = 0; i < pattern_count; i++)
		words[2 + i] = job->plan->patterns[i];
	int result = side_process_start_program(&planner->side, &job->excluded, path, words,
						PROBE_CHANNEL, err);
	free(words);
	if (result < 0)
		return -1;
	planner->is_running = true;
	if (!receive(planner, &message, clock_now() + LONGEST_START) ||
	    message.kind != PLANNER_LISTENS || message.number != SHM_VERSION) {
		planner_stop(planner);
		return error_set(err, 0, "%s did not start, or is from another version", path);
	}
	snprintf(shared->address, sizeof(shared->address), "%s", message.text);
	shared->has_patterns = pattern_count > 0;
	return 0;
}

void planner_start(struct planner *planner, struct job *job, struct shm_planner *shared)
{
	const struct plan *plan = job->plan;
	const char *obstacle = planner_cannot_patch();
	size_t pattern_count = obstacle ? 0 : plan->pattern_count;
	bool needs_names = plan->modules & (1U << MODULE_FUNCTIONS | 1U << MODULE_OPENMP);
	struct error err;

	job->record->preload.patches.asked = plan->pattern_count > 0;
	if (obstacle && plan->pattern_count > 0)
		record_warn(job->record, NOTE, REASON_NOT_PATCHED,
			    "none were timed, since timem %s; use --profile, or build the program "
			    "with -finstrument-functions and use --preload=functions",
			    obstacle);
	if ((pattern_count > 0 || needs_names) &&
	    start(planner, job, pattern_count, shared, &err) < 0)
		record_warn(job->record, NOTE, REASON_NOT_PATCHED, "%s: %s",
			    pattern_count > 0 ? "none were timed" : "they have no names", err.text);
}

static void add_refusal(struct patches *patches, const struct planner_message *message)
{
	struct refusal *refusal = APPEND(patches->refused, patches->refused_count,
					 (struct refusal){ .counted = message->number });

	if (!refusal)
		return;
	refusal->name = strdup(message->function);
	refusal->module = strdup(message->file);
	refusal->reason = strdup(message->text);
}

static bool has_function_region(const struct call_tree *regions)
{
	for (size_t i = 0; i < regions->frame_count; i++)
		if (regions->frames[i].kind == FRAME_FUNCTION)
			return true;
	return false;
}

/* False if the planner did not get to the end. */
static bool take_findings(struct planner *planner, struct record *record)
{
	struct patches *patches = &record->preload.patches;
	int64_t deadline = clock_now() + LONGEST_FINISH;
	struct planner_message message;

	side_process_send(&planner->side, "", 1);
	while (receive(planner, &message, deadline)) {
		if (message.kind == PLANNER_WARNS)
			record_warn(record, NOTE, reason_checked(message.number), "%s",
				    message.text);
		if (message.kind == PLANNER_REFUSES)
			add_refusal(patches, &message);
		if (message.kind != PLANNER_TOTALS)
			continue;
		patches->matched = message.number;
		patches->timed = message.timed;
		return true;
	}
	return false;
}

void planner_finish(struct planner *planner, struct job *job, const struct shm_planner *shared)
{
	struct record *record = job->record;
	struct patches *patches = &record->preload.patches;
	int64_t waited = (int64_t)(shared->waited_ns & INT64_MAX);

	if (waited > MAX(NOTABLE_WAIT, (job->end - job->start) / 10))
		record_warn(record, "planner", REASON_NOT_JOB_ALONE,
			    "the times include %s in which programs waited for timem to read their "
			    "functions",
			    units_seconds(to_seconds(waited)).text);
	if (!planner->is_running || !patches->asked)
		return;
	if (!take_findings(planner, record)) {
		patches->matched = patches->timed = UNMEASURED;
		record_warn(record, NOTE, REASON_NOT_PATCHED,
			    "some may be missing, since " PLANNER_NAME " died or hung");
	} else if (patches->timed > 0 && !has_function_region(&record->preload.regions) &&
		   !record_find_note(record, NOTE)) {
		record_warn(record, NOTE, REASON_NOTHING_SEEN,
			    "%.0f matched, but no call was seen; calls may have been inlined, and "
			    "a stripped file names only what it exports",
			    patches->timed);
	}
}

void planner_stop(struct planner *planner)
{
	struct error ignored;

	if (!planner->is_running)
		return;
	side_process_send(&planner->side, "", 1);
	side_process_stop(&planner->side, clock_now() + SECOND, &ignored);
	planner->is_running = false;
}
