#include "config.h"

#include "sources/preload/gpu_share.h"

/* A region open for this share of the time between two readings gets the later one's memory. */
#define THROUGHOUT 0.9

static bool is_alive(const struct thread_monitor *monitor, const struct shm_thread *slot,
		     size_t index)
{
	return slot->state == THREAD_RUNNING && !slot->foreign &&
	       (index >= monitor->count || !monitor->samples[index].gone);
}

static void sum_threads(struct gpu_share *share, const struct preload_shm *shm,
			const struct thread_monitor *monitor, int64_t now)
{
	for (size_t i = 0; i < share->count; i++) {
		share->nodes[i].wall_ns = shm->nodes[i].wall_ns;
		share->nodes[i].present = 0;
	}
	for (size_t i = 0; i < shm_at_most(shm->tally_count, SHM_TALLIES); i++) {
		uint32_t node = shm->tallies[i].node;
		if (node < share->count)
			share->nodes[node].wall_ns += shm->tallies[i].wall_ns;
	}
	for (size_t i = 0; i < shm_at_most(shm->thread_count, SHM_THREADS); i++) {
		const struct shm_thread *slot = &shm->threads[i];
		uint32_t node = slot->node;
		if (node == 0 || node >= share->count || slot->paused)
			continue;
		bool is_present = is_alive(monitor, slot, i);
		int64_t until = is_present ? now : thread_monitor_latest(monitor, slot, i).wall_ns;
		share->nodes[node].wall_ns += excess(until, slot->last.wall_ns);
		share->nodes[node].present += is_present;
	}
	for (size_t i = share->count; i-- > 1;) {
		uint32_t parent = shm->nodes[i].parent;
		if (parent >= i)
			continue;
		share->nodes[parent].wall_ns += share->nodes[i].wall_ns;
		share->nodes[parent].present += share->nodes[i].present;
	}
}

/* The time since the last update for which some thread was in the region. */
static double take_occupied_ns(struct node_share *own, const struct shm_node *node, int64_t now)
{
	uint64_t total = shm_occupied_ns(node->occupancy, now);
	uint64_t rise = (total - own->occupied_ns) & SHM_OCCUPIED_MOST;

	if (node->frame != 0)
		return UNMEASURED;
	/* A thread that entered after `now` makes it fall a little, until the next update. */
	if (rise > SHM_OCCUPIED_MOST / 2)
		return 0;
	own->occupied_ns = total;
	return (double)rise;
}

/*
 * The energy since the last update. The GPUs are read at other moments than the regions, so their
 * latest power is taken to hold until `now`. Later updates make up for the error of that.
 */
static double take_joules(struct gpu_share *share, const struct gpu_snapshot *snapshot, int64_t now)
{
	const struct gpu_snapshot *last = &share->last;
	double watts =
		(snapshot->energy_j - last->energy_j) / to_seconds(snapshot->time - last->time);
	double before = share->shared_j;

	share->shared_j = UNMEASURED;
	if (last->time == 0 || !(watts >= 0))
		return UNMEASURED;
	if (!measured(before))
		before = last->energy_j + watts * to_seconds(share->last_update - last->time);
	share->shared_j =
		MAX(before, snapshot->energy_j + watts * to_seconds(now - snapshot->time));
	return share->shared_j - before;
}

void gpu_share_update(struct gpu_share *share, const struct preload_shm *shm,
		      const struct thread_monitor *monitor, const struct gpu_snapshot *snapshot,
		      int64_t now)
{
	const struct node_share unseen = { .memory_bytes = UNMEASURED,
					   .nearby_memory_bytes = UNMEASURED };

	if (snapshot->time <= share->last.time || now <= share->last_update)
		return;
	double joules = take_joules(share, snapshot, now);
	int64_t elapsed = now - share->last_update;
	double seconds = to_seconds(elapsed);

	while (share->count < shm_at_most(shm->node_count, SHM_NODES) &&
	       APPEND(share->nodes, share->count, unseen))
		;
	sum_threads(share, shm, monitor, now);
	for (size_t i = 1; i < share->count; i++) {
		struct node_share *node = &share->nodes[i];
		double threads =
			(double)excess(node->wall_ns, node->shared_wall_ns) / (double)elapsed;
		double part = MIN(threads, 1);
		double occupied = take_occupied_ns(node, &shm->nodes[i], now) / (double)elapsed;
		if (part == 0)
			continue;
		node->shared_wall_ns = node->wall_ns;
		if (measured(joules)) {
			node->joules += part * joules;
			node->occupied_joules += occupied * joules;
			node->seconds += part * seconds;
			node->thread_seconds += threads * seconds;
			node->occupied_seconds += node->present > 0 ? seconds : 0;
			node->present_seconds += node->present * seconds;
			node->has_energy = true;
		}
		double *memory =
			part >= THROUGHOUT ? &node->memory_bytes : &node->nearby_memory_bytes;
		*memory = fold(FOLD_MAX, *memory, snapshot->memory_bytes);
	}
	share->last = *snapshot;
	share->last_update = now;
}

static double energy_of(const struct node_share *node)
{
	/* A thread that is paused or was killed still occupies its region, but adds no time. */
	if (measured(node->occupied_joules))
		return MIN(node->occupied_joules, node->joules);

	double mean_threads =
		node->occupied_seconds > 0 ? node->present_seconds / node->occupied_seconds : 1;

	return node->joules * MIN(node->thread_seconds / mean_threads / node->seconds, 1);
}

void gpu_share_fill(const struct gpu_share *share, size_t node, struct region *region)
{
	const struct node_share *own = node < share->count ? &share->nodes[node] : NULL;

	region->gpu_energy_j = own && own->has_energy ? energy_of(own) : UNMEASURED;
	region->gpu_mean_power_w = own && own->has_energy ? own->joules / own->seconds : UNMEASURED;
	region->gpu_peak_memory_bytes =
		own ? fold(FOLD_LAST, own->nearby_memory_bytes, own->memory_bytes) : UNMEASURED;
}
