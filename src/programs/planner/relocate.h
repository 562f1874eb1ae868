/* Moving the first instructions of a function, to make room for a jump. */
#ifndef TIMEM_PROGRAMS_PLANNER_RELOCATE_H
#define TIMEM_PROGRAMS_PLANNER_RELOCATE_H

#include "abi/function_plan.h"
#include "programs/planner/code.h"

/* Fills in a patch whose address is set. Returns NULL, or why that cannot be done safely. */
const char *relocate(const struct code *code, struct plan_patch *patch);

#endif
