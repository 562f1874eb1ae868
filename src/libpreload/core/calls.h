/* The fast path, for regions that are calls of functions. module.h describes these. */
#ifndef TIMEM_LIBPRELOAD_CORE_CALLS_H
#define TIMEM_LIBPRELOAD_CORE_CALLS_H

#include "base/util.h"

void calls_enter(uint32_t number);
void calls_leave(uint32_t number);
void calls_enter_at(uint32_t number, uintptr_t slot, bool is_tail_call);
void calls_leave_at(uintptr_t slot);
void calls_leave_below(uintptr_t stack);
void calls_count(uint32_t number);
void calls_run_unseen(void (*work)(void *context), void *context);

#endif
