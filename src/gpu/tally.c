#include "config.h"

#include "gpu/tally.h"

#define NARROW_RANGE (UINT64_C(1) << 32)

struct gpu_reading tally_blank_reading(void)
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

/* What drivers put in place of a count. */
static bool is_filler(uint64_t ticks)
{
	return ticks == 0 || ticks == UINT32_MAX || ticks == UINT64_MAX;
}

/* To wrap from the lower half would take 33 kJ between two readings, which no GPU uses. */
static bool could_wrap_from(uint64_t ticks)
{
	return ticks >= NARROW_RANGE / 2 && ticks < NARROW_RANGE;
}

static void add_count(struct gpu_energy *energy, const struct gpu_reading *reading,
		      double power_integral)
{
	uint64_t before = energy->last_ticks, now = reading->energy_ticks;

	/* Taken for a count, one filler among true readings would add a wrap, or years of use. */
	if (reading->joules_per_tick == 0 || (is_filler(now) && energy->first_time != 0))
		return;
	if (energy->first_time == 0 || (is_filler(before) && (before | now) >= NARROW_RANGE)) {
		energy->first_time = reading->time;
		energy->before_j = power_integral;
	} else if (now >= before) {
		energy->ticks += now - before;
	} else if (reading->may_wrap && could_wrap_from(before)) {
		energy->ticks += NARROW_RANGE - before + now;
	} else {
		energy->resets++;
	}
	energy->last_ticks = now;
	energy->last_time = reading->time;
	energy->joules_per_tick = reading->joules_per_tick;
	energy->since_j = 0;
}

void tally_add(struct gpu_tally *tally, const struct gpu_reading *reading)
{
	double integral_before = tally->level[GPU_POWER].integral;

	if (tally->first_time == 0)
		tally->first_time = reading->time;
	tally->last_time = reading->time;
	for (int level = 0; level < GPU_LEVEL_COUNT; level++)
		add_level(&tally->level[level], reading->time, reading->level[level]);
	tally->energy.since_j += tally->level[GPU_POWER].integral - integral_before;
	add_count(&tally->energy, reading, tally->level[GPU_POWER].integral);
}

double tally_peak(const struct gpu_level *level)
{
	return level->first_time != 0 ? level->peak : UNMEASURED;
}

double tally_mean(const struct gpu_level *level)
{
	if (level->last_time <= level->first_time)
		return tally_peak(level);
	return level->integral / (to_seconds(level->last_time) - to_seconds(level->first_time));
}

bool tally_has_counter(const struct gpu_tally *tally)
{
	return tally->energy.ticks > 0;
}

static double counted_joules(const struct gpu_energy *energy)
{
	return (double)energy->ticks * energy->joules_per_tick;
}

double tally_uncounted(const struct gpu_tally *tally)
{
	return tally->energy.before_j + tally->energy.since_j;
}

double tally_energy(const struct gpu_tally *tally)
{
	double integral = tally->level[GPU_POWER].integral;

	if (tally_has_counter(tally))
		return counted_joules(&tally->energy) + tally_uncounted(tally);
	return integral > 0 ? integral : UNMEASURED;
}

double tally_mean_power(const struct gpu_tally *tally)
{
	const struct gpu_energy *energy = &tally->energy;
	double span = to_seconds(energy->last_time) - to_seconds(energy->first_time);

	if (tally_peak(&tally->level[GPU_POWER]) > 0)
		return tally_mean(&tally->level[GPU_POWER]);
	return tally_has_counter(tally) && span > 0 ? counted_joules(energy) / span : UNMEASURED;
}
