/* Taking functions from a library that came by dlopen. */
#ifndef TIMEM_PROGRAMS_PROBE_LIBRARY_H
#define TIMEM_PROGRAMS_PROBE_LIBRARY_H

#include "base/error.h"

struct library_symbol {
	const char *name;
	void *pointer; /* the address of a pointer to a function, which starts as NULL */
	bool required;
};

/* Where several rows name one pointer, the first that the library has wins. */
int library_bind(void *library, const struct library_symbol *symbols, size_t count,
		 struct error *err);

#endif
