#include "config.h"

#include "libpreload/modules/names.h"

#include "libpreload/module.h"
#include "libpreload/modules/address_map.h"
#include "libpreload/modules/image.h"
#include "libpreload/modules/pages.h"
#include "libpreload/sanitizers.h"

#define BLOCK_SIZE (64 << 10)
#define MOST_BLOCKS (2 * SHM_NAME_BYTES / BLOCK_SIZE)
#define OFFSET_SIZE sizeof("+0x0123456789abcdef")
#define UNKNOWN "(unknown)"

struct cached_name {
	const struct image *image;
	_Atomic uint32_t number; /* the helper's, once that is known */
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
static struct cached_name *store(const struct image *image, const char *text, uint64_t offset)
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

/* `inside` is an address that is sure to be in the same function. */
static struct cached_name *look_up(const char *address, const char *inside)
{
	const struct image *image = image_at(inside);

	if (!image)
		return NULL;
	uintptr_t file_address = (uintptr_t)address - image->bias;
	const struct plan_function *function =
		image_function(image, file_address - (address - inside));
	return function ? store(image, plan_function_name(function),
				file_address - function->address)
			: store(image, base_name(image->path), file_address);
}

/* NULL if the name is unknown. */
static struct cached_name *name_of(const char *address, const char *inside)
{
	struct cached_name *name = address_map_pointer(&names, inside);

	if (name && !name->image->unloaded)
		return name;
	if (timem_helper_api.refuses())
		return NULL;
	int saved_errno = errno;
	address_map_take(&names, inside);
	sanitizers_disable();
	name = look_up(address, inside);
	sanitizers_enable();
	if (name)
		address_map_put(&names, inside, (uintptr_t)name);
	errno = saved_errno;
	return name;
}

uint32_t number_of_function(const void *start)
{
	struct cached_name *name = name_of(start, start);
	uint32_t number = name ? atomic_load_explicit(&name->number, memory_order_relaxed) : 0;

	if (number != 0)
		return number;
	number = timem_helper_api.number(FRAME_FUNCTION, name ? name->text : UNKNOWN, NULL, 0);
	if (name)
		name->number = number;
	return number;
}

const char *name_of_call(const void *return_address)
{
	const struct cached_name *name =
		return_address ? name_of(return_address, (const char *)return_address - 1) : NULL;

	return name ? name->text : UNKNOWN;
}
