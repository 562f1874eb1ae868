/* What the mains of timem and timem-mpi have in common. */
#ifndef TIMEM_CLI_MEASURE_PROGRAM_H
#define TIMEM_CLI_MEASURE_PROGRAM_H

#include "cli/measure/options.h"

/* Prints the error, and returns the status to exit with. */
int program_refuse(const struct options *options, const struct error *err, bool with_hint);

/*
 * Reads the flags and the variables. Returns -1 if there is a job to do, and otherwise the status
 * to exit with, having printed the help or an error.
 */
int program_read_options(struct options *options, char **words);

/* Gives a reason to every figure that is unmeasured because nobody asked for it. */
void program_explain_unasked(struct record *record, const struct options *options);

#endif
