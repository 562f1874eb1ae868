#include "config.h"

#include "libpreload/core/shm.h"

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

bool shm_node_is(const struct shm_node *node, enum frame_kind kind, const char *name)
{
	return node->kind == kind &&
	       strncmp(SHM_AT(names[node->name % SHM_NAME_BYTES]), name, SHM_NAME_SIZE - 1) == 0;
}

static uint32_t make_node(uint32_t parent, enum frame_kind kind, const char *name, size_t len)
{
	uint32_t index, place;

	if (shm->node_count >= SHM_NODES ||
	    !shm_claim(&shm->name_bytes, len + 1, SHM_NAME_BYTES, &place) ||
	    !shm_claim(&shm->node_count, 1, SHM_NODES, &index))
		return 0;
	struct shm_node *node = shm_node(index);
	memcpy(SHM_AT(names[place]), name, len);
	node->parent = parent;
	node->kind = kind;
	node->depth = shm_node(parent)->depth + 1;
	atomic_thread_fence(memory_order_release);
	node->name = place;
	return index;
}

uint32_t shm_child(uint32_t parent, enum frame_kind kind, const char *name)
{
	size_t len = strnlen(name, SHM_NAME_SIZE - 1);
	uint32_t hash = hash_of((uint64_t)parent * FRAME_KINDS + kind, name, len), made = 0;

	for (size_t probe = 0; probe < COUNT_OF(shm->node_table); probe++) {
		_Atomic uint32_t *entry =
			SHM_AT(node_table[(hash + probe) % COUNT_OF(shm->node_table)]);
		uint32_t index = atomic_load_explicit(entry, memory_order_acquire);
		if (index == 0) {
			/* Of two threads that make the same node, one leaves its own unused. */
			made = made ? made : make_node(parent, kind, name, len);
			if (made == 0 || atomic_compare_exchange_strong(entry, &index, made))
				return made;
		}
		if (shm_node(index)->parent == parent && shm_node_is(shm_node(index), kind, name))
			return index;
		if (helper_refuses())
			break;
	}
	return 0;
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
