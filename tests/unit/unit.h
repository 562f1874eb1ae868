/* What every unit test includes. The variable FIXTURES names tests/fixtures. */
#ifndef TIMEM_TESTS_UNIT_H
#define TIMEM_TESTS_UNIT_H

#include "base/file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_close(value, expected, tolerance) \
	assert_close_at(value, expected, tolerance, __FILE__, __LINE__)

static inline void assert_close_at(double value, double expected, double tolerance,
				   const char *file, int line)
{
	if (!(value >= expected - tolerance && value <= expected + tolerance))
		fail_msg("%s:%d: %.17g is not %.17g", file, line, value, expected);
}

/* The contents of a fixture, to be freed with buf_free. */
static inline struct buf fixture(const char *name)
{
	struct buf text = { 0 };

	assert_int_equal(file_read(&text, "%s/%s", getenv("FIXTURES"), name), 0);
	return text;
}

/* The next of a seeded series, for property tests. */
static inline uint32_t seeded_random(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(*seed >> 33);
}

#endif
