/*
 * The original timem ends its options with "--", so they can take words at will: `-F 2 15`,
 * `-e PAPI_A PAPI_B`, `-s bash`. Here the first free word starts the command, and such a word is
 * taken only when it cannot be the command's.
 */
#ifndef TIMEM_CLI_MEASURE_LEGACY_ARGS_H
#define TIMEM_CLI_MEASURE_LEGACY_ARGS_H

#include "cli/measure/option_table.h"

/* True if words[0] belongs to the option before it. */
bool is_legacy_arg(enum option_id id, char *const *words);

#endif
