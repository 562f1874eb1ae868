#include "config.h"

#include "libpreload/core/components.h"

#define TIMEM_HELPER_ITSELF_
#include "libpreload/timem.h"

#include <stdio.h>

/* Indexed like shm->components; NULL for one that did not load. */
static const struct timem_component *loaded[SHM_COMPONENTS];
static unsigned loaded_count;

static const struct timem_component *load(struct shm_component *entry)
{
	char path[SHM_PATH_SIZE], text[SHM_NOTE_SIZE];

	copy_text(path, sizeof(path), entry->path);
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const struct timem_component *component =
		library ? dlsym(library, "timem_component") : NULL;
	/* This also clears the error, which the program must not find. */
	const char *failure = dlerror();

	if (component && component->version == TIMEM_COMPONENT_VERSION && component->name &&
	    component->start && component->stop) {
		copy_text(entry->name, sizeof(entry->name), component->name);
		copy_text(entry->unit, sizeof(entry->unit), component->unit ? component->unit : "");
		entry->loaded = true;
		return component;
	}
	if (component || !failure)
		snprintf(text, sizeof(text), "%s needs version %d, a name, start and stop",
			 base_name(path), TIMEM_COMPONENT_VERSION);
	else
		snprintf(text, sizeof(text), "cannot load a component: %s", failure);
	shm_note(MODULE_COUNT, text);
	return NULL;
}

void components_load(void)
{
	unsigned count = shm_at_most(shm->component_count, SHM_COMPONENTS);

	for (unsigned i = 0; i < count; i++)
		loaded[i] = load(&shm->components[i]);
	loaded_count = count;
}

void components_start(struct component_frame *frame)
{
	frame->count = loaded_count;
	for (unsigned i = 0; i < frame->count; i++)
		if (loaded[i])
			frame->started[i] = loaded[i]->start();
}

static void add_value(struct shm_component_sum *sum, double amount)
{
	uint64_t old_bits = sum->bits, new_bits;
	double value;

	do {
		memcpy(&value, &old_bits, sizeof(value));
		value += amount;
		memcpy(&new_bits, &value, sizeof(value));
	} while (!atomic_compare_exchange_weak(&sum->bits, &old_bits, new_bits));
	shm_add(&sum->calls, 1);
}

void components_stop(struct component_frame *frame, struct shm_node *node)
{
	while (frame->count > 0) {
		unsigned i = --frame->count;
		if (loaded[i])
			add_value(&node->components[i], loaded[i]->stop(frame->started[i]));
	}
}
