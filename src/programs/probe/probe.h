/* The tasks of timem-probe. Each talks to timem over `channel`, and returns an exit status. */
#ifndef TIMEM_PROGRAMS_PROBE_PROBE_H
#define TIMEM_PROGRAMS_PROBE_PROBE_H

#include "abi/gpu_shm.h"

/* Turns the names of events into what the kernel needs to count them. */
int probe_events(int channel);

/* Samples the job's GPUs until timem closes the channel. */
int probe_gpus(int channel);

/*
 * What probe_gpus forks for each vendor. Sends one byte after the first round of readings. When the
 * other end hangs up, takes a last round and returns. It adds to an earlier reader's readings.
 */
void reader_run(struct gpu_shm *shm, enum gpu_vendor vendor, int channel);

/* Tells which core each CPU belongs to. */
int probe_cores(int channel);

/* Makes C++ symbols readable, until timem closes the channel. */
int probe_demangle(int channel);

#endif
