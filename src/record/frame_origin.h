/* Whose code a frame of a profile is, going by the name of its library. */
#ifndef TIMEM_RECORD_FRAME_ORIGIN_H
#define TIMEM_RECORD_FRAME_ORIGIN_H

#include "record/call_tree.h"

/* The C library, the loader, or the runtime of C++, Fortran or OpenMP. */
bool frame_is_of_runtime(const struct frame *frame);
bool frame_is_of_mpi(const struct frame *frame);
/* MPI, or a library that it uses for its transport or to talk to its launcher. */
bool frame_serves_mpi(const struct frame *frame);

#endif
