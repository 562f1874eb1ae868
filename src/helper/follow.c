#include "config.h"

#include "helper/follow.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"

#include <stdlib.h>

static void look_at_thread(struct follow *follow, struct sighting *sighting, pid_t pid, pid_t tid,
			   bool with_name)
{
	struct buf *text = &follow->text;
	struct proc_schedstat sched;

	sighting->gone = file_read_kernel(text, "/proc/%d/task/%d/schedstat", pid, tid) < 0 ||
			 !proc_parse_schedstat(text->data, &sched) ||
			 (int64_t)sched.run_ns < sighting->cpu_ns;
	if (sighting->gone)
		return;
	if (with_name && (int64_t)sched.run_ns != sighting->cpu_ns &&
	    file_read_kernel(text, "/proc/%d/task/%d/comm", pid, tid) == 0) {
		memset(sighting->name, 0, sizeof(sighting->name));
		memcpy(sighting->name, text->data,
		       MIN(excess(text->len, 1), sizeof(sighting->name) - 1));
	}
	sighting->cpu_ns = (int64_t)sched.run_ns;
}

static void add_sightings(struct follow *follow, size_t count)
{
	while (follow->count < count) {
		struct sighting *grown =
			array_grow(follow->sightings, follow->count, sizeof(*grown));
		if (!grown)
			return;
		follow->sightings = grown;
		follow->count++;
	}
}

bool follow_look(struct follow *follow, const struct board *board, pid_t ended)
{
	bool lists_all = board->modules >> MODULE_THREADS & 1, any = false;
	int64_t now = clock_now();

	add_sightings(follow, board_at_most(board->thread_count, BOARD_THREADS));
	for (size_t i = 0; i < follow->count; i++) {
		const struct board_thread *slot = &board->threads[i];
		struct sighting *sighting = &follow->sightings[i];
		if (sighting->gone || slot->state != THREAD_RUNNING || slot->foreign ||
		    (ended && slot->pid != ended) || (slot->node == 0 && !lists_all))
			continue;
		look_at_thread(follow, sighting, slot->pid, slot->tid, lists_all);
		/* Of a zombie only the main thread is left, but the others ended with it. */
		if (!sighting->gone || ended)
			sighting->wall_ns = now;
		sighting->exact = ended && !sighting->gone;
		sighting->gone |= ended != 0;
		any = true;
	}
	return any;
}

struct board_reading follow_latest(const struct follow *follow, const struct board_thread *slot,
				   size_t index)
{
	struct board_reading latest = slot->last, final = slot->final;

	if (slot->state != THREAD_RUNNING && final.wall_ns > latest.wall_ns)
		return final;
	if (slot->state == THREAD_RUNNING && index < follow->count &&
	    follow->sightings[index].wall_ns > latest.wall_ns) {
		latest.wall_ns = follow->sightings[index].wall_ns;
		latest.cpu_ns = MAX(latest.cpu_ns, follow->sightings[index].cpu_ns);
		latest.has_counts = false;
	}
	return latest;
}

void follow_free(struct follow *follow)
{
	free(follow->sightings);
	buf_free(&follow->text);
}
