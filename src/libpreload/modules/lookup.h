/* Finding the function that a hook hides, where RTLD_NEXT is not enough. This changes errno. */
#ifndef TIMEM_LIBPRELOAD_MODULES_LOOKUP_H
#define TIMEM_LIBPRELOAD_MODULES_LOOKUP_H

/*
 * The definition of `symbol` that the code at `caller` would get without this module, even in a
 * library opened with RTLD_LOCAL; or NULL. The library that defines it is never unloaded.
 */
void *lookup_definition(const char *symbol, const void *caller);

/* The path by which this module was loaded. */
const char *lookup_own_path(void);

#endif
