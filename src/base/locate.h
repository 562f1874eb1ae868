/* Finding programs, and timem's own files even in a tree that has been moved. */
#ifndef TIMEM_BASE_LOCATE_H
#define TIMEM_BASE_LOCATE_H

#include "base/util.h"

#include <limits.h>

/*
 * Each looks in the build tree, then where the installed layout has the file, as seen from the
 * program; else it gives the configured path.
 */
void locate_libexec(const char *name, char *path, size_t size);
void locate_library(const char *name, char *path, size_t size);

/* The file that execvp would run. */
bool locate_program(const char *command, char path[PATH_MAX]);

#endif
