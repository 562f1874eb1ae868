/* Counts the calls of the malloc family, on their way to whichever allocator is next. */
#include "config.h"

#include "libpreload/modules/heap.h"

#include <malloc.h>
#include <stdlib.h>

/* clang-format off */
#define FAMILY(EACH)                                                                           \
	EACH(malloc) EACH(calloc) EACH(realloc) EACH(free) EACH(memalign) EACH(posix_memalign) \
	EACH(aligned_alloc) EACH(valloc) EACH(pvalloc) EACH(malloc_usable_size)
/* clang-format on */

static struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DECLARE(function) __typeof__(function) *function;
	FAMILY(DECLARE)
} next;

static _Atomic enum {
	UNKNOWN,        /* `next` is not filled in */
	BY_USABLE_SIZE, /* the allocator knows its blocks' sizes */
	BY_TABLE,       /* it has no malloc_usable_size, and another's would misread its blocks */
	BY_SANITIZER,   /* heap_sanitizer.c counts, and these hooks do not */
} counting;

static PER_THREAD volatile bool looking_up;
/* An allocator may build one function on another, and the call still counts once. */
static PER_THREAD volatile bool in_allocator;

/* For what dlsym allocates while it looks for the allocator. Never reused, and so zeroed. */
static _Alignas(max_align_t) char early[2048];
static _Atomic size_t early_used;

static void *allocate_early(size_t size)
{
	size_t room = (MIN(size, sizeof(early)) | (_Alignof(max_align_t) - 1)) + 1;
	size_t at = atomic_fetch_add(&early_used, room);

	return at + room <= sizeof(early) ? early + at : NULL;
}

static bool is_early(const void *block)
{
	return (uintptr_t)block - (uintptr_t)early < sizeof(early);
}

static bool in_same_object(const void *function, const void *other)
{
	return object_at(function) == object_at(other);
}

/* Racing threads write the same values. None waits for another, which a fork could hang. */
__attribute__((noinline)) static bool look_up(void)
{
	int saved_errno = errno;

	if (looking_up)
		return false;
	looking_up = true;
#define LOOK_UP(function) next.function = dlsym(RTLD_NEXT, #function);
	FAMILY(LOOK_UP)
	if (heap_is_sanitized())
		counting = BY_SANITIZER;
	else if (in_same_object(next.malloc_usable_size, next.malloc) &&
		 in_same_object(next.malloc_usable_size, next.free))
		counting = BY_USABLE_SIZE;
	else
		counting = BY_TABLE;
	looking_up = false;
	errno = saved_errno;
	return true;
}

/* False only inside the allocations that dlsym makes for look_up. */
static inline bool knows_next(void)
{
	return counting != UNKNOWN || look_up();
}

/* Left to the first malloc, dlsym might clear an error that dlerror is about to return. */
__attribute__((constructor)) static void look_up_early(void)
{
	knows_next();
}

/* If this is false, the hook ends in a tail call, and so leaves no frame on the stack. */
static inline bool begin_call(void)
{
	if (counting == BY_SANITIZER || in_allocator || !heap_is_wanted())
		return false;
	in_allocator = true;
	return true;
}

static void count_block(void *block, size_t size, size_t held)
{
	static _Atomic bool seen;

	if (counting == BY_TABLE) {
		heap_add_block(HEAP_HOST, block, size, size);
		return;
	}
	if (!atomic_load_explicit(&seen, memory_order_relaxed)) {
		timem_helper_api.found(MODULE_HEAP);
		seen = true;
	}
	timem_helper_api.allocated(HEAP_HOST, size, held);
}

/* `source` is the function that gave the block. jemalloc, for one, leaves pvalloc to libc. */
static void *end_call(void *block, size_t size, const void *source)
{
	if (block) {
		bool knows_size =
			counting == BY_USABLE_SIZE &&
			(source == (void *)next.malloc || source == (void *)next.calloc ||
			 source == (void *)next.realloc || in_same_object(source, next.malloc));
		count_block(block, size, knows_size ? next.malloc_usable_size(block) : 0);
	}
	in_allocator = false;
	return block;
}

