#include "config.h"

#include "preload/components.h"

#define TIMEM_HELPER_ITSELF_
#include "preload/timem.h"

#include <stdio.h>

/* By their places on the board; NULL for one that did not load. */
static const struct timem_component *loaded[BOARD_COMPONENTS];
static unsigned loaded_count;

static const struct timem_component *load(struct board_component *entry)
{
	char path[BOARD_PATH_SIZE], text[BOARD_NOTE_SIZE];

	copy_text(path, sizeof(path), entry->path);
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const struct timem_component *component =
		library ? dlsym(library, "timem_component") : NULL;
	/* This also clears the error, which the host must not find. */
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
	board_note(MODULE_COUNT, text);
	return NULL;
}

void components_load(void)
{
	unsigned count = board_at_most(board->component_count, BOARD_COMPONENTS);

	for (unsigned i = 0; i < count; i++)
		loaded[i] = load(&board->components[i]);
	loaded_count = count;
}

void components_start(struct component_frame *frame)
{
	frame->count = loaded_count;
	for (unsigned i = 0; i < frame->count; i++)
		if (loaded[i])
			frame->started[i] = loaded[i]->start();
}

static void add_value(struct board_component_sum *sum, double amount)
{
	uint64_t old_bits = sum->bits, new_bits;
	double value;

	do {
		memcpy(&value, &old_bits, sizeof(value));
		value += amount;
		memcpy(&new_bits, &value, sizeof(value));
	} while (!atomic_compare_exchange_weak(&sum->bits, &old_bits, new_bits));
	board_add(&sum->calls, 1);
}

void components_stop(struct component_frame *frame, struct board_node *node)
{
	while (frame->count > 0) {
		unsigned i = --frame->count;
		if (loaded[i])
			add_value(&node->components[i], loaded[i]->stop(frame->started[i]));
	}
}
