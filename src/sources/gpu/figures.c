#include "config.h"

#include "sources/gpu/figures.h"

#include "base/buf.h"
#include "base/units.h"
#include "sources/gpu/gpu_stats.h"
#include "sources/gpu/vendor.h"

#include <stdio.h>
#include <stdlib.h>

/* The text report mentions readings that miss more than this share of the run. */
#define NOTABLE_MISS 0.02
/* A last reading as late as this, in seconds, was held up by another call. */
#define NOTABLE_DELAY 0.25
#define ABSOLUTE_ZERO_C (-273.15)

/* What may be said of a GPU: something about each figure, and then these. */
enum topic {
	TOPIC_LATE = FIGURE_COUNT,
	TOPIC_CUT_SHORT,
	TOPIC_CRASH, /* one for each quantity */
	TOPIC_COUNT = TOPIC_CRASH + GPU_QUANTITY_COUNT
};

struct remarks {
	struct remark {
		char text[2 * GPU_REASON_SIZE];
		bool warning;
	} on[TOPIC_COUNT];
	bool draws_no_power; /* of its own: another GPU's figure covers it */
};

/* One GPU on its way into the record. */
struct draft {
	const struct gpu_device *device;
	struct gpu_stats stats;
	int64_t start, end; /* the command's */
	double *figure;
	struct remarks *remarks;
};

PRINTF_LIKE(3, 4) static void say(struct draft *draft, int topic, const char *format, ...)
{
	struct remark *remark = &draft->remarks->on[topic];
	va_list args;

	va_start(args, format);
	vsnprintf(remark->text, sizeof(remark->text), format, args);
	va_end(args);
}

/* Why a reading of this quantity failed, or "". Print no more than GPU_REASON_SIZE of it. */
static const char *failure(const struct draft *draft, enum gpu_quantity quantity)
{
	return draft->device->trouble[quantity].reason;
}

static void set_level(struct draft *draft, enum gpu_figure figure, enum gpu_quantity quantity,
		      double (*summarize)(const struct gpu_level *))
{
	const char *reason = failure(draft, quantity);

	draft->figure[figure] = summarize(&draft->stats.level[quantity]);
	/* Such readings may have worked only for as long as there was nothing to read. */
	if (*reason && draft->figure[figure] == 0)
		draft->figure[figure] = UNMEASURED;
	if (*reason)
		say(draft, figure, "%s%.*s",
		    measured(draft->figure[figure]) ? "some readings are missing: " : "",
		    GPU_REASON_SIZE, reason);
}

static bool is_notable(const struct draft *draft, double missed)
{
	return missed > NOTABLE_MISS * to_seconds(draft->end - draft->start);
}

/* The seconds of the run that lie between two readings. Negative if both are outside it. */
static double within_run(const struct draft *draft, int64_t first, int64_t last)
{
	return to_seconds(MIN(last, draft->end)) - to_seconds(MAX(first, draft->start));
}

/* The readings begin before the command and end after it, and that time is not the command's. */
static void integrate_energy(struct draft *draft)
{
	const struct gpu_stats *stats = &draft->stats;
	const struct gpu_level *power = &stats->level[GPU_POWER];
	const char *reason = failure(draft, GPU_ENERGY);
	double covered = within_run(draft, power->first_time, power->last_time);
	double missed = within_run(draft, stats->first_time, stats->last_time) - covered;

	if (!*reason)
		reason = "the energy counter did not move";
	if (!(gpu_stats_peak(power) > 0) || covered < 0) {
		draft->figure[FIGURE_ENERGY] = UNMEASURED;
		say(draft, FIGURE_ENERGY, "no power readings to integrate: %.*s", GPU_REASON_SIZE,
		    reason);
		return;
	}
	draft->figure[FIGURE_ENERGY] = gpu_stats_mean(power) * covered;
	say(draft, FIGURE_ENERGY, "integrated from power readings%s%s: %.*s",
	    missed > 0 ? ", which miss " : "", missed > 0 ? units_seconds(missed).text : "",
	    GPU_REASON_SIZE, reason);
	draft->remarks->on[FIGURE_ENERGY].warning = is_notable(draft, missed);
}

