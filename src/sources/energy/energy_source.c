/* The energy of the CPU's sockets while the command runs, whoever uses them. */
#include "config.h"

#include "base/clock.h"
#include "base/units.h"
#include "sources/energy/rapl.h"
#include "sources/sources.h"

/* Samples only have to see each wrap. */
#define SHORTEST_INTERVAL (50 * MILLISECOND)
/* More than any socket draws for long. */
#define HIGHEST_POWER_W 600

struct energy_state {
	struct rapl rapl;
	double joules;
	int64_t read_at, longest_gap;
	/* Only the last reading has to succeed, since the counters are cumulative. */
	bool failed;
	struct error failure;
};

static void take_reading(struct energy_state *energy)
{
	int64_t now = clock_now();

	energy->failed = rapl_read(&energy->rapl, &energy->joules, &energy->failure) < 0;
	if (energy->failed)
		return;
	energy->longest_gap = MAX(energy->longest_gap, now - energy->read_at);
	energy->read_at = now;
}

static enum source_opening energy_open(void *state, struct job *job, struct error *err)
{
	struct energy_state *energy = state;

	if (rapl_open(&energy->rapl, err) < 0) {
		record_explain(job->record, NEED_ENERGY, err->reason, err->text);
		return SOURCE_IDLE;
	}
	energy->read_at = clock_now();
	return SOURCE_READY;
}

/* Starts again from 0: sources that opened later may have taken seconds. */
static void energy_before_start(void *state, struct job *job UNUSED)
{
	struct energy_state *energy = state;

	take_reading(energy);
	energy->joules = 0;
	energy->longest_gap = 0;
}

static void energy_sample(void *state, struct job *job UNUSED, struct sample *sample UNUSED)
{
	struct energy_state *energy = state;

	if (clock_now() - energy->read_at >= SHORTEST_INTERVAL)
		take_reading(energy);
}

static void read_at_end(struct energy_state *energy, const struct job *job)
{
	if (job->ended && energy->read_at < job->end)
		take_reading(energy);
}

/* Reads as soon as the command ends: sources that finish before this one may take seconds. */
static void energy_after_reap(void *state, struct job *job, pid_t pid UNUSED,
			      const struct rusage *usage UNUSED)
{
	read_at_end(state, job);
}

static void energy_finish(void *state, struct job *job)
{
	const char *name = metric_info[METRIC_CPU_ENERGY].name;
	struct energy_state *energy = state;
	struct record *record = job->record;

	read_at_end(energy, job);
	if (energy->failed || energy->joules == 0) {
		if (!energy->failed)
			error_set_reason(&energy->failure, REASON_NO_RAPL, 0,
					 "the RAPL energy counters did not move");
		record_explain(record, NEED_ENERGY, energy->failure.reason, energy->failure.text);
		return;
	}
	record_observe(record, METRIC_CPU_ENERGY, energy->joules);
	record_note(record, name, REASON_NOT_JOB_ALONE, "the whole CPU sockets, not the job alone");

	double gap = to_seconds(energy->longest_gap);
	if (gap * HIGHEST_POWER_W > rapl_range(&energy->rapl))
		record_warn(record, name, REASON_LOWER_BOUND,
			    "may be too low: in %s without a sample, a counter can wrap unseen",
			    units_seconds(gap).text);
}

static void energy_close(void *state, struct job *job UNUSED)
{
	struct energy_state *energy = state;

	rapl_close(&energy->rapl);
}

const struct source energy_source = {
	.name = "energy",
	.serves = NEED_ENERGY,
	.state_size = sizeof(struct energy_state),
	.open = energy_open,
	.before_start = energy_before_start,
	.sample = energy_sample,
	.after_reap = energy_after_reap,
	.finish = energy_finish,
	.close = energy_close,
};
