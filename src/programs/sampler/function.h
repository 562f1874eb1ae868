/*
 * The names and source lines of native functions. The DWARF of a debug package costs more than a
 * second of samples, so it is read only for a library that has used as much time itself.
 */
#ifndef TIMEM_SAMPLER_FUNCTION_H
#define TIMEM_SAMPLER_FUNCTION_H

#include "programs/sampler/binary.h"

/* NULL if memory runs out. */
const struct function *function_at(struct binary *binary, const struct site *site);
void functions_free(struct binary *binary);

/* For the innermost frame of each sample. */
void functions_add_time(struct binary *binary, const struct site *site, int64_t cpu_ns);
/* A frame of the tree as it is to be saved, with any source line that was put off. */
struct frame function_final_frame(const struct frame *frame);

#endif
