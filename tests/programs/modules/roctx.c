/* As libroctx64 does, a push gives the depth from 0, a surplus pop gives -1, and ids count up. */
#include "roctx.h"

static _Thread_local int depth;

int roctxRangePushA(const char *text)
{
	(void)text;
	return depth++;
}

int roctxRangePop(void)
{
	return depth > 0 ? --depth : -1;
}

uint64_t roctxRangeStartA(const char *text)
{
	static _Atomic uint64_t count;

	(void)text;
	return ++count;
}

void roctxRangeStop(uint64_t id)
{
	(void)id;
}

int roctxProfilerPause(uint64_t tid)
{
	(void)tid;
	return 0;
}

int roctxProfilerResume(uint64_t tid)
{
	(void)tid;
	return 0;
}

int cudaProfilerStart(void)
{
	return 0;
}

int cudaProfilerStop(void)
{
	return 0;
}
