/*
 * A sanitizer sees our calls of libc, but nothing else that we do. ThreadSanitizer misses the
 * atomics that order them, and would report races; MemorySanitizer misses our stores, and would end
 * the program for the use of uninitialized memory. Neither checks anything between these two.
 */
#ifndef TIMEM_LIBPRELOAD_SANITIZERS_H
#define TIMEM_LIBPRELOAD_SANITIZERS_H

/* In spite of their names, they cover writes too. */
__attribute__((weak)) void AnnotateIgnoreReadsBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreReadsEnd(const char *file, int line);

__attribute__((weak)) void __msan_scoped_disable_interceptor_checks(void);
__attribute__((weak)) void __msan_scoped_enable_interceptor_checks(void);

static inline void sanitizers_look_away(void)
{
	if (AnnotateIgnoreReadsBegin)
		AnnotateIgnoreReadsBegin("", 0);
	if (__msan_scoped_disable_interceptor_checks)
		__msan_scoped_disable_interceptor_checks();
}

static inline void sanitizers_look_again(void)
{
	if (__msan_scoped_enable_interceptor_checks)
		__msan_scoped_enable_interceptor_checks();
	if (AnnotateIgnoreReadsEnd)
		AnnotateIgnoreReadsEnd("", 0);
}

#endif
