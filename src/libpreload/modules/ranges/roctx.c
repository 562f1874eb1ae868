/* roctx is a shared library, whose functions are hooked. Each call goes on to it, and to its tools.
 */
#include "config.h"

#include "libpreload/modules/ranges/ranges.h"
#include "libpreload/modules/vendor.h"

#define FAILED (-1)

static const char *name_of(const char *text)
{
	timem_helper_api.found(MODULE_RANGES);
	return text ? text : UNNAMED_RANGE;
}

VENDOR_HOOK(roctxRangePushA, (const char *text), (text), FAILED, ranges_are_wanted(), (void)0,
	    timem_helper_api.push_range(name_of(text), DOMAIN_ROCTX))
VENDOR_HOOK(roctxRangePop, (void), (), FAILED, ranges_are_wanted(),
	    timem_helper_api.pop_range(DOMAIN_ROCTX), (void)0)

HOOK uint64_t roctxRangeStartA(const char *text);
uint64_t roctxRangeStartA(const char *text)
{
	__typeof__(roctxRangeStartA) *real = VENDOR_FUNCTION(roctxRangeStartA);
	uint64_t number = real ? real(text) : 0;

	if (real && ranges_are_wanted())
		timem_helper_api.start_range(name_of(text), range_id(number, true));
	return number;
}

HOOK void roctxRangeStop(uint64_t number);
void roctxRangeStop(uint64_t number)
{
	__typeof__(roctxRangeStop) *real = VENDOR_FUNCTION(roctxRangeStop);

	if (ranges_are_wanted())
		timem_helper_api.end_range(range_id(number, true));
	if (real)
		real(number);
}
