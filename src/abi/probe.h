/* What timem and timem-probe agree on, whatever the task. */
#ifndef TIMEM_ABI_PROBE_H
#define TIMEM_ABI_PROBE_H

#define PROBE_NAME "timem-probe"

/* The descriptor at which the probe finds its SOCK_SEQPACKET socket to timem. */
#define PROBE_CHANNEL 3

#endif