static void count_energy(struct draft *draft)
{
	const struct gpu_stats *stats = &draft->stats;
	const struct gpu_energy *energy = &stats->energy;
	const char *reason = failure(draft, GPU_ENERGY);
	double delay = to_seconds(energy->last_time) - to_seconds(draft->end);

	draft->figure[FIGURE_ENERGY] = gpu_stats_energy(stats);
	if (energy->resets > 0) {
		say(draft, FIGURE_ENERGY,
		    "the counter was reset, so the use between two readings is missing");
	} else if (energy->first_time > stats->first_time || energy->last_time < stats->last_time) {
		bool made_up = gpu_stats_uncounted(stats) > 0;
		double missed = within_run(draft, stats->first_time, stats->last_time) -
				within_run(draft, energy->first_time, energy->last_time);
		say(draft, FIGURE_ENERGY, "part of the run is %s: %.*s",
		    made_up ? "integrated from power readings" : "missing", GPU_REASON_SIZE,
		    *reason ? reason : "the energy counter was blank");
		draft->remarks->on[FIGURE_ENERGY].warning = !made_up && is_notable(draft, missed);
	} else if (delay > NOTABLE_DELAY) {
		say(draft, FIGURE_ENERGY, "includes %s after the run, until the last reading",
		    units_seconds(delay).text);
		draft->remarks->on[FIGURE_ENERGY].warning = is_notable(draft, delay);
	}
}

static void withhold_power(struct draft *draft, const char *reason)
{
	static const enum gpu_figure figures[] = { FIGURE_MEAN_POWER, FIGURE_PEAK_POWER,
						   FIGURE_ENERGY };

	for (size_t i = 0; i < COUNT_OF(figures); i++) {
		draft->figure[figures[i]] = UNMEASURED;
		say(draft, figures[i], "%s", reason);
	}
	draft->remarks->draws_no_power = true;
}

static void set_power(struct draft *draft)
{
	double *figure = draft->figure;

	set_level(draft, FIGURE_PEAK_POWER, GPU_POWER, gpu_stats_peak);
	set_level(draft, FIGURE_MEAN_POWER, GPU_POWER, gpu_stats_mean);
	if (gpu_stats_has_counter(&draft->stats))
		count_energy(draft);
	else
		integrate_energy(draft);
	if (draft->device->identity.shares_card) {
		withhold_power(draft, "a partition of an earlier GPU's card, which counts once");
	} else if (figure[FIGURE_PEAK_POWER] == 0 && !gpu_stats_has_counter(&draft->stats)) {
		withhold_power(draft, "reads 0 W, as does the second die of a card whose first die "
				      "reports for both");
	} else if (!(figure[FIGURE_PEAK_POWER] > 0) && gpu_stats_has_counter(&draft->stats)) {
		figure[FIGURE_MEAN_POWER] = gpu_stats_mean_power(&draft->stats);
		say(draft, FIGURE_MEAN_POWER, "worked out from the energy counter");
		if (figure[FIGURE_PEAK_POWER] == 0)
			say(draft, FIGURE_PEAK_POWER, "the sensor reads 0 W");
		figure[FIGURE_PEAK_POWER] = UNMEASURED;
	}
}

static void say_missed(struct draft *draft, enum topic topic, double missed, const char *which,
		       const char *cause)
{
	double wall = to_seconds(draft->end - draft->start);

	if (missed <= 0)
		return;
	say(draft, topic, "the figures miss the %s %s of the run%s", which,
	    units_seconds(MIN(missed, wall)).text, cause);
	draft->remarks->on[topic].warning = is_notable(draft, missed);
}

static void set_figures(struct draft *draft)
{
	struct gpu_stats *stats = &draft->stats;
	int64_t start = draft->start, end = draft->end;

	if (stats->first_time == 0 || stats->first_time > end) {
		for (int figure = 0; figure < FIGURE_COUNT; figure++) {
			draft->figure[figure] = UNMEASURED;
			say(draft, figure, "not read before the command ended");
		}
		return;
	}
	set_power(draft);
	set_level(draft, FIGURE_PEAK_MEMORY, GPU_MEMORY, gpu_stats_peak);
	set_level(draft, FIGURE_TOTAL_MEMORY, GPU_TOTAL_MEMORY, gpu_stats_peak);
	set_level(draft, FIGURE_JOB_PEAK_MEMORY, GPU_JOB_MEMORY, gpu_stats_peak);
	set_level(draft, FIGURE_MEAN_BUSY, GPU_BUSY, gpu_stats_mean);
	set_level(draft, FIGURE_PEAK_TEMPERATURE, GPU_TEMPERATURE, gpu_stats_peak);

	say_missed(draft, TOPIC_LATE, to_seconds(stats->first_time) - to_seconds(start), "first",
		   ", when the library was not ready (--gpu waits for it)");
	say_missed(draft, TOPIC_CUT_SHORT, to_seconds(end) - to_seconds(stats->last_time), "last",
		   "");
}

