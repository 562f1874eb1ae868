#include "config.h"

#include "output/text/text.h"
#include "record/json/write.h"
#include "sources/gpu/figures.h"
#include "sources/gpu/gpu_stats.h"
#include "unit.h"

static struct gpu_shm *new_shm(void)
{
	struct gpu_shm *shm = calloc(1, sizeof(*shm));

	assert_non_null(shm);
	return shm;
}

/* A GPU that draws 100 W between these two seconds. */
static struct gpu_device *add_device(struct gpu_shm *shm, int64_t from, int64_t to)
{
	struct gpu_vendor_shm *vendor_shm = &shm->vendors[VENDOR_AMD];
	struct gpu_device *device = &vendor_shm->devices[vendor_shm->count++];
	struct gpu_reading reading = gpu_stats_blank_reading();
	struct gpu_stats stats = { 0 };

	reading.level[GPU_POWER] = 100;
	reading.time = from * SECOND;
	gpu_stats_add(&stats, &reading);
	reading.time = to * SECOND;
	gpu_stats_add(&stats, &reading);
	gpu_device_publish(device, &stats);
	return device;
}

/* The command runs from second 10 to second 20. */
static struct record record_of(struct gpu_shm *shm)
{
	struct record record;

	record_init(&record);
	figures_record(&record, shm, 10 * SECOND, 20 * SECOND);
	free(shm);
	return record;
}

TEST(what_was_missed_is_said_once_for_all)
{
	struct gpu_shm *shm = new_shm();

	add_device(shm, 12, 20);
	add_device(shm, 10, 15);
	add_device(shm, 12, 20);
	add_device(shm, 21, 22);
	struct record record = record_of(shm);
	assert_string_equal(record_find_note(&record, "gpus")->text,
			    "gpu 0, 2: the figures miss the first 2.00 s of the run, when the "
			    "library was not ready (--gpu waits for it); "
			    "gpu 1: the figures miss the last 5.00 s of the run");
	assert_false(measured(record.gpus[3].figure[FIGURE_PEAK_POWER]));
	assert_close(record.metrics[METRIC_GPU_ENERGY], 2100, 1e-9);
	record_free(&record);
}

static void add_reading(struct gpu_device *device, int64_t second, double watts, uint64_t joules)
{
	struct gpu_stats stats = gpu_device_stats(device);
	struct gpu_reading reading = gpu_stats_blank_reading();

	reading.time = second * SECOND;
	reading.level[GPU_POWER] = watts;
	reading.energy_ticks = joules;
	reading.joules_per_tick = 1;
	gpu_stats_add(&stats, &reading);
	gpu_device_publish(device, &stats);
}

TEST(power_is_integrated_over_the_run_alone)
{
	struct gpu_shm *shm = new_shm();

	add_device(shm, 9, 23);
	add_reading(add_device(shm, 8, 9), 20, UNMEASURED, 0);
	struct record record = record_of(shm);
	assert_close(record.gpus[0].figure[FIGURE_ENERGY], 1000, 1e-9);
	assert_false(measured(record.gpus[1].figure[FIGURE_ENERGY]));
	record_free(&record);
}

static void assert_energy(struct gpu_shm *shm, double joules, const char *warning)
{
	struct record record = record_of(shm);
	const struct note *note = record_find_note(&record, "gpus.energy_j");

	assert_close(record.gpus[0].figure[FIGURE_ENERGY], joules, 1e-9);
	assert_non_null(strstr(note->text, warning));
	assert_true(note->warning);
	record_free(&record);
}

TEST(a_sensor_that_fails_midway_is_warned_of)
{
	struct gpu_shm *shm = new_shm();

	add_reading(add_device(shm, 10, 14), 20, UNMEASURED, 0);
	assert_energy(shm, 400, "which miss 6.00 s");
}

