/* The calls with which a program tells a profiler what to count, where they are in a shared
 * library. */
#include "config.h"

#include "libpreload/modules/ranges/ranges.h"
#include "libpreload/modules/vendor.h"

#define ROCTX_FAILED (-1)
/* The same number in CUDA's two interfaces and in HIP. */
#define NO_DEVICE 100

/* The switch does not depend on the library, which may lack the call, or refuse it without a tool.
 */
#define SWITCH(function, parameters, arguments, if_missing, paused, tid)   \
	HOOK int function parameters;                                      \
	int function parameters                                            \
	{                                                                  \
		if (ranges_are_wanted())                                   \
			timem_helper_api.set_paused(paused, (pid_t)(tid)); \
		__typeof__(function) *real = VENDOR_FUNCTION(function);    \
		return real ? real arguments : (if_missing);               \
	}

SWITCH(roctxProfilerPause, (uint64_t tid), (tid), ROCTX_FAILED, true, tid)
SWITCH(roctxProfilerResume, (uint64_t tid), (tid), ROCTX_FAILED, false, tid)
SWITCH(cudaProfilerStop, (void), (), NO_DEVICE, true, 0)
SWITCH(cudaProfilerStart, (void), (), NO_DEVICE, false, 0)
SWITCH(cuProfilerStop, (void), (), NO_DEVICE, true, 0)
SWITCH(cuProfilerStart, (void), (), NO_DEVICE, false, 0)
SWITCH(hipProfilerStop, (void), (), NO_DEVICE, true, 0)
SWITCH(hipProfilerStart, (void), (), NO_DEVICE, false, 0)
