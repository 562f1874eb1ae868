#ifndef TIMEM_CLI_MEASURE_FUNCTION_PATTERNS_H
#define TIMEM_CLI_MEASURE_FUNCTION_PATTERNS_H

#include "cli/option_parser.h"

/* Adds the patterns of --functions to a struct plan. timem-planner reads each of them. */
option_setter option_add_patterns;

#endif
