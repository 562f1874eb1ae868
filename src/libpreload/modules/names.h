/* Names for addresses of code. They are looked up once, and last as long as the process. */
#ifndef TIMEM_LIBPRELOAD_MODULES_NAMES_H
#define TIMEM_LIBPRELOAD_MODULES_NAMES_H

#include <stdint.h>

/* For the helper's `enter`. Both keep errno. Without a symbol, the name is "FILE+0xOFFSET". */
uint32_t number_of_function(const void *start);
/* "FUNCTION+0xOFFSET"; never NULL. */
const char *name_of_call(const void *return_address);

#endif
