#include "config.h"

#include "libpreload/modules/kernels/table.h"

#include "base/hash.h"
#include "base/segment.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct kernels_shm *table;

static int segment_id = -1;
static uint64_t segment_token;

static bool is_wanted(void)
{
	return &timem_helper_api && timem_helper_api.wants(MODULE_KERNELS);
}

void table_note(const char *format, ...)
{
	char text[SHM_NOTE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (is_wanted())
		timem_helper_api.note(MODULE_KERNELS, text);
}

static void read_variable(void)
{
	segment_parse_address(getenv(KERNELS_VARIABLE), &segment_id, &segment_token);
}

static void note_other_tool(const char *runtime, const char *variable)
{
	const char *value = getenv(variable);

	if (value && *value && !kernels_module_is_in(value))
		table_note("%s's are not measured: %s names another tool", runtime, variable);
}

/* The variables are read now, since the program may clear them before it uses a device. */
__attribute__((constructor)) static void prepare(void)
{
	if (!is_wanted())
		return;
	read_variable();
	note_other_tool("CUDA", KERNELS_CUDA_VARIABLE);
	note_other_tool("OpenCL", KERNELS_OPENCL_VARIABLE);
}

static void attach(void)
{
	/* Another library's constructor may start a runtime before `prepare` has run. */
	read_variable();
	struct kernels_shm *found = segment_attach(segment_id, sizeof(*found));

	if (found && found->version == KERNELS_VERSION && found->token == segment_token) {
		table = found;
		return;
	}
	if (found)
		shmdt(found);
	table_note("not measured in a process that could not attach timem's table");
}

bool table_attach(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int saved_errno = errno;

	if (is_wanted() && !timem_helper_api.refuses())
		pthread_once(&once, attach);
	errno = saved_errno;
	return table != NULL;
}

uint32_t table_launching_region(void)
{
	return timem_helper_api.is_paused() ? REGION_PAUSED : timem_helper_api.current();
}

static uint32_t hash_of(struct kernels_key key, const char *name, size_t len)
{
	uint64_t hash = hash_word((uint64_t)key.region << 32 | key.device << 4 | key.kind, 64);

	for (size_t at = 0; at < len; at += sizeof(hash)) {
		uint64_t word = 0;
		memcpy(&word, name + at, MIN(len - at, sizeof(word)));
		hash = hash_word(hash ^ hash >> 32 ^ word, 64);
	}
	return hash >> 32;
}

static uint32_t make_entry(struct kernels_key key, const char *name, size_t len)
{
	/* Checking first keeps the counts from wrapping round. */
	if (table->entry_count >= KERNELS_ENTRIES || table->name_bytes >= KERNELS_NAME_BYTES)
		return 0;
	uint32_t index = atomic_fetch_add(&table->entry_count, 1);
	uint32_t place = atomic_fetch_add(&table->name_bytes, len + 1);

	if (index >= KERNELS_ENTRIES || place >= KERNELS_NAME_BYTES)
		return 0;
	memcpy(table->names + place, name, len);
	table->entries[index].name = place;
	table->entries[index].key = key;
	return index;
}

/* Finds or makes an entry. Of two threads that make the same one, one leaves its own unused. */
static uint32_t find_entry(struct kernels_key key, const char *name)
{
	size_t len = strnlen(name, KERNELS_NAME_SIZE - 1);
	uint32_t hash = hash_of(key, name, len), made = 0;

	for (size_t probe = 0; probe < COUNT_OF(table->entry_table); probe++) {
		_Atomic uint32_t *slot =
			&table->entry_table[(hash + probe) % COUNT_OF(table->entry_table)];
		uint32_t index = *slot;
		if (index == 0) {
			made = made ? made : make_entry(key, name, len);
			if (made == 0 || atomic_compare_exchange_strong(slot, &index, made))
				return made;
		}
		const struct kernels_entry *entry = &table->entries[index %= KERNELS_ENTRIES];
		if (memcmp(&entry->key, &key, sizeof(key)) == 0 &&
		    strncmp(kernels_name(table, entry), name, KERNELS_NAME_SIZE - 1) == 0)
			return index;
	}
	return 0;
}

uint32_t table_device(enum device_runtime runtime, uint32_t number, const char *name)
{
	return find_entry(
		(struct kernels_key){ .kind = ENTRY_DEVICE, .runtime = runtime, .number = number },
		name);
}

uint32_t table_count(struct kernels_key key, const char *name, uint64_t bytes)
{
	timem_helper_api.found(MODULE_KERNELS);
	if (key.region == REGION_PAUSED)
		return 0;
	uint32_t index = key.device ? find_entry(key, name) : 0;

	if (index == 0) {
		table->no_room++;
		return 0;
	}
	table->entries[index].count++;
	table->entries[index].bytes += bytes;
	return index;
}

static void raise_to(_Atomic uint64_t *most, uint64_t value)
{
	for (uint64_t known = *most; known < value;)
		if (atomic_compare_exchange_weak(most, &known, value))
			return;
}

static void add_span(uint32_t entry, uint64_t start, uint64_t end)
{
	uint32_t room = MIN(table->spans_wanted, KERNELS_SPANS);
	uint32_t index = table->span_count < room ? table->span_count++ : room;

	if (index >= room)
		return;
	table->spans[index].start_ns = (int64_t)start;
	table->spans[index].end_ns = (int64_t)end;
	table->spans[index].entry = entry;
}

void table_time(uint32_t entry, uint64_t start, uint64_t end, uint64_t offset)
{
	struct kernels_entry *sums = &table->entries[entry];

	if (entry == 0 || start == 0 || end < start)
		return;
	sums->total_ns += end - start;
	raise_to(&sums->most_ns, end - start);
	raise_to(&sums->least_ns_complement, ~(end - start));
	sums->timed++;
	add_span(entry, start + offset, end + offset);
}
