/* The texts of --help and --version. */
#ifndef TIMEM_CLI_MEASURE_HELP_H
#define TIMEM_CLI_MEASURE_HELP_H

#include "base/buf.h"

void help_usage(struct buf *out, const char *program, bool for_mpi);
void help_version(struct buf *out);

#endif
