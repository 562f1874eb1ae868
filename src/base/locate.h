/* Finding timem's other files from the running program, so that an installed tree can be moved. */
#ifndef TIMEM_BASE_LOCATE_H
#define TIMEM_BASE_LOCATE_H

#include <stddef.h>

/* Looks in the build tree, then under the program's own prefix; else gives the configured path. */
void locate_libexec(const char *name, char *path, size_t size);

#endif
