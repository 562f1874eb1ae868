/* A function's name as its programmer wrote it, for C++, Rust and the modules of Fortran. */
#ifndef TIMEM_SYMBOLS_DEMANGLE_H
#define TIMEM_SYMBOLS_DEMANGLE_H

#include <stdbool.h>

/*
 * Leaves out a symbol's version, and what the compiler adds to a copy or a part of a function, such
 * as ".isra.0" or ".cold". The result is to be freed; NULL if memory runs out.
 */
char *demangle(const char *symbol, bool with_parameters);

#endif
