/*
 * The original timem ends its options with "--", so they can take words at will: `-F 2 15`,
 * `-e PAPI_A PAPI_B`, `-s bash`. Here the first free word starts the command, and such a word is
 * taken only when it cannot be the command's.
 */
#ifndef TIMEM_CLI_FURTHER_WORDS_H
#define TIMEM_CLI_FURTHER_WORDS_H

#include "cli/option_table.h"

/* True if words[0] belongs to the option before it. */
bool is_further_word(enum option_id id, char *const *words);

#endif
