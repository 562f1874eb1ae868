/*
 * A rank's time in MPI, from its profile. A stack is in MPI from the frame at which the program's
 * own code enters the library. The library's own threads, which wait all the time, do not count.
 */
#include "config.h"

#include "record/merge/merge.h"

#include "base/units.h"
#include "record/frame_origin.h"

#include <stdlib.h>
#include <strings.h>

/*
 * Without privilege, perf events do not sample the kernel. But a loop of brief system calls, which
 * is how ranks wait, leaves samples in their wrappers. Each second of those explains at most this
 * much system time.
 */
#define SYSTEM_PER_WRAPPER 10
/* Of the wall time. More time than this without a stack is worth a warning. */
#define NOTABLE_DOUBT 0.15
#define NOTABLE_DOUBT_S 0.3

enum place {
	AT_START, /* no frame but those that start a thread */
	IN_PROGRAM,
	IN_MPI,
	IN_SETUP, /* MPI_Init and MPI_Finalize, which the mpi module leaves out too */
	IN_MPI_THREAD,
	PLACES
};

struct tally {
	double cpu_s[PLACES], wrapper_s[PLACES], wait_s[PLACES];
	double system_s, stackless_s, unseen_wait_s;
	bool has_mpi;
};

static bool is_setup(const char *name)
{
	static const char *const names[] = { "mpi_init", "mpi_init_thread", "mpi_finalize" };

	name += *name == 'P' || *name == 'p' || *name == 'o';
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		size_t len = strlen(names[i]);
		if (strncasecmp(name, names[i], len) == 0 && (!name[len] || name[len] == '_'))
			return true;
	}
	return false;
}

static bool is_wrapper(const struct frame *frame)
{
	static const char *const parts[] = { "yield", "poll", "select",  "read",  "write",
					     "recv",  "send", "syscall", "ioctl", "sleep" };

	for (size_t i = 0; i < COUNT_OF(parts) && frame_is_of_runtime(frame); i++)
		if (strstr(frame->name, parts[i]) && !strstr(frame->name, "thread"))
			return true;
	return false;
}

static enum place place_below(enum place above, const struct frame *frame)
{
	if (above == AT_START && frame->kind != FRAME_PROGRAM && !frame_is_of_runtime(frame))
		return frame_serves_mpi(frame) ? IN_MPI_THREAD : IN_PROGRAM;
	if ((above == IN_PROGRAM || above == IN_MPI) && frame_is_of_mpi(frame))
		return is_setup(frame->name) ? IN_SETUP : IN_MPI;
	return above;
}

static bool take_tally(struct tally *tally, const struct call_tree *tree)
{
	enum place *places = calloc(tree->count + 1, sizeof(*places));

	if (!places)
		return false;
	for (uint32_t id = 1; id <= tree->count; id++) {
		const struct profile_node *node = profile_node(tree, id);
		const struct frame *frame = call_tree_frame(tree, id);
		enum place place = places[id] = place_below(places[node->node.parent], frame);
		tally->has_mpi |= place >= IN_MPI && frame_is_of_mpi(frame);
		if (frame->kind == FRAME_OTHER && places[node->node.parent] == AT_START) {
			*(same(frame->name, PROFILE_SYSTEM_TIME) ? &tally->system_s
								 : &tally->stackless_s) +=
				node->self_s;
			tally->unseen_wait_s += node->self_wait_s;
			continue;
		}
		tally->cpu_s[place] += node->self_s;
		tally->wrapper_s[place] += is_wrapper(frame) ? node->self_s : 0;
		tally->wait_s[place] += node->self_wait_s;
	}
	free(places);
	return true;
}

static double sum_of(const double *by_place)
{
	double sum = 0;

	for (int place = 0; place < PLACES; place++)
		sum += by_place[place];
	return sum;
}

static double share_of_mpi(const double *by_place)
{
	return by_place[IN_MPI] > 0 ? by_place[IN_MPI] / sum_of(by_place) : 0;
}

double mpi_time_from_profile(struct record *record)
{
	const double *metrics = record->metrics;
	struct tally tally = { 0 };

	if (!record->profile.method || !take_tally(&tally, &record->profile.tree) || !tally.has_mpi)
		return UNMEASURED;
	double of_wrappers = MIN(tally.system_s, SYSTEM_PER_WRAPPER * sum_of(tally.wrapper_s));
	double unplaced = tally.system_s - of_wrappers + tally.stackless_s;
	double cpu_s = tally.cpu_s[IN_MPI] + of_wrappers * share_of_mpi(tally.wrapper_s) +
		       unplaced * share_of_mpi(tally.cpu_s);
	/* A thread that waits for a core is neither sampled nor blocked. */
	double stretch = metrics[METRIC_CPU] > 0 ? 1 + measured_or(metrics[METRIC_CPU_WAIT], 0) /
								   metrics[METRIC_CPU]
						 : 1;
	double wait_s = tally.wait_s[IN_MPI] + tally.unseen_wait_s * share_of_mpi(tally.wait_s);

	record_note(record, "compute_s", REASON_ESTIMATED, "estimated from the profile");
	if (unplaced > MAX(NOTABLE_DOUBT * metrics[METRIC_WALL], NOTABLE_DOUBT_S))
		record_warn(record, "mpi_s", REASON_ESTIMATED,
			    "a rank's time in MPI may be off by %s of CPU time that has no stack; "
			    "--preload=mpi measures it",
			    units_seconds(unplaced).text);
	return fold(FOLD_MIN, cpu_s * stretch + wait_s, metrics[METRIC_WALL]);
}
