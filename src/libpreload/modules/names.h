/* Names for addresses of code. They are looked up once, and last as long as the process. */
#ifndef TIMEM_LIBPRELOAD_MODULES_NAMES_H
#define TIMEM_LIBPRELOAD_MODULES_NAMES_H

/* Both keep errno and never give NULL. Without a symbol, the name is "FILE+0xOFFSET". */
const char *name_of_function(const void *start);
/* "FUNCTION+0xOFFSET" */
const char *name_of_call(const void *return_address);

#endif
