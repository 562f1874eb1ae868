/* Asking timem-planner about a file. Nothing here uses malloc. */
#ifndef TIMEM_LIBPRELOAD_MODULES_PLANNER_H
#define TIMEM_LIBPRELOAD_MODULES_PLANNER_H

#include "abi/function_plan.h"

/* A private copy of the plan. NULL if it is empty, or on a failure, which gives a note. */
struct function_plan *planner_ask(enum plan_kind kind, const char *path, const char *name);
void planner_free(struct function_plan *plan);

/* Warns of "FILE: PROBLEM". */
void planner_note(const char *file, const char *problem);

#endif
