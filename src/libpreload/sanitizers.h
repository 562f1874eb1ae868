/*
 * A sanitizer intercepts the helper's calls of libc, but sees nothing else that the helper does.
 * ThreadSanitizer misses the atomics that order those calls, and would report races.
 * MemorySanitizer misses the helper's stores, and would end the program for using uninitialized
 * memory. Neither checks anything between sanitizers_disable and sanitizers_enable.
 */
#ifndef TIMEM_LIBPRELOAD_SANITIZERS_H
#define TIMEM_LIBPRELOAD_SANITIZERS_H

/* In spite of their names, they cover writes too. */
__attribute__((weak)) void AnnotateIgnoreReadsBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreReadsEnd(const char *file, int line);

__attribute__((weak)) void __msan_scoped_disable_interceptor_checks(void);
__attribute__((weak)) void __msan_scoped_enable_interceptor_checks(void);

static inline void sanitizers_disable(void)
{
	if (AnnotateIgnoreReadsBegin)
		AnnotateIgnoreReadsBegin("", 0);
	if (__msan_scoped_disable_interceptor_checks)
		__msan_scoped_disable_interceptor_checks();
}

static inline void sanitizers_enable(void)
{
	if (__msan_scoped_enable_interceptor_checks)
		__msan_scoped_enable_interceptor_checks();
	if (AnnotateIgnoreReadsEnd)
		AnnotateIgnoreReadsEnd("", 0);
}

#endif
