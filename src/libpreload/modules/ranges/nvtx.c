/* NVTX is all in its headers. Each library that has a copy loads the tool, and asks it for
 * callbacks. */
#include "config.h"

#include "abi/range_variables.h"
#include "libpreload/modules/ranges/nvtx_api.h"
#include "libpreload/modules/ranges/ranges.h"
#include "libpreload/sanitizers.h"

#include <stdlib.h>

#define TEXT_BUCKETS 256
#define LONGEST_UTF8 4

struct name {
	size_t len;
	char text[SHM_NAME_SIZE];
};

/* The handle of a domain, or of a registered string. Equal texts share one, which is never freed.
 */
struct handle {
	struct handle *next;
	char text[];
};

static void add_narrow(struct name *name, const char *text)
{
	size_t len = strnlen(text, sizeof(name->text) - 1 - name->len);

	memcpy(name->text + name->len, text, len);
	name->text[name->len += len] = '\0';
}

/* As UTF-8, whatever the program's locale. */
static void add_wide(struct name *name, const wchar_t *text)
{
	for (; *text && name->len + LONGEST_UTF8 < sizeof(name->text); text++) {
		uint32_t code = (uint32_t)*text > 0x10ffff ? 0xfffd : (uint32_t)*text;
		int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
		name->text[name->len++] = (char)((more ? 0xff80U >> more : 0) | code >> 6 * more);
		while (more-- > 0)
			name->text[name->len++] = (char)(0x80 | (code >> 6 * more & 0x3f));
	}
	name->text[name->len] = '\0';
}

/* "TEXT", or in a named domain "DOMAIN:TEXT", as Nsight Systems has it. */
static const char *compose(struct name *name, const struct handle *domain, int type,
			   const void *text)
{
	name->len = 0;
	sanitizers_disable();
	if (domain) {
		add_narrow(name, domain->text);
		add_narrow(name, ":");
	}
	if (text && type == NVTX_WIDE)
		add_wide(name, text);
	else if (text && type == NVTX_REGISTERED)
		add_narrow(name, ((const struct handle *)text)->text);
	else
		add_narrow(name, text && type == NVTX_NARROW ? text : UNNAMED_RANGE);
	sanitizers_enable();
	return name->text;
}

static struct handle *find_or_add(const struct name *name)
{
	static _Atomic(struct handle *) buckets[TEXT_BUCKETS];
	struct handle *made = NULL;
	unsigned hash = 0;

	for (const char *at = name->text; *at; at++)
		hash = 31 * hash + (unsigned char)*at;
	_Atomic(struct handle *) *bucket = &buckets[hash % TEXT_BUCKETS];
	struct handle *first = *bucket;
	do {
		for (struct handle *known = first; known; known = known->next) {
			if (same(known->text, name->text)) {
				free(made);
				return known;
			}
		}
		if (!made && !(made = malloc(sizeof(*made) + name->len + 1)))
			return NULL;
		memcpy(made->text, name->text, name->len + 1);
		made->next = first;
	} while (!atomic_compare_exchange_weak(bucket, &first, made));
	return made;
}

static struct handle *handle_for(int type, const void *text)
{
	struct name name;

	compose(&name, NULL, type, text);
	sanitizers_disable();
	struct handle *handle = find_or_add(&name);
	sanitizers_enable();
	return handle;
}

static uintptr_t domain_number(const struct handle *domain)
{
	return domain ? (uintptr_t)domain : DOMAIN_NVTX;
}

static int push(const struct handle *domain, int type, const void *text)
{
	struct name name;

	timem_helper_api.found(MODULE_RANGES);
	timem_helper_api.push_range(compose(&name, domain, type, text), domain_number(domain));
	return NVTX_DEPTH_UNKNOWN;
}

static uint64_t start(const struct handle *domain, int type, const void *text)
{
	static _Atomic uint64_t count;
	uint64_t id = range_id(++count, false);
	struct name name;

	timem_helper_api.found(MODULE_RANGES);
	timem_helper_api.start_range(compose(&name, domain, type, text), id);
	return id;
}

static const struct nvtx_attributes *checked(const struct nvtx_attributes *attributes)
{
	static const struct nvtx_attributes none;

	/* Other tools do not insist on `size`, so there are programs that leave it at 0. */
	return attributes && (attributes->size == 0 || attributes->size >= sizeof(none))
		       ? attributes
		       : &none;
}

