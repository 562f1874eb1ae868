#include "config.h"

#include "sources/process/program_histories.h"

#include "base/buf.h"

#include <stdlib.h>

#define MOST_FOLLOWED 64
#define MOST_KEPT 8
#define MOST_POINTS 64

static struct program_history *find(const struct program_histories *histories, const char *name)
{
	for (size_t i = 0; i < histories->count; i++)
		if (same(histories->list[i].name, name))
			return &histories->list[i];
	return NULL;
}

void program_histories_add(struct program_histories *histories, const char *name, double cpu_s,
			   double memory_bytes)
{
	struct program_history *program = find(histories, name);

	if (!program && histories->count < MOST_FOLLOWED &&
	    (program = APPEND(histories->list, histories->count, (struct program_history){ 0 }))) {
		memcpy(program->name, name, sizeof(program->name));
		history_add(&program->history, (struct history_point){ histories->marked_s, 0, 0 },
			    MOST_POINTS);
	}
	if (program) {
		program->next.cpu_s += cpu_s;
		program->next.memory_bytes += memory_bytes;
	}
}

void program_histories_mark(struct program_histories *histories, double time_s)
{
	histories->marked_s = time_s;
	for (size_t i = 0; i < histories->count; i++) {
		struct program_history *program = &histories->list[i];
		program->next.time_s = time_s;
		history_add(&program->history, program->next, MOST_POINTS);
		program->next.memory_bytes = 0;
	}
}

void program_histories_finish(struct program_histories *histories, struct costs *costs)
{
	for (size_t i = 0; costs && i < MIN(costs->program_count, MOST_KEPT); i++) {
		struct program_history *program = find(histories, costs->programs[i].name);
		if (program) {
			costs->programs[i].history = program->history;
			program->history = (struct history){ 0 };
		}
	}
	for (size_t i = 0; i < histories->count; i++)
		history_free(&histories->list[i].history);
	free(histories->list);
	*histories = (struct program_histories){ 0 };
}
