/*
 * Running timem-probe beside the job. Vendor libraries can abort, block and print, so the probe
 * gets a session of its own, /dev/null for its standard streams and no core file, and every wait
 * for it has a deadline. It talks in whole messages over a socket, which it finds at
 * PROBE_CHANNEL. The signals that timem blocks stay blocked in it.
 */
#ifndef TIMEM_RUN_SIDECAR_H
#define TIMEM_RUN_SIDECAR_H

#include "base/error.h"
#include "run/outsiders.h"

struct sidecar {
	pid_t pid;
	int channel;
	struct outsiders *outsiders;
};

/* Starts `timem-probe TASK`, and lists it among the outsiders. */
int sidecar_start(struct sidecar *sidecar, struct outsiders *outsiders, const char *task,
		  struct error *err);

/* Never waits. False if the probe has gone, or has stopped reading. */
bool sidecar_send(struct sidecar *sidecar, const void *message, size_t size);

/*
 * The next message's true length, which may exceed `size`; 0 if the probe has gone; -1 if the
 * deadline passed. A deadline of 0 takes only what has arrived.
 */
ssize_t sidecar_receive(struct sidecar *sidecar, void *message, size_t size, int64_t deadline);

/*
 * Closes our side, which asks the probe to end, and kills it if it is still there at the deadline.
 * Returns 0 if it ended well, and otherwise says how it ended ("was killed by SIGABRT").
 */
int sidecar_stop(struct sidecar *sidecar, int64_t deadline, struct error *err);

#endif
