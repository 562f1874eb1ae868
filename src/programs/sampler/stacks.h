/* The tree of all the stacks that were seen, with their times. */
#ifndef TIMEM_SAMPLER_STACKS_H
#define TIMEM_SAMPLER_STACKS_H

#include "programs/sampler/unwind.h"
#include "record/profile.h"

extern struct call_tree all_stacks;

/* The node of an unwound stack, or of a row such as PROFILE_SYSTEM_TIME below it. 0 on failure. */
uint32_t stacks_node(const struct stack *stack, const char *row);

void stacks_add_time(uint32_t node, int64_t cpu_ns, int64_t wait_ns);

#endif
