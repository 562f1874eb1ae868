/* Built with KEEP_VECTORS. */
#include "config.h"

#include "libpreload/core/slow_path.h"

#include "libpreload/sanitizers.h"

PER_THREAD bool in_fast_path;

static void run(void (*work)(void *context), void *context)
{
	bool was_in_fast_path = in_fast_path;

	in_fast_path = false;
	atomic_signal_fence(memory_order_seq_cst);
	int saved_errno = errno;
	sanitizers_disable();
	work(context);
	sanitizers_enable();
	errno = saved_errno;
	atomic_signal_fence(memory_order_seq_cst);
	in_fast_path = was_in_fast_path;
}

#ifdef __x86_64__

#include <cpuid.h>

/* x87, SSE, AVX, the three parts of AVX-512, and APX. AMX would take 8 KiB, and libc has no use for
 * it. */
#define SAVED_STATE 0x800e7
#define AREA_SIZE 2688
#define HEADER_OFFSET 512
#define HEADER_SIZE 64
/* All floating-point exceptions are masked. */
#define DEFAULT_MXCSR 0x1f80

static bool has_xsave(void)
{
	/* In a virtual machine, cpuid takes many microseconds. */
	static _Atomic unsigned features;
	unsigned eax, ebx, ecx, edx;

	if (features == 0) {
		__cpuid(1, eax, ebx, ecx, edx);
		features = ecx | 1;
	}
	return features & bit_OSXSAVE;
}

/* The program may trap even an inexact result. Its own setting comes back with the registers. */
static void run_without_traps(void (*work)(void *context), void *context)
{
	static const uint32_t mxcsr = DEFAULT_MXCSR;

	__asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
	run(work, context);
}

void slow_path_run(void (*work)(void *context), void *context)
{
	_Alignas(64) volatile uint64_t area[AREA_SIZE / 8];

	if (!has_xsave()) {
		__asm__ volatile("fxsave64 %0" : "=m"(area) : : "memory");
		run_without_traps(work, context);
		__asm__ volatile("fxrstor64 %0" : : "m"(area) : "memory");
		return;
	}
	for (int i = 0; i < HEADER_SIZE / 8; i++)
		area[HEADER_OFFSET / 8 + i] = 0;
	__asm__ volatile("xsave64 %0" : "+m"(area) : "a"(SAVED_STATE), "d"(0) : "memory");
	run_without_traps(work, context);
	__asm__ volatile("xrstor64 %0" : : "m"(area), "a"(SAVED_STATE), "d"(0) : "memory");
}

#else

void slow_path_run(void (*work)(void *context), void *context)
{
	run(work, context);
}

#endif
