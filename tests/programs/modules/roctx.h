/* The signatures of roctx, and of CUDA's calls to a profiler. roctx.c stands in for the libraries.
 */
#ifndef TIMEM_TESTS_MODULES_ROCTX_H
#define TIMEM_TESTS_MODULES_ROCTX_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

int roctxRangePushA(const char *text);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char *text);
void roctxRangeStop(uint64_t id);
int roctxProfilerPause(uint64_t tid);
int roctxProfilerResume(uint64_t tid);
int cudaProfilerStart(void);
int cudaProfilerStop(void);

#ifdef __cplusplus
}
#endif

#endif
