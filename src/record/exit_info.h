/* How a run ended. */
#ifndef TIMEM_RECORD_EXIT_INFO_H
#define TIMEM_RECORD_EXIT_INFO_H

#include <stdbool.h>

enum exit_status {
	STATUS_OVER_BUDGET = 123,
	STATUS_TIMED_OUT = 124,
	STATUS_OWN_FAILURE = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNAL_BASE = 128,
};

enum oom_victim {
	OOM_NOBODY,
	OOM_COMMAND,
	OOM_DESCENDANT,
	OOM_VICTIMS
};

extern const char *const oom_victim_names[OOM_VICTIMS];

struct exit_info {
	int status; /* what timem exits with */
	int code;   /* -1 after a signal, and for a process that is not timem's child */
	int signal; /* or 0 */
	bool core_dumped;
	bool timed_out;
	double timeout_s;
	enum oom_victim oom_victim;
	int exec_error;     /* an errno value if the command could not be started, or 0 */
	bool still_running; /* timem stopped watching before the process ended */
};

static inline bool exit_is_failure(const struct exit_info *info)
{
	return info->status != 0 || info->oom_victim != OOM_NOBODY;
}

/* True if the command ran to an end of its own, and that was a failure. */
static inline bool exit_is_commands_failure(const struct exit_info *info)
{
	return (info->code > 0 || info->signal) && !info->exec_error && !info->timed_out;
}

/* True if the status is timem's own for a budget, and not a 123 that the command exited with. */
static inline bool exit_is_over_budget(const struct exit_info *info)
{
	return info->status == STATUS_OVER_BUDGET && info->code <= 0;
}

#endif
