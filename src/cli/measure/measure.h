/* The steps of timem, which timem-mpi shares. */
#ifndef TIMEM_CLI_MEASURE_MEASURE_H
#define TIMEM_CLI_MEASURE_MEASURE_H

#include "cli/measure/repeat.h"

/*
 * Starts the program, reads its flags and variables, and makes the plans. Returns -1 if there is a
 * job to do; else the status to exit with, having printed the help or an error.
 */
int measure_prepare(struct options *options, char **argv, bool for_mpi);

/*
 * Opens the outputs, runs the command, checks the budgets and reports. Returns the status to exit
 * with. Sets `fatal_signal` if timem is to die of one instead.
 */
int measure_and_report(const struct options *options, struct run_editor editor, int *fatal_signal);

#endif
