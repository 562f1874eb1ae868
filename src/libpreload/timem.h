/*
 * timem.h: marks regions of a C or C++ program, for `timem --preload ./program`.
 *
 *     timem_push_region("solve");
 *     ...
 *     timem_pop_region("solve");
 *
 * There is nothing to link. Without timem each call costs one branch, and with TIMEM_DISABLE
 * defined it costs nothing. Regions nest, and belong to the thread that pushed them. Names are
 * copied. The calls keep errno.
 */
#ifndef TIMEM_H
#define TIMEM_H

#include <errno.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A measurement of your own: a shared library that defines `timem_component`, given as in
 * `timem --preload=./mine.so`. Both functions are called by the thread that is in the region.
 */
#define TIMEM_COMPONENT_VERSION 1

struct timem_component {
	int version;
	const char *name;
	const char *unit; /* may be empty; "s" and "bytes" are scaled in the text report */
	/* Called when a region is entered or resumed. What it returns is kept for `stop`. */
	double (*start)(void);
	/* Called when it is left or paused. What it returns is added to the region's value. */
	double (*stop)(double started);
};

extern __attribute__((visibility("default"))) const struct timem_component timem_component;

/* Names that end in an underscore are not for use by programs. */

struct timem_hooks_ {
	void (*push)(const char *name);
	void (*pop)(const char *name);
	void (*pause)(void);
	void (*resume)(void);
	/* For the scope guard, whose name may be gone by its end. */
	unsigned (*enter)(const char *name);
	void (*leave)(unsigned entered);
};

/*
 * The helper answers this name of confstr's with its hooks; libc alone refuses it. Weak symbols
 * would stay null in a program that is not position-independent, and dlsym needs -ldl before
 * glibc 2.34.
 */
#define TIMEM_HANDSHAKE_ 0x74696d31

#ifndef TIMEM_HELPER_ITSELF_

#define TIMEM_FUNCTION_ static __inline__ __attribute__((unused, no_instrument_function))

#if defined(TIMEM_DISABLE) || !defined(__linux__)

TIMEM_FUNCTION_ const struct timem_hooks_ *timem_find_hooks_(void)
{
	return NULL;
}

#else

/* Under a name of its own, since <unistd.h> hides confstr from strict C. */
extern size_t timem_confstr_(int name, char *answer, size_t size) __asm__("confstr");

/* Returns null if there is no helper. Each source file asks once. */
TIMEM_FUNCTION_ const struct timem_hooks_ *timem_find_hooks_(void)
{
	static const struct timem_hooks_ unasked = { NULL, NULL, NULL, NULL, NULL, NULL };
	static const struct timem_hooks_ *known = &unasked;
	const struct timem_hooks_ *hooks = __atomic_load_n(&known, __ATOMIC_RELAXED);

	if (__builtin_expect(hooks == NULL, 1))
		return NULL;
	if (hooks == &unasked) {
		int saved_errno = errno;
		const void *answer = NULL;
		timem_confstr_(TIMEM_HANDSHAKE_, (char *)&answer, sizeof(answer));
		errno = saved_errno;
		hooks = (const struct timem_hooks_ *)answer;
		__atomic_store_n(&known, hooks, __ATOMIC_RELAXED);
	}
	return hooks;
}

#endif

TIMEM_FUNCTION_ void timem_push_region(const char *name)
{
	const struct timem_hooks_ *hooks = timem_find_hooks_();
	if (hooks)
		hooks->push(name);
}

/* Ends the innermost region of this name, and any still open inside it. Null ends the innermost. */
TIMEM_FUNCTION_ void timem_pop_region(const char *name)
{
	const struct timem_hooks_ *hooks = timem_find_hooks_();
	if (hooks)
		hooks->pop(name);
}

/* Until the matching timem_resume, nothing that this thread does counts for any region. */
TIMEM_FUNCTION_ void timem_pause(void)
{
	const struct timem_hooks_ *hooks = timem_find_hooks_();
	if (hooks)
		hooks->pause();
}

TIMEM_FUNCTION_ void timem_resume(void)
{
	const struct timem_hooks_ *hooks = timem_find_hooks_();
	if (hooks)
		hooks->resume();
}

#endif

#ifdef __cplusplus
}

namespace timem
{

/*
 * A region that ends with its scope, even by an exception, as do any still open inside it:
 * timem::region guard("solve");
 */
class region
{
      public:
	__attribute__((no_instrument_function)) explicit region(const char *name)
	{
		const timem_hooks_ *hooks = timem_find_hooks_();
		entered_ = hooks ? hooks->enter(name) : 0;
	}

	__attribute__((no_instrument_function)) ~region()
	{
		const timem_hooks_ *hooks = timem_find_hooks_();
		if (hooks)
			hooks->leave(entered_);
	}

      private:
	region(const region &);
	region &operator=(const region &);

	unsigned entered_;
};

} /* namespace timem */

#define TIMEM_JOIN_(a, b) a##b
#define TIMEM_GUARD_(line) TIMEM_JOIN_(timem_region_at_, line)
/* The same, without a name for the guard. */
#define TIMEM_REGION(name) const timem::region TIMEM_GUARD_(__LINE__)(name)

#endif

#endif