static size_t remove_block(void *block)
{
	if (!block)
		return 0;
	return counting == BY_USABLE_SIZE ? next.malloc_usable_size(block)
					  : heap_remove_block(HEAP_HOST, block);
}

#define ALLOCATE(function, size, ...)                                             \
	(begin_call() ? end_call(next.function(__VA_ARGS__), size, next.function) \
		      : next.function(__VA_ARGS__))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

HOOK void *malloc(size_t size)
{
	return knows_next() ? ALLOCATE(malloc, size, size) : allocate_early(size);
}

HOOK void *calloc(size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total))
		total = SIZE_MAX;
	return knows_next() ? ALLOCATE(calloc, total, count, size) : allocate_early(total);
}

HOOK void *memalign(size_t alignment, size_t size)
{
	return knows_next() ? ALLOCATE(memalign, size, alignment, size) : NULL;
}

HOOK void *aligned_alloc(size_t alignment, size_t size)
{
	return knows_next() ? ALLOCATE(aligned_alloc, size, alignment, size) : NULL;
}

HOOK void *valloc(size_t size)
{
	return knows_next() ? ALLOCATE(valloc, size, size) : NULL;
}

HOOK void *pvalloc(size_t size)
{
	return knows_next() ? ALLOCATE(pvalloc, size, size) : NULL;
}

HOOK int posix_memalign(void **block, size_t alignment, size_t size)
{
	if (!knows_next())
		return ENOMEM;
	if (!begin_call())
		return next.posix_memalign(block, alignment, size);
	int error = next.posix_memalign(block, alignment, size);
	end_call(error == 0 ? *block : NULL, size, next.posix_memalign);
	return error;
}

static void *move_early(const char *old, size_t size)
{
	void *block = malloc(size);

	if (block && old)
		memmove(block, old, MIN(size, (size_t)(early + sizeof(early) - old)));
	return block;
}

HOOK void *realloc(void *old, size_t size)
{
	if (!knows_next() || is_early(old))
		return !old || is_early(old) ? move_early(old, size) : NULL;
	if (!begin_call())
		return next.realloc(old, size);

	size_t held = remove_block(old);
	void *block = next.realloc(old, size);
	if (block || size == 0)
		timem_helper_api.freed(HEAP_HOST, held);
	else if (counting == BY_TABLE)
		heap_restore_block(HEAP_HOST, old, held);
	return end_call(block, size, next.realloc);
}

HOOK void free(void *block)
{
	if (is_early(block) || !knows_next())
		return;
	if (!block || !begin_call()) {
		next.free(block);
		return;
	}
	timem_helper_api.freed(HEAP_HOST, remove_block(block));
	next.free(block);
	in_allocator = false;
}

/*
 * The rest go through the program's realloc and free, as libc's do. Those are the hooks above,
 * unless the executable has an allocator of its own; volatile keeps them from being inlined.
 */
static void *(*const volatile program_realloc)(void *, size_t) = realloc;
static void (*const volatile program_free)(void *) = free;

/* Older versions of glibc do not declare them. */
/* NOLINTBEGIN(readability-redundant-declaration) */
void *reallocarray(void *old, size_t count, size_t size);
void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);
/* NOLINTEND(readability-redundant-declaration) */

HOOK void *reallocarray(void *old, size_t count, size_t size)
{
	__typeof__(reallocarray) *checked = heap_is_sanitized() ? NEXT(reallocarray) : NULL;

	if (checked)
		return checked(old, count, size);
	if (size != 0 && count > SIZE_MAX / size) {
		errno = ENOMEM;
		return NULL;
	}
	return program_realloc(old, count * size);
}

HOOK void free_sized(void *block, size_t size)
{
	(void)size;
	program_free(block);
}

HOOK void free_aligned_sized(void *block, size_t alignment, size_t size)
{
	(void)alignment;
	(void)size;
	program_free(block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
