/*
 * ThreadSanitizer sees our calls of libc, but not the atomics that order them, and would report
 * races in memory that our threads share. It records nothing between these two.
 */
#ifndef TIMEM_PRELOAD_TSAN_H
#define TIMEM_PRELOAD_TSAN_H

/* In spite of their names, they cover writes too. */
__attribute__((weak)) void AnnotateIgnoreReadsBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreReadsEnd(const char *file, int line);

static inline void tsan_look_away(void)
{
	if (AnnotateIgnoreReadsBegin)
		AnnotateIgnoreReadsBegin("", 0);
}

static inline void tsan_look_again(void)
{
	if (AnnotateIgnoreReadsEnd)
		AnnotateIgnoreReadsEnd("", 0);
}

#endif
