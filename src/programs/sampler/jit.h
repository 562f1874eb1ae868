/* The names that JIT compilers give their code in /tmp/perf-PID.map. */
#ifndef TIMEM_SAMPLER_JIT_H
#define TIMEM_SAMPLER_JIT_H

#include "programs/sampler/process.h"

/*
 * Java writes its map only as it exits. So code without a name yet gets a frame that holds its
 * address, for jit_name_late. The name lasts until the next call.
 */
struct frame jit_frame(struct process *process, uint64_t pc);
void jit_map_release(struct process *process);

/* Replaces those frames. Code that still has no name becomes one row. */
void jit_name_late(struct call_tree *tree);

#endif
