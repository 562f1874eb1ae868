/*
 * PAPI's postfix formulas, such as "N0|N1|2|*|+|". Each token ends in a bar, and is N and the index
 * of a term, a number, # for the CPU's frequency, or one of + - * /.
 */
#ifndef TIMEM_SOURCES_COUNTERS_FORMULA_H
#define TIMEM_SOURCES_COUNTERS_FORMULA_H

#include "base/util.h"

bool formula_is_valid(const char *formula, size_t term_count);

/*
 * Never negative, though a difference of estimates can be. Unmeasured if the formula is not valid,
 * divides by zero, or needs `hertz` and that is 0.
 */
double formula_value(const char *formula, const double *terms, size_t term_count, uint64_t hertz);

#endif
