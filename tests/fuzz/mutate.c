/* Changes to JSON that leave it JSON. */
#include "config.h"

#include "fuzz.h"

#include <jansson.h>
#include <stdlib.h>

static const char awkward[] =
	"[0, 1, 2, -1, 0.5, 1e-9, 5e-324, 255, 256, 999, 2147483646, 4294967296, 1e9, 3e12, 1e15, "
	"4e18,"
	" 9e26, -9e26, 1.7e308, -1e15, -1.7e308, null, true, [], {}, \"\", \"0-8191\", \"srun\","
	" \"=zz()\", \"\\u001b[2J\\u009b\\r\\n\\t\", \"\\\"' zz=</script><zz>&,\","
	" \"2260-12-31T23:59:59Z\", \"aaaaaaaaaaaaaa\\u20ac\\u20ac\\u20ac\\u20ac\\u20ac\\u20ac\"]";

/* A member of an object, or an element of an array. */
struct place {
	json_t *owner;
	const char *key;
	size_t index;
};

static size_t draw(unsigned *seed, size_t count)
{
	return (size_t)rand_r(seed) % count;
}

static json_t *value_at(struct place place)
{
	return place.key ? json_object_get(place.owner, place.key)
			 : json_array_get(place.owner, place.index);
}

/* Goes down from the top, mostly as far as a leaf. The owner is NULL if `top` is empty. */
static struct place choose_place(json_t *top, unsigned *seed)
{
	struct place place = { 0 };

	for (json_t *owner = top; !place.owner || draw(seed, 16) > 0; owner = value_at(place)) {
		size_t size = json_array_size(owner) + json_object_size(owner);
		void *member = json_object_iter(owner);
		if (size == 0)
			break;
		size_t index = draw(seed, size);
		for (size_t i = 0; i < index; i++)
			member = json_object_iter_next(owner, member);
		place = (struct place){ owner, json_object_iter_key(member), index };
	}
	return place;
}

static void change(struct place place, json_t *other, unsigned *seed)
{
	size_t how = draw(seed, 8);

	if (how == 0 && place.key)
		json_object_del(place.owner, place.key);
	else if (how == 0)
		json_array_remove(place.owner, place.index);
	else if (how < 3 && !place.key)
		json_array_append_new(place.owner, json_deep_copy(value_at(place)));
	else if (how < 3 && json_is_string(other))
		json_object_set_new(place.owner, json_string_value(other),
				    json_deep_copy(value_at(place)));
	else if (place.key)
		json_object_set(place.owner, place.key, other);
	else
		json_array_set(place.owner, place.index, other);
}

size_t mutate_json(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
	size_t first = size ? draw(&seed, size) : 0, new_size = 0;

	while (first > 0 && bytes[first - 1])
		first--;
	size_t end = first + strnlen((char *)bytes + first, size - first);
	json_t *top = json_loadb((char *)bytes + first, end - first, 0, NULL);
	json_t *values = json_loads(awkward, 0, NULL);

	REQUIRE(values);
	/* Often many at once, since to write all the outputs of each record takes long. */
	for (size_t left = (size_t)1 << draw(&seed, 6); left > 0; left--) {
		struct place place = choose_place(top, &seed);
		json_t *other = json_deep_copy(
			json_array_get(values, draw(&seed, json_array_size(values))));
		if (place.owner)
			change(place, other, &seed);
		json_decref(other);
	}
	size_t len = json_dumpb(top, NULL, 0, JSON_COMPACT);
	if (len > 0 && first + len + size - end <= most) {
		memmove(bytes + first + len, bytes + end, size - end);
		json_dumpb(top, (char *)bytes + first, len, JSON_COMPACT);
		new_size = first + len + size - end;
	}
	json_decref(values);
	json_decref(top);
	return new_size;
}
