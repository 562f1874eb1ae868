#include "config.h"

#include "record/job_limits.h"

#include "cluster/launch_command.h"

#include <signal.h>

/* By then the samples have seen any rank that is the launcher's descendant. */
#define LONG_ENOUGH_S 1.0
/* The usual warning comes a minute before the limit, and Slurm sends it up to 30 s early. */
#define SHORTLY_S 100
/* A longer job may ask for an earlier one. */
#define SHORTLY_SHARE 0.1
#define SHORTLY_MOST_S 900

static bool is_remote_shell(const char *name)
{
	return same(name, "ssh") || same(name, "rsh") || same(name, "qrsh");
}

const char *record_find_launcher(const struct record *record)
{
	const struct costs *costs = &record->costs;
	enum launch_reach reach =
		record->shell ? LAUNCHES_NOTHING : launch_reach_of_command(record->command);
	const char *command = reach ? base_name(record->command[0]) : NULL, *mpirun = command;
	bool leaves_node = record->request.nodes > 1;

	if (reach == LAUNCHES_ELSEWHERE)
		return command;
	for (size_t i = 0; i < costs->program_count; i++) {
		const char *name = costs->programs[i].name;
		enum launch_reach of_program = launch_reach_of_program(name);
		if (of_program == LAUNCHES_ELSEWHERE)
			return command ? command : name;
		mpirun = !mpirun && of_program == LAUNCHES_MPI ? name : mpirun;
		leaves_node |= is_remote_shell(name);
	}
	/* As with Cray's, whose daemon starts even the ranks of this node. */
	bool was_alone = record->metrics[METRIC_PEAK_PROCESSES] == 1 &&
			 record->metrics[METRIC_WALL] >= LONG_ENOUGH_S;
	return leaves_node || was_alone ? mpirun : NULL;
}

/* A record that lacks the needed memory has the peak in its place. */
static double share_of(const double *metrics, double limit)
{
	return limit > 0 ? measured_or(metrics[METRIC_PEAK_NEEDED], metrics[METRIC_PEAK_MEMORY]) /
				   limit
			 : UNMEASURED;
}

struct limit_use record_memory_use(const struct record *record)
{
	const struct ranks *ranks = &record->ranks;
	struct limit_use use = { record->limits.memory_bytes, UNMEASURED, NULL };

	if (record_find_launcher(record))
		return use;
	if (ranks->node_count < 2)
		use.share = share_of(record->metrics, use.limit_bytes);
	for (size_t i = 0; ranks->node_count > 1 && i < ranks->node_count; i++) {
		const struct node *node = &ranks->nodes[i];
		double share = share_of(node->metrics, node->memory_limit_bytes);
		if (measured(share) && !(share <= use.share))
			use = (struct limit_use){ node->memory_limit_bytes, share, node->host };
	}
	return use;
}

double record_time_left(const struct record *record)
{
	const struct record *last = series_last_run(record);
	double left = measured_or(last->limits.time_left_s,
				  last->limits.time_s - last->metrics[METRIC_WALL]);

	return left < 0 ? 0 : left;
}

bool signal_may_be_schedulers(int number)
{
	return number == SIGTERM || number == SIGUSR1 || number == SIGUSR2 || number == SIGINT ||
	       number == SIGHUP || number == SIGXCPU || number == SIGALRM;
}

bool exit_may_be_schedulers(const struct exit_info *exit_info)
{
	/* A shell passes its command's death on as a status. */
	return !exit_info->timed_out &&
	       signal_may_be_schedulers(exit_info->status - STATUS_SIGNAL_BASE);
}

bool record_ran_out_of_time(const struct record *record)
{
	double share = SHORTLY_SHARE * measured_or(series_last_run(record)->limits.time_s, 0);

	return exit_may_be_schedulers(&record->exit) &&
	       record_time_left(record) <= MIN(MAX(share, SHORTLY_S), SHORTLY_MOST_S);
}