TEST(a_late_reading_of_the_counter_is_warned_of)
{
	struct gpu_shm *shm = new_shm();
	struct gpu_device *device = &shm->vendors[VENDOR_AMD].devices[0];

	shm->vendors[VENDOR_AMD].count = 1;
	add_reading(device, 10, 100, 5);
	add_reading(device, 21, 100, 1105);
	assert_energy(shm, 1100, "includes 1.00 s after the run");
}

TEST(half_written_stats_are_not_seen)
{
	struct gpu_shm *shm = new_shm();
	struct gpu_device *device = add_device(shm, 10, 20);

	memset(&device->stats[(device->sequence + 1) % 2], 0x55, sizeof(struct gpu_stats));
	struct record record = record_of(shm);
	assert_close(record.gpus[0].figure[FIGURE_ENERGY], 1000, 1e-9);
	record_free(&record);
}

TEST(a_partition_gives_its_reason_to_a_joined_note)
{
	struct gpu_shm *shm = new_shm();

	add_device(shm, 10, 20);
	add_device(shm, 10, 20)->identity.shares_card = true;
	struct record record = record_of(shm);
	const struct note *note = record_find_note(&record, "gpus.energy_j");
	assert_non_null(after_prefix(note->text, "gpu 0: integrated"));
	assert_int_equal(note->reason, REASON_GPU_PARTITION);
	record_free(&record);
}

/* The sanitizers check this one too. */
TEST(corrupt_shared_memory_is_read_within_bounds)
{
	struct gpu_shm *shm = new_shm();
	struct buf text = { 0 };
	uint64_t seed = 1;

	for (size_t i = 0; i < sizeof(*shm); i++)
		((unsigned char *)shm)[i] = seeded_random(&seed) % UINT8_MAX + 1;
	struct record record = record_of(shm);
	assert_int_equal(record.gpu_count, VENDOR_COUNT * GPUS_MOST);
	for (size_t i = 0; i < record.gpu_count; i++)
		assert_int_equal(strlen(record.gpus[i].name), GPU_NAME_SIZE - 1);
	for (size_t i = 0; i < record.note_count; i++)
		assert_in_range(record.notes[i].reason, REASON_NONE + 1, REASONS - 1);
	gpus_text(&(struct lines){ .out = &text }, &record);
	record.command = (char *[]){ NULL };
	record_json(&text, &record, JSON_LINE);
	buf_free(&text);
	record_free(&record);
}

TEST(the_line_of_text)
{
	struct gpu gpu = { .figure = { 212.2, 301, 2630, 11.3 * GIB, 64 * GIB, 0, 87.2, 70 } };
	struct record record = { .gpus = &gpu, .gpu_count = 1 };
	struct buf text = { 0 };

	gpus_text(&(struct lines){ .out = &text }, &record);
	gpu.figure[FIGURE_MEAN_POWER] = gpu.figure[FIGURE_MEAN_BUSY] = UNMEASURED;
	gpu.figure[FIGURE_PEAK_MEMORY] = gpu.figure[FIGURE_JOB_PEAK_MEMORY] = 512 * MIB;
	gpus_text(&(struct lines){ .out = &text }, &record);
	assert_string_equal(
		text.data,
		"  gpu 0     212 W mean, 301 W peak, 2.63 kJ; 11.3 of 64 GiB; 87% busy\n"
		"  gpu 0     301 W peak, 2.63 kJ; 512.0 MiB of 64 GiB, this job 512.0 MiB\n");
	buf_free(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_was_missed_is_said_once_for_all),
		cmocka_unit_test(power_is_integrated_over_the_run_alone),
		cmocka_unit_test(a_sensor_that_fails_midway_is_warned_of),
		cmocka_unit_test(a_late_reading_of_the_counter_is_warned_of),
		cmocka_unit_test(half_written_stats_are_not_seen),
		cmocka_unit_test(a_partition_gives_its_reason_to_a_joined_note),
		cmocka_unit_test(corrupt_shared_memory_is_read_within_bounds),
		cmocka_unit_test(the_line_of_text),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
