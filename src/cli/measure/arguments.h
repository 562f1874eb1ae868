/* Splitting the command line into options and the command. */
#ifndef TIMEM_CLI_MEASURE_ARGUMENTS_H
#define TIMEM_CLI_MEASURE_ARGUMENTS_H

#include "cli/measure/options.h"

/* `words` follow argv[0]. Options end at "--" or at the first word that is not one. */
int arguments_parse(struct options *options, char **words, struct error *err);

#endif
