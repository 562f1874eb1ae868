#include "config.h"

#include "sources/preload/gpu_share.h"
#include "unit.h"

#define STEP (100 * MILLISECOND)
#define STEPS 40
#define START SECOND

/* One thread, and one region. */
struct scene {
	struct preload_shm *shm;
	struct thread_sample sample;
	struct gpu_share share;
};

static void begin(struct scene *scene)
{
	*scene = (struct scene){ .shm = calloc(1, sizeof(*scene->shm)) };
	assert_non_null(scene->shm);
	scene->shm->node_count = 2;
	scene->shm->thread_count = 1;
	scene->shm->threads[0].state = THREAD_RUNNING;
}

static void enter(struct preload_shm *shm, int64_t now)
{
	shm->threads[0].node = 1;
	shm->threads[0].last.wall_ns = now;
	shm->nodes[1].occupancy += 1 - ((uint64_t)now << SHM_OCCUPANT_BITS);
}

static void leave(struct preload_shm *shm, int64_t now)
{
	shm->nodes[1].wall_ns += (uint64_t)(now - shm->threads[0].last.wall_ns);
	shm->threads[0].node = 0;
	shm->nodes[1].occupancy -= 1 - ((uint64_t)now << SHM_OCCUPANT_BITS);
}

static void update(struct scene *scene, int64_t read_at, double energy_j, int64_t now)
{
	struct thread_monitor monitor = { .samples = &scene->sample, .count = 1 };

	gpu_share_update(&scene->share, scene->shm, &monitor,
			 &(struct gpu_snapshot){ read_at, energy_j, 0 }, now);
}

static struct region end(struct scene *scene)
{
	struct region region = { 0 };

	gpu_share_fill(&scene->share, 1, &region);
	free(scene->share.nodes);
	free(scene->shm);
	return region;
}

/*
 * The GPU draws 50 W, and the region is open for two steps in four. The GPU and the thread were
 * read up to so long before each update.
 */
static void assert_half_of_the_energy(uint32_t gpu_lag, uint32_t thread_lag, uint64_t seed)
{
	struct scene scene;

	begin(&scene);
	for (int step = 0; step <= STEPS; step++) {
		int64_t now = START + step * STEP, read_at = now - seeded_random(&seed) % gpu_lag;
		scene.sample.wall_ns = now - seeded_random(&seed) % thread_lag;
		update(&scene, read_at, 50 * to_seconds(read_at), now);
		if (step % 2 == 0)
			(step % 4 ? leave : enter)(scene.shm, now);
	}
	struct region region = end(&scene);
	assert_close(region.gpu_energy_j, 50 * to_seconds(STEPS * STEP) / 2, 1e-6);
	assert_close(region.gpu_mean_power_w, 50, 1e-6);
}

TEST(late_readings_of_the_gpu_move_no_energy)
{
	for (uint64_t seed = 0; seed < 10; seed++)
		assert_half_of_the_energy(STEP, 1, seed);
}

TEST(late_readings_of_a_thread_lose_no_energy)
{
	for (uint64_t seed = 0; seed < 10; seed++)
		assert_half_of_the_energy(1, STEP, seed);
}

TEST(a_region_that_is_always_open_gets_all_of_a_changing_power)
{
	for (uint64_t first_seed = 0; first_seed < 10; first_seed++) {
		uint64_t seed = first_seed;
		struct scene scene;
		double energy_j = 0;

		begin(&scene);
		update(&scene, START, 0, START);
		enter(scene.shm, START);
		for (int step = 1; step <= STEPS; step++) {
			int64_t now = START + step * STEP;
			/* What the estimates were ahead by is made up for in the last steps. */
			bool is_settling = step > STEPS - 10;
			energy_j += is_settling ? 30 : seeded_random(&seed) % 30;
			scene.sample.wall_ns = now;
			update(&scene, now - (is_settling ? 0 : seeded_random(&seed) % (STEP / 2)),
			       energy_j, now);
		}
		assert_close(end(&scene).gpu_energy_j, energy_j, 1e-6);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(late_readings_of_the_gpu_move_no_energy),
		cmocka_unit_test(late_readings_of_a_thread_lose_no_energy),
		cmocka_unit_test(a_region_that_is_always_open_gets_all_of_a_changing_power),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
