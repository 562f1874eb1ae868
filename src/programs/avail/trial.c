/* A real run of a trivial command, to see what timem's sources make of this machine. */
#include "config.h"

#include "programs/avail/section.h"

#include "base/clock.h"
#include "run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define SHELL "/bin/sh"
/* Long enough for an energy counter to move. */
#define SHORTEST_TRIAL_S 0.02
/* In case no sample is ever taken. */
#define LONGEST_TRIAL (2 * SECOND)

/* Ends the command by closing its input, only once it has been sampled, however late that is. */
static void release_command(void *context, const struct record *record UNUSED,
			    const struct row *row)
{
	int *input = context;

	if (*input >= 0 && row->value[COLUMN_TIME] >= SHORTEST_TRIAL_S) {
		close(*input);
		*input = -1;
	}
}

static int run_shell(unsigned needs, struct record *record, struct error *err)
{
	static char shell[] = SHELL, dash_c[] = "-c", script[] = "read line";
	static char *const argv[] = { shell, dash_c, script, NULL };
	struct plan plan = {
		.argv = argv,
		.needs = needs,
		.sampling = true,
		.by_process = needs & NEED_EVERY_PROCESS,
		.timeout = LONGEST_TRIAL,
		.kill_after = SECOND,
	};
	struct signals signals;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0 || dup2(ends[0], STDIN_FILENO) < 0)
		return error_set(err, errno, "cannot make a pipe");
	close(ends[0]);
	sigemptyset(&plan.forward);
	record->command = argv;
	signals_take(&signals);

	struct run_observer observer = { .context = &ends[1], .row = release_command };
	int result = run(&plan, &signals, &observer, record, err);
	if (ends[1] >= 0)
		close(ends[1]);
	if (result == 0 && record->exit.exec_error)
		return error_set(err, record->exit.exec_error, "cannot run " SHELL);
	return result;
}

bool trial_run(unsigned needs, struct record *record, struct listing *listing, const char *name)
{
	struct item item = { .name = name, .description = "They could not be tried" };
	struct error err;

	if (run_shell(needs, record, &err) == 0)
		return true;
	item_lacks(&item, err.text, "see that " SHELL " can be run, and check ulimit -a");
	listing_add_always(listing, &item);
	return false;
}
