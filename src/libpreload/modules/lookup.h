/* Finding the function that a hook hides, where RTLD_NEXT is not enough. This changes errno. */
#ifndef TIMEM_LIBPRELOAD_MODULES_LOOKUP_H
#define TIMEM_LIBPRELOAD_MODULES_LOOKUP_H

/*
 * What `symbol` would mean to the code at `caller` without this module, even in a library that was
 * opened with RTLD_LOCAL; NULL if nothing. The library that defines it stays loaded for good.
 */
void *lookup_definition(const char *symbol, const void *caller);

/* The path by which this module was loaded. */
const char *lookup_own_path(void);

#endif
