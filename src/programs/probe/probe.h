/* The tasks of timem-probe. Each talks to timem over `channel`, and returns an exit status. */
#ifndef TIMEM_PROGRAMS_PROBE_PROBE_H
#define TIMEM_PROGRAMS_PROBE_PROBE_H

/* Turns the names of events into what the kernel needs to count them. */
int probe_events(int channel);

/* Samples the job's GPUs until timem closes the channel. */
int probe_gpus(int channel);

/* Tells which core each CPU belongs to. */
int probe_cores(int channel);

#endif
