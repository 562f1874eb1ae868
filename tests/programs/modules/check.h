/* For the programs that test the modules. */
#ifndef TIMEM_TESTS_MODULES_CHECK_H
#define TIMEM_TESTS_MODULES_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, #condition)

__attribute__((no_instrument_function)) static inline void check(int holds, const char *text)
{
	if (!holds) {
		fprintf(stderr, "not so: %s\n", text);
		exit(1);
	}
}

#endif