static void check_figure(struct draft *draft, enum gpu_figure figure)
{
	double value = draft->figure[figure];

	if (measured(value) &&
	    !gpu_stats_is_plausible(figure == FIGURE_PEAK_TEMPERATURE ? value - ABSOLUTE_ZERO_C
								      : value)) {
		draft->figure[figure] = UNMEASURED;
		say(draft, figure, "the readings make no sense");
	} else if (!measured(value) && !draft->remarks->on[figure].text[0]) {
		say(draft, figure, "not read");
	}
}

static void draft_gpu(struct gpu *gpu, struct remarks *remarks, const struct gpu_device *device,
		      int64_t start, int64_t end)
{
	const struct gpu_identity *identity = &device->identity;
	struct draft draft = { device, gpu_device_stats(device), start, end, gpu->figure, remarks };

	snprintf(gpu->name, sizeof(gpu->name), "%.*s", GPU_NAME_SIZE - 1, identity->name);
	snprintf(gpu->pci, sizeof(gpu->pci), "%.*s", GPU_PCI_SIZE - 1, identity->pci);
	set_figures(&draft);
	for (int figure = 0; figure < FIGURE_COUNT; figure++)
		check_figure(&draft, figure);
	for (int quantity = 0; quantity < GPU_QUANTITY_COUNT; quantity++) {
		if (device->trouble[quantity].crashes == 0)
			continue;
		say(&draft, TOPIC_CRASH + quantity, "%.*s", GPU_REASON_SIZE,
		    failure(&draft, quantity));
		remarks->on[TOPIC_CRASH + quantity].warning = true;
	}
}

/* GPUs of which the same is said share a sentence. The remarks are used up. */
static void note_topic(struct record *record, struct remarks *remarks, int topic)
{
	char name[64] = GPUS_NOTE;

	if (topic < FIGURE_COUNT)
		snprintf(name, sizeof(name), GPUS_NOTE ".%s", gpu_figure_info[topic].name);
	for (size_t first = 0; first < record->gpu_count; first++) {
		const struct remark *remark = &remarks[first].on[topic];
		struct buf others = { 0 };
		if (!remark->text[0])
			continue;
		for (size_t i = first + 1; i < record->gpu_count; i++) {
			if (same(remarks[i].on[topic].text, remark->text)) {
				buf_printf(&others, ", %zu", i);
				remarks[i].on[topic].text[0] = '\0';
			}
		}
		(remark->warning ? record_warn : record_note)(record, name, REASON_FAILED,
							      "gpu %zu%s: %s", first,
							      buf_text(&others), remark->text);
		buf_free(&others);
	}
}

static void sum_energy(struct record *record, const struct remarks *remarks)
{
	const char *name = metric_info[METRIC_GPU_ENERGY].name;
	bool qualified = false, lacking = false;

	for (size_t i = 0; i < record->gpu_count; i++) {
		double joules = record->gpus[i].figure[FIGURE_ENERGY];
		record_observe(record, METRIC_GPU_ENERGY, joules);
		if (remarks[i].draws_no_power)
			continue;
		lacking |= !measured(joules);
		qualified |= remarks[i].on[FIGURE_ENERGY].text[0] != '\0';
	}
	if (!measured(record->metrics[METRIC_GPU_ENERGY]))
		record_note(record, name, REASON_FAILED,
			    "no GPU gave its energy; see " GPUS_NOTE ".energy_j");
	else if (lacking)
		record_note(record, name, REASON_LOWER_BOUND,
			    "some GPUs are left out; see " GPUS_NOTE ".energy_j");
	else if (qualified)
		record_note(record, name, REASON_ESTIMATED,
			    "not exact for every GPU; see " GPUS_NOTE ".energy_j");
}

void figures_record(struct record *record, const struct gpu_shm *shm, int64_t start, int64_t end)
{
	size_t counts[VENDOR_COUNT], total = 0;

	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		total += counts[vendor] = gpu_device_count(&shm->vendors[vendor]);
	if (total == 0)
		return;
	struct remarks *remarks = calloc(total, sizeof(*remarks));
	record->gpus = calloc(total, sizeof(*record->gpus));
	if (!remarks || !record->gpus) {
		record_warn(record, GPUS_NOTE, REASON_OUT_OF_MEMORY, "out of memory");
		free(remarks);
		return;
	}
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		for (size_t i = 0; i < counts[vendor]; i++) {
			struct gpu *gpu = &record->gpus[record->gpu_count];
			snprintf(gpu->vendor, sizeof(gpu->vendor), "%s", vendor_info[vendor].name);
			draft_gpu(gpu, &remarks[record->gpu_count++],
				  &shm->vendors[vendor].devices[i], start, end);
		}
	}
	sum_energy(record, remarks);
	for (int topic = 0; topic < TOPIC_COUNT; topic++)
		note_topic(record, remarks, topic);
	free(remarks);
}
