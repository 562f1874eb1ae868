/* The process that loads one vendor's library, and reads its GPUs onto the board. */
#ifndef TIMEM_PROGRAMS_PROBE_READER_H
#define TIMEM_PROGRAMS_PROBE_READER_H

#include "abi/gpu_shm.h"

/*
 * Sends one byte on `channel` after the first round of readings. When the other end hangs up, takes
 * a last round and returns. It carries on from what an earlier reader has left on the board.
 */
void reader_run(struct gpu_shm *shm, enum gpu_vendor vendor, int channel);

#endif
