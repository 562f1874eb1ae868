#include "config.h"

#include "sources/gpu/gpu_stats.h"

#define RANGE_32_BITS (UINT64_C(1) << 32)

struct gpu_reading gpu_stats_blank_reading(void)
{
	struct gpu_reading reading = { 0 };

	for (int level = 0; level < GPU_LEVEL_COUNT; level++)
		reading.level[level] = UNMEASURED;
	return reading;
}

static void add_level(struct gpu_level *level, int64_t time, double value)
{
	if (!measured(value))
		return;
	if (level->first_time == 0) {
		level->first_time = time;
		level->peak = value;
	} else {
		level->integral += (level->last + value) / 2 * to_seconds(time - level->last_time);
		level->peak = MAX(level->peak, value);
	}
	level->last = value;
	level->last_time = time;
}

/* The values that drivers give when they have no count. */
static bool is_placeholder(uint64_t ticks)
{
	return ticks == 0 || ticks == UINT32_MAX || ticks == UINT64_MAX;
}

/* To wrap from the lower half would take 33 kJ between two readings, which no GPU uses. */
static bool could_wrap_from(uint64_t ticks)
{
	return ticks >= RANGE_32_BITS / 2 && ticks < RANGE_32_BITS;
}

static void add_count(struct gpu_energy *energy, const struct gpu_reading *reading,
		      double power_integral)
{
	uint64_t before = energy->last_ticks, now = reading->energy_ticks;

	/* A placeholder taken for a count would add a wrap, or years of use. */
	if (reading->joules_per_tick == 0 || (is_placeholder(now) && energy->first_time != 0))
		return;
	if (energy->first_time == 0 ||
	    (is_placeholder(before) && (before | now) >= RANGE_32_BITS)) {
		energy->first_time = reading->time;
		energy->before_j = power_integral;
	} else if (now >= before) {
		energy->ticks += now - before;
	} else if (reading->may_wrap && could_wrap_from(before)) {
		energy->ticks += RANGE_32_BITS - before + now;
	} else {
		energy->resets++;
	}
	energy->last_ticks = now;
	energy->last_time = reading->time;
	energy->joules_per_tick = reading->joules_per_tick;
	energy->since_j = 0;
}

void gpu_stats_add(struct gpu_stats *stats, const struct gpu_reading *reading)
{
	double integral_before = stats->level[GPU_POWER].integral;

	if (stats->first_time == 0)
		stats->first_time = reading->time;
	stats->last_time = reading->time;
	for (int level = 0; level < GPU_LEVEL_COUNT; level++)
		add_level(&stats->level[level], reading->time, reading->level[level]);
	stats->energy.since_j += stats->level[GPU_POWER].integral - integral_before;
	add_count(&stats->energy, reading, stats->level[GPU_POWER].integral);
}

double gpu_stats_peak(const struct gpu_level *level)
{
	return level->first_time != 0 ? level->peak : UNMEASURED;
}

double gpu_stats_mean(const struct gpu_level *level)
{
	if (level->last_time <= level->first_time)
		return gpu_stats_peak(level);
	return level->integral / (to_seconds(level->last_time) - to_seconds(level->first_time));
}

bool gpu_stats_has_counter(const struct gpu_stats *stats)
{
	return stats->energy.ticks > 0;
}

static double counted_joules(const struct gpu_energy *energy)
{
	return (double)energy->ticks * energy->joules_per_tick;
}

double gpu_stats_uncounted(const struct gpu_stats *stats)
{
	return stats->energy.before_j + stats->energy.since_j;
}

double gpu_stats_energy(const struct gpu_stats *stats)
{
	double integral = stats->level[GPU_POWER].integral;

	if (gpu_stats_has_counter(stats))
		return counted_joules(&stats->energy) + gpu_stats_uncounted(stats);
	return integral > 0 ? integral : UNMEASURED;
}

double gpu_stats_mean_power(const struct gpu_stats *stats)
{
	const struct gpu_energy *energy = &stats->energy;
	double span = to_seconds(energy->last_time) - to_seconds(energy->first_time);

	if (gpu_stats_peak(&stats->level[GPU_POWER]) > 0)
		return gpu_stats_mean(&stats->level[GPU_POWER]);
	return gpu_stats_has_counter(stats) && span > 0 ? counted_joules(energy) / span
							: UNMEASURED;
}
