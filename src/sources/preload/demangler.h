/* Readable names for C++ symbols, from timem-probe. It is started for the first such symbol. */
#ifndef TIMEM_SOURCES_PRELOAD_DEMANGLER_H
#define TIMEM_SOURCES_PRELOAD_DEMANGLER_H

#include "job/side_process.h"

/* Starts zeroed, but for `excluded`. */
struct demangler {
	struct excluded_pids *excluded;
	struct side_process probe;
	bool is_running, has_failed;
};

/* Takes a string from malloc, and returns it or, having freed it, a more readable one. */
char *demangler_take(struct demangler *demangler, char *symbol);

/* False if some symbols were left as they were because the probe failed. */
bool demangler_close(struct demangler *demangler);

#endif
