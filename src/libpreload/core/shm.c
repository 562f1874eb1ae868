#include "config.h"

#include "libpreload/core/shm.h"

#include "base/clock.h"

bool shm_claim(_Atomic uint32_t *count, uint32_t size, uint32_t most, uint32_t *first)
{
	/* Checking first keeps the count from wrapping round. */
	if (*count > most - size)
		return false;
	*first = atomic_fetch_add(count, size);
	return *first <= most - size;
}

void copy_text(char *to, size_t size, const char *from)
{
	size_t len = strnlen(from, size - 1);

	memcpy(to, from, len);
	to[len] = '\0';
}

/* FNV-1a, a word at a time, since C++ names are long. */
static uint32_t hash_of(uint64_t seed, const char *text, size_t len)
{
	const uint64_t prime = 0x100000001b3;
	uint64_t hash = (0xcbf29ce484222325 ^ seed) * prime, word;

	for (; len >= sizeof(word); len -= sizeof(word), text += sizeof(word)) {
		memcpy(&word, text, sizeof(word));
		hash = (hash ^ word) * prime;
		hash ^= hash >> 32;
	}
	while (len-- > 0)
		hash = (hash ^ (unsigned char)*text++) * prime;
	return (uint32_t)(hash ^ hash >> 32);
}

static bool text_is(uint32_t place, const char *text)
{
	return strncmp(SHM_AT(names[place % SHM_NAME_BYTES]), text, SHM_NAME_SIZE - 1) == 0;
}

/* Its offset in `names`; 0 if there is no room. */
static uint32_t add_text(const char *text)
{
	size_t len = strnlen(text, SHM_NAME_SIZE - 1);
	uint32_t place;

	if (!shm_claim(&shm->name_bytes, len + 1, SHM_NAME_BYTES, &place))
		return 0;
	memcpy(SHM_AT(names[place]), text, len);
	return place;
}

/* What a node or a frame is looked up by. */
struct key {
	uint32_t parent, kind, frame, line;
	const char *name, *file;
};

struct hash_table {
	size_t offset, size; /* of its entries, which are indexes of elements */
	uint32_t (*make)(const struct key *key);
	bool (*matches)(uint32_t index, const struct key *key);
};

static uint32_t find_or_make(const struct hash_table *table, uint32_t hash, const struct key *key)
{
	uint32_t made = 0;

	for (size_t probe = 0; probe < table->size; probe++) {
		_Atomic uint32_t *entry = shm_at(
			table->offset + ((hash + probe) & (table->size - 1)) * sizeof(*entry));
		uint32_t index = atomic_load_explicit(entry, memory_order_acquire);
		if (index == 0) {
			/* Of two threads that make the same element, one leaves its own unused. */
			made = made ? made : table->make(key);
			if (made == 0 || atomic_compare_exchange_strong(entry, &index, made))
				return made;
		}
		if (table->matches(index, key))
			return index;
		if (helper_refuses())
			break;
	}
	return 0;
}

bool shm_node_is(const struct shm_node *node, enum frame_kind kind, const char *name)
{
	return node->kind == kind && text_is(node->name, name);
}

static bool node_matches(uint32_t index, const struct key *key)
{
	const struct shm_node *node = shm_node(index);

	return node->parent == key->parent && node->frame == key->frame &&
	       (key->frame || shm_node_is(node, key->kind, key->name));
}

static struct shm_frame *frame_at(uint32_t number)
{
	return SHM_AT(frames[number % SHM_FRAMES]);
}

static uint32_t make_node(const struct key *key)
{
	uint32_t index, place;

	if (shm->node_count >= SHM_NODES ||
	    !(place = key->frame ? frame_at(key->frame)->name : add_text(key->name)) ||
	    !shm_claim(&shm->node_count, 1, SHM_NODES, &index))
		return 0;
	struct shm_node *node = shm_node(index);
	node->parent = key->parent;
	node->kind = key->frame ? frame_at(key->frame)->kind : key->kind;
	node->frame = key->frame;
	node->depth = shm_node(key->parent)->depth + 1;
	atomic_thread_fence(memory_order_release);
	node->name = place;
	return index;
}

static const struct hash_table node_table = { offsetof(struct preload_shm, node_table),
					      COUNT_OF(shm->node_table), make_node, node_matches };

uint32_t shm_child(uint32_t parent, enum frame_kind kind, const char *name)
{
	uint32_t hash = hash_of((uint64_t)parent * FRAME_KINDS + kind, name,
				strnlen(name, SHM_NAME_SIZE - 1));

	return find_or_make(&node_table, hash,
			    &(struct key){ .parent = parent, .kind = kind, .name = name });
}

uint32_t shm_child_of_frame(uint32_t parent, uint32_t number)
{
	return find_or_make(&node_table, hash_of((uint64_t)parent << 32 | number, "", 0),
			    &(struct key){ .parent = parent, .frame = number });
}

static bool frame_matches(uint32_t number, const struct key *key)
{
	const struct shm_frame *frame = frame_at(number);

	return frame->kind == key->kind && frame->line == key->line &&
	       text_is(frame->name, key->name) && text_is(frame->file, key->file);
}

static uint32_t make_frame(const struct key *key)
{
	struct shm_frame frame = { .kind = key->kind, .line = key->line };
	uint32_t number;

	if (shm->frame_count >= SHM_FRAMES || !(frame.name = add_text(key->name)) ||
	    (*key->file && !(frame.file = add_text(key->file))) ||
	    !shm_claim(&shm->frame_count, 1, SHM_FRAMES, &number))
		return 0;
	*frame_at(number) = frame;
	return number;
}

uint32_t shm_frame_number(enum frame_kind kind, const char *name, const char *file, uint32_t line)
{
	static const struct hash_table table = { offsetof(struct preload_shm, frame_table),
						 COUNT_OF(shm->frame_table), make_frame,
						 frame_matches };
	const struct key key = {
		.kind = kind, .line = line, .name = name, .file = file ? file : ""
	};
	uint32_t hash = hash_of(line, name, strnlen(name, SHM_NAME_SIZE - 1));

	return find_or_make(&table, hash_of(hash, key.file, strnlen(key.file, SHM_NAME_SIZE - 1)),
			    &key);
}

void shm_occupy(uint32_t node, bool enters)
{
	if (!shm->keeps_occupancy)
		return;
	_Atomic uint64_t *occupancy = &shm_node(node)->occupancy;
	uint64_t before = *occupancy, change;

	do {
		bool is_alone = (before & SHM_OCCUPANTS) == !enters;
		change = 1 - (is_alone ? (uint64_t)clock_now() << SHM_OCCUPANT_BITS : 0);
	} while (!atomic_compare_exchange_weak(occupancy, &before,
					       enters ? before + change : before - change));
}

void shm_note(unsigned topic, const char *text)
{
	uint32_t hash = hash_of(topic, text, strlen(text)) | 1;

	for (struct shm_note *note = shm->notes; note < shm->notes + SHM_NOTES; note++) {
		uint32_t claimed = 0;
		if (atomic_compare_exchange_strong(&note->hash, &claimed, hash)) {
			copy_text(note->text, sizeof(note->text), text);
			note->topic = 1 + topic;
			return;
		}
		if (claimed == hash)
			return;
	}
}
