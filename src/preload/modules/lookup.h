/* Questions for the loader. These functions change errno. */
#ifndef TIMEM_PRELOAD_MPI_LOOKUP_H
#define TIMEM_PRELOAD_MPI_LOOKUP_H

/*
 * What `symbol` would mean to the code at `caller` without this module, even in a library that was
 * opened with RTLD_LOCAL; NULL if nothing. The library that defines it stays loaded for good.
 */
void *lookup_definition(const char *symbol, const void *caller);

/* The soname of the library that holds `address`, or else the name of its file. */
const char *lookup_soname(const void *address);

/* The path by which this module was loaded. */
const char *lookup_own_path(void);

#endif