static int domain_push(const struct handle *domain, const struct nvtx_attributes *attributes)
{
	return push(domain, checked(attributes)->text_type, checked(attributes)->text);
}

static int domain_pop(const struct handle *domain)
{
	timem_helper_api.pop_range(domain_number(domain));
	return NVTX_DEPTH_UNKNOWN;
}

static uint64_t domain_start(const struct handle *domain, const struct nvtx_attributes *attributes)
{
	return start(domain, checked(attributes)->text_type, checked(attributes)->text);
}

static void end(uint64_t id)
{
	timem_helper_api.end_range(id);
}

/* clang-format off */
static int push_attributes(const struct nvtx_attributes *attributes) { return domain_push(NULL, attributes); }
static int push_narrow(const char *text) { return push(NULL, NVTX_NARROW, text); }
static int push_wide(const wchar_t *text) { return push(NULL, NVTX_WIDE, text); }
static int pop(void) { return domain_pop(NULL); }
static uint64_t start_attributes(const struct nvtx_attributes *attributes) { return domain_start(NULL, attributes); }
static uint64_t start_narrow(const char *text) { return start(NULL, NVTX_NARROW, text); }
static uint64_t start_wide(const wchar_t *text) { return start(NULL, NVTX_WIDE, text); }
static void domain_end(const void *domain UNUSED, uint64_t id) { end(id); }
static void *register_narrow(const void *domain UNUSED, const char *text) { return handle_for(NVTX_NARROW, text); }
static void *register_wide(const void *domain UNUSED, const wchar_t *text) { return handle_for(NVTX_WIDE, text); }
static void *create_narrow(const char *text) { return handle_for(NVTX_NARROW, text); }
static void *create_wide(const wchar_t *text) { return handle_for(NVTX_WIDE, text); }
/* clang-format on */

/* By NVTX's numbers. Whatever gets no callback, such as a mark, does nothing. */
static const nvtx_function plain_callbacks[] = {
	[4] = (nvtx_function)start_attributes, [5] = (nvtx_function)start_narrow,
	[6] = (nvtx_function)start_wide,       [7] = (nvtx_function)end,
	[8] = (nvtx_function)push_attributes,  [9] = (nvtx_function)push_narrow,
	[10] = (nvtx_function)push_wide,       [11] = (nvtx_function)pop,
};

static const nvtx_function domain_callbacks[] = {
	[2] = (nvtx_function)domain_start,     [3] = (nvtx_function)domain_end,
	[4] = (nvtx_function)domain_push,      [5] = (nvtx_function)domain_pop,
	[10] = (nvtx_function)register_narrow, [11] = (nvtx_function)register_wide,
	[12] = (nvtx_function)create_narrow,   [13] = (nvtx_function)create_wide,
};

static void install(const struct nvtx_callbacks *nvtx, enum nvtx_module module,
		    const nvtx_function *callbacks, size_t count)
{
	nvtx_function **table;
	unsigned places;

	if (!nvtx->get_table(module, &table, &places))
		return;
	for (size_t i = 0; i < MIN(count, places); i++)
		if (callbacks[i] && table[i])
			*table[i] = callbacks[i];
}

/* After a 0, NVTX goes on as it does without a tool. */
HOOK int InitializeInjectionNvtx2(const void *(*get_export)(uint32_t id));
int InitializeInjectionNvtx2(const void *(*get_export)(uint32_t id))
{
	const struct nvtx_callbacks *nvtx = get_export(NVTX_TABLE_OF_CALLBACKS);

	if (!nvtx || !ranges_are_wanted())
		return 0;
	install(nvtx, NVTX_PLAIN, plain_callbacks, COUNT_OF(plain_callbacks));
	install(nvtx, NVTX_DOMAINS, domain_callbacks, COUNT_OF(domain_callbacks));
	return 1;
}

__attribute__((constructor)) static void note_other_tool(void)
{
	if (ranges_are_wanted() && ranges_names_another_tool(getenv(NVTX_VARIABLE)))
		timem_helper_api.note(MODULE_RANGES, "NVTX's are not measured: " NVTX_VARIABLE
						     " names another tool");
}
