/*
 * The probe's task "demangle". Each message is a C++ symbol, without a NUL. The answer is its
 * readable name, cut to DEMANGLED_MOST bytes, or else the symbol again.
 */
#ifndef TIMEM_ABI_DEMANGLE_H
#define TIMEM_ABI_DEMANGLE_H

#define DEMANGLED_MOST 16383

#endif
