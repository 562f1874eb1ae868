/* Passing on the signals that the command would have had without timem, and no others. */
#ifndef TIMEM_RUN_FORWARD_H
#define TIMEM_RUN_FORWARD_H

#include "job/job.h"

/* False if the command refuses the signal, being another user's by now. */
bool forward_signal(struct job *job, const siginfo_t *info);

#endif
