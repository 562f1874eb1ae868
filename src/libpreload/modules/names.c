#include "config.h"

#include "libpreload/modules/names.h"

#include "libpreload/module.h"
#include "libpreload/modules/address_map.h"
#include "libpreload/modules/image.h"
#include "libpreload/modules/pages.h"
#include "libpreload/sanitizers.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#define BLOCK_SIZE (64 << 10)
#define MOST_BLOCKS (2 * SHM_NAME_BYTES / BLOCK_SIZE)
#define OFFSET_SIZE sizeof("+0x0123456789abcdef")
#define UNKNOWN "(unknown)"
/* libstdc++'s demangler keeps about 100 bytes on the stack for each character, and recurses. */
#define DEMANGLER_STACK (256 << 10)

struct cached_name {
	const struct image *image;
	char text[];
};

static struct address_map names;

static void *reserve(size_t size)
{
	static _Atomic(void *) blocks[MOST_BLOCKS];
	static _Atomic size_t used;
	size_t at;

	do
		at = atomic_fetch_add(&used, size);
	while (at % BLOCK_SIZE + size > BLOCK_SIZE);
	char *block = at / BLOCK_SIZE < MOST_BLOCKS
			      ? pages_once(&blocks[at / BLOCK_SIZE], BLOCK_SIZE)
			      : NULL;
	return block ? block + at % BLOCK_SIZE : NULL;
}

/* Stores "TEXT+0xOFFSET", or for an offset of 0 just the text. NULL if there is no room. */
static const struct cached_name *store(const struct image *image, const char *text, uint64_t offset)
{
	size_t len = strnlen(text, SHM_NAME_SIZE - OFFSET_SIZE);
	size_t size = ((sizeof(struct cached_name) + len + OFFSET_SIZE) |
		       (_Alignof(struct cached_name) - 1)) +
		      1;
	struct cached_name *name = reserve(size);

	if (!name)
		return NULL;
	char *end = mempcpy(name->text, text, len);
	name->image = image;
	if (offset == 0)
		return name;
	end = stpcpy(end, "+0x");
	for (int shift = 60; shift >= 0; shift -= 4)
		if (offset >> shift)
			*end++ = "0123456789abcdef"[offset >> shift & 15];
	return name;
}

/* While a handler runs, its signal is blocked. */
static bool may_be_in_handler(void)
{
	struct sigaction action;
	sigset_t blocked;

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&blocked, number) == 1 && sigaction(number, NULL, &action) == 0 &&
		    action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
			return true;
	return false;
}

/* The demangler calls malloc, which must not be entered twice. */
static bool may_allocate(const char *symbol)
{
	static const char *const allocator[] = { "malloc", "calloc", "realloc", "free" };
	static _Atomic bool allocator_is_instrumented;

	for (size_t i = 0; i < COUNT_OF(allocator); i++)
		if (same(symbol, allocator[i]))
			allocator_is_instrumented = true;
	return !allocator_is_instrumented && after_prefix(symbol, "_Z") && !may_be_in_handler();
}

/* False on a coroutine's stack too, whose size is unknown. May allocate. */
static bool has_stack_to_spare(void)
{
	static PER_THREAD void *bottom;
	static PER_THREAD size_t size;
	pthread_attr_t attributes;

	if (size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
		pthread_attr_getstack(&attributes, &bottom, &size);
		pthread_attr_destroy(&attributes);
	}
	size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
	return left >= DEMANGLER_STACK && left < size;
}

__attribute__((weak)) char *__cxa_demangle(const char *symbol, char *buffer, size_t *size,
					   int *status);

/* A C program starts without a demangler, but may have loaded one since. */
static __typeof__(__cxa_demangle) *find_demangler(void)
{
	static const char *const libraries[] = { "libstdc++.so.6", "libc++abi.so.1" };
	static _Atomic(void *) loaded;

	if (__cxa_demangle)
		return __cxa_demangle;
	for (size_t i = 0; !loaded && i < COUNT_OF(libraries); i++) {
		void *handle = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
		if (handle)
			loaded = dlsym(handle, "__cxa_demangle");
		dlerror();
	}
	return (__typeof__(__cxa_demangle) *)loaded;
}

/* The caller frees the result. NULL if the symbol is to stay mangled. */
static char *demangle(const char *symbol)
{
	__typeof__(__cxa_demangle) *demangler = may_allocate(symbol) ? find_demangler() : NULL;
	int status;

	return demangler && has_stack_to_spare() ? demangler(symbol, NULL, NULL, &status) : NULL;
}

/* `inside` is an address that is sure to be in the same function. */
static const struct cached_name *look_up(const char *address, const char *inside)
{
	const struct image *image = image_at(inside);

	if (!image)
		return NULL;
	uintptr_t file_address = (uintptr_t)address - image->bias;
	const struct elf_symbol *symbol =
		symbols_find(&image->symbols, file_address - (address - inside));
	if (!symbol)
		return store(image, base_name(image->path), file_address);
	char *readable = demangle(symbol->name);
	const struct cached_name *name =
		store(image, readable ? readable : symbol->name, file_address - symbol->start);
	if (readable)
		free(readable);
	return name;
}

static const char *name_of(const char *address, const char *inside)
{
	const struct cached_name *name = address_map_pointer(&names, inside);

	if (name && !name->image->unloaded)
		return name->text;
	if (timem_helper_api.refuses())
		return UNKNOWN;
	int saved_errno = errno;
	address_map_take(&names, inside);
	sanitizers_disable();
	name = look_up(address, inside);
	sanitizers_enable();
	if (name)
		address_map_put(&names, inside, (uintptr_t)name);
	errno = saved_errno;
	return name ? name->text : UNKNOWN;
}

const char *name_of_function(const void *start)
{
	return name_of(start, start);
}

const char *name_of_call(const void *return_address)
{
	return return_address ? name_of(return_address, (const char *)return_address - 1) : UNKNOWN;
}
