/*
 * Running timem-probe beside the job. Vendor libraries can abort, block and print, so the probe
 * gets a session of its own, /dev/null for its standard streams and no core file, and every wait
 * for it has a deadline. It talks in whole messages over a socket, which it finds at
 * PROBE_CHANNEL. The signals that timem blocks stay blocked in it.
 */
#ifndef TIMEM_JOB_SIDE_PROCESS_H
#define TIMEM_JOB_SIDE_PROCESS_H

#include "base/error.h"
#include "job/excluded_pids.h"

struct side_process {
	pid_t pid;
	int channel;
	struct excluded_pids *excluded;
};

/* Starts `timem-probe TASK`, and adds it to `excluded`. */
int side_process_start(struct side_process *side, struct excluded_pids *excluded, const char *task,
		       struct error *err);

/* The same for another program, which finds the socket at the descriptor `channel`. */
int side_process_start_program(struct side_process *side, struct excluded_pids *excluded,
			       const char *path, const char *const *words, int channel,
			       struct error *err);

/* Never waits. False if the probe has gone, or has stopped reading. */
bool side_process_send(struct side_process *side, const void *message, size_t size);

/*
 * The next message's true length, which may exceed `size`; 0 if the probe has gone; -1 if the
 * deadline passed. A deadline of 0 takes only what has arrived.
 */
ssize_t side_process_receive(struct side_process *side, void *message, size_t size,
			     int64_t deadline);

/*
 * Closes our side, which asks the probe to end, and kills it if it is still there at the deadline.
 * Returns 0 if it ended well, and otherwise says how it ended ("was killed by SIGABRT").
 */
int side_process_stop(struct side_process *side, int64_t deadline, struct error *err);

#endif
