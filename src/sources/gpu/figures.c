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

/* What a note on one GPU can be about: each figure, and then these. */
enum topic {
	TOPIC_LATE = FIGURE_COUNT,
	TOPIC_CUT_SHORT,
	TOPIC_CRASH, /* one for each quantity */
	TOPIC_COUNT = TOPIC_CRASH + GPU_QUANTITY_COUNT
};

struct gpu_notes {
	struct gpu_note {
		char text[2 * GPU_ERROR_SIZE];
		enum reason reason;
		bool warning;
	} on[TOPIC_COUNT];
	bool draws_no_power; /* of its own: another GPU's figure covers it */
};

/* One GPU on its way into the record. */
struct gpu_summary {
	const struct gpu_device *device;
	struct gpu_stats stats;
	int64_t start, end; /* the command's */
	double *figure;
	struct gpu_notes *notes;
};

PRINTF_LIKE(4, 5)
static void set_note(struct gpu_summary *summary, int topic, enum reason reason, const char *format,
		     ...)
{
	struct gpu_note *note = &summary->notes->on[topic];
	va_list args;

	va_start(args, format);
	vsnprintf(note->text, sizeof(note->text), format, args);
	va_end(args);
	note->reason = reason;
}

/* Why a reading of this quantity failed; `otherwise`, which may be "", if none did. */
static struct error failure(const struct gpu_summary *summary, enum gpu_quantity quantity,
			    const char *otherwise)
{
	const struct gpu_call_error *error = &summary->device->errors[quantity];
	struct error why;

	if (*error->text)
		error_set_reason(&why, reason_checked(error->reason), 0, "%.*s", GPU_ERROR_SIZE,
				 error->text);
	else
		error_set_reason(&why, REASON_NOT_SUPPORTED, 0, "%s", otherwise);
	return why;
}

static void set_level(struct gpu_summary *summary, enum gpu_figure figure,
		      enum gpu_quantity quantity, double (*summarize)(const struct gpu_level *))
{
	struct error why = failure(summary, quantity, "");

	summary->figure[figure] = summarize(&summary->stats.level[quantity]);
	if (!*why.text)
		return;
	/* A 0 beside a failure is not trusted: the call may work only while the GPU is unused. */
	if (summary->figure[figure] == 0)
		summary->figure[figure] = UNMEASURED;
	if (measured(summary->figure[figure]))
		set_note(summary, figure, REASON_PART_OF_RUN, "some readings are missing: %s",
			 why.text);
	else
		set_note(summary, figure, why.reason, "%s", why.text);
}

static bool is_notable(const struct gpu_summary *summary, double missed)
{
	return missed > NOTABLE_MISS * to_seconds(summary->end - summary->start);
}

/* The seconds of the run that lie between two readings. Negative if both are outside it. */
static double within_run(const struct gpu_summary *summary, int64_t first, int64_t last)
{
	return to_seconds(MIN(last, summary->end)) - to_seconds(MAX(first, summary->start));
}

/* The readings begin before the command and end after it, and that time is not the command's. */
static void integrate_energy(struct gpu_summary *summary)
{
	const struct gpu_stats *stats = &summary->stats;
	const struct gpu_level *power = &stats->level[GPU_POWER];
	struct error why = failure(summary, GPU_ENERGY, "the energy counter did not move");
	double covered = within_run(summary, power->first_time, power->last_time);
	double missed = within_run(summary, stats->first_time, stats->last_time) - covered;

	if (!(gpu_stats_peak(power) > 0) || covered < 0) {
		summary->figure[FIGURE_ENERGY] = UNMEASURED;
		set_note(summary, FIGURE_ENERGY, why.reason, "no power readings to integrate: %s",
			 why.text);
		return;
	}
	summary->figure[FIGURE_ENERGY] = gpu_stats_mean(power) * covered;
	set_note(summary, FIGURE_ENERGY, REASON_ESTIMATED, "integrated from power readings%s%s: %s",
		 missed > 0 ? ", which miss " : "", missed > 0 ? units_seconds(missed).text : "",
		 why.text);
	summary->notes->on[FIGURE_ENERGY].warning = is_notable(summary, missed);
}

static void count_energy(struct gpu_summary *summary)
{
	const struct gpu_stats *stats = &summary->stats;
	const struct gpu_energy *energy = &stats->energy;
	struct error why = failure(summary, GPU_ENERGY, "the energy counter was blank");
	double delay = to_seconds(energy->last_time) - to_seconds(summary->end);

	summary->figure[FIGURE_ENERGY] = gpu_stats_energy(stats);
	if (energy->resets > 0) {
		set_note(summary, FIGURE_ENERGY, REASON_LOWER_BOUND,
			 "the counter was reset, so the use between two readings is missing");
	} else if (energy->first_time > stats->first_time || energy->last_time < stats->last_time) {
		bool integrated = gpu_stats_uncounted(stats) > 0;
		double missed = within_run(summary, stats->first_time, stats->last_time) -
				within_run(summary, energy->first_time, energy->last_time);
		set_note(summary, FIGURE_ENERGY, integrated ? REASON_ESTIMATED : REASON_PART_OF_RUN,
			 "part of the run is %s: %s",
			 integrated ? "integrated from power readings" : "missing", why.text);
		summary->notes->on[FIGURE_ENERGY].warning =
			!integrated && is_notable(summary, missed);
	} else if (delay > NOTABLE_DELAY) {
		set_note(summary, FIGURE_ENERGY, REASON_NOT_JOB_ALONE,
			 "includes %s after the run, until the last reading",
			 units_seconds(delay).text);
		summary->notes->on[FIGURE_ENERGY].warning = is_notable(summary, delay);
	}
}

static void omit_power(struct gpu_summary *summary, enum reason reason, const char *text)
{
	static const enum gpu_figure figures[] = { FIGURE_MEAN_POWER, FIGURE_PEAK_POWER,
						   FIGURE_ENERGY };

	for (size_t i = 0; i < COUNT_OF(figures); i++) {
		summary->figure[figures[i]] = UNMEASURED;
		set_note(summary, figures[i], reason, "%s", text);
	}
	summary->notes->draws_no_power = true;
}

static void set_power(struct gpu_summary *summary)
{
	double *figure = summary->figure;

	set_level(summary, FIGURE_PEAK_POWER, GPU_POWER, gpu_stats_peak);
	set_level(summary, FIGURE_MEAN_POWER, GPU_POWER, gpu_stats_mean);
	if (gpu_stats_has_counter(&summary->stats))
		count_energy(summary);
	else
		integrate_energy(summary);
	if (summary->device->identity.shares_card) {
		omit_power(summary, REASON_GPU_PARTITION,
			   "a partition of an earlier GPU's card, which counts once");
	} else if (figure[FIGURE_PEAK_POWER] == 0 && !gpu_stats_has_counter(&summary->stats)) {
		omit_power(summary, REASON_GPU_SECOND_DIE,
			   "reads 0 W, as does the second die of a card whose first die "
			   "reports for both");
	} else if (!(figure[FIGURE_PEAK_POWER] > 0) && gpu_stats_has_counter(&summary->stats)) {
		figure[FIGURE_MEAN_POWER] = gpu_stats_mean_power(&summary->stats);
		set_note(summary, FIGURE_MEAN_POWER, REASON_ESTIMATED,
			 "worked out from the energy counter");
		if (figure[FIGURE_PEAK_POWER] == 0)
			set_note(summary, FIGURE_PEAK_POWER, REASON_NOT_SUPPORTED,
				 "the sensor reads 0 W");
		figure[FIGURE_PEAK_POWER] = UNMEASURED;
	}
}

static void note_missed(struct gpu_summary *summary, enum topic topic, double missed,
			const char *which, const char *cause)
{
	double wall = to_seconds(summary->end - summary->start);

	if (missed <= 0)
		return;
	set_note(summary, topic, REASON_PART_OF_RUN, "the figures miss the %s %s of the run%s",
		 which, units_seconds(MIN(missed, wall)).text, cause);
	summary->notes->on[topic].warning = is_notable(summary, missed);
}

static void set_figures(struct gpu_summary *summary)
{
	struct gpu_stats *stats = &summary->stats;
	int64_t start = summary->start, end = summary->end;

	if (stats->first_time == 0 || stats->first_time > end) {
		for (int figure = 0; figure < FIGURE_COUNT; figure++) {
			summary->figure[figure] = UNMEASURED;
			set_note(summary, figure, REASON_ENDED_EARLY,
				 "not read before the command ended");
		}
		return;
	}
	set_power(summary);
	set_level(summary, FIGURE_PEAK_MEMORY, GPU_MEMORY, gpu_stats_peak);
	set_level(summary, FIGURE_TOTAL_MEMORY, GPU_TOTAL_MEMORY, gpu_stats_peak);
	set_level(summary, FIGURE_JOB_PEAK_MEMORY, GPU_JOB_MEMORY, gpu_stats_peak);
	set_level(summary, FIGURE_MEAN_BUSY, GPU_BUSY, gpu_stats_mean);
	set_level(summary, FIGURE_PEAK_TEMPERATURE, GPU_TEMPERATURE, gpu_stats_peak);

	note_missed(summary, TOPIC_LATE, to_seconds(stats->first_time) - to_seconds(start), "first",
		    ", when the library was not ready (--gpu waits for it)");
	note_missed(summary, TOPIC_CUT_SHORT, to_seconds(end) - to_seconds(stats->last_time),
		    "last", "");
}

static void check_figure(struct gpu_summary *summary, enum gpu_figure figure)
{
	double value = summary->figure[figure];

	if (measured(value) &&
	    !gpu_stats_is_plausible(figure == FIGURE_PEAK_TEMPERATURE ? value - ABSOLUTE_ZERO_C
								      : value)) {
		summary->figure[figure] = UNMEASURED;
		set_note(summary, figure, REASON_FAILED, "the readings make no sense");
	} else if (!measured(value) && !summary->notes->on[figure].text[0]) {
		set_note(summary, figure, REASON_FAILED, "not read");
	}
}

static void summarize_gpu(struct gpu *gpu, struct gpu_notes *notes, const struct gpu_device *device,
			  int64_t start, int64_t end)
{
	const struct gpu_identity *identity = &device->identity;
	struct gpu_summary summary = { device, gpu_device_stats(device), start, end, gpu->figure,
				       notes };

	snprintf(gpu->name, sizeof(gpu->name), "%.*s", GPU_NAME_SIZE - 1, identity->name);
	snprintf(gpu->pci, sizeof(gpu->pci), "%.*s", GPU_PCI_SIZE - 1, identity->pci);
	set_figures(&summary);
	for (int figure = 0; figure < FIGURE_COUNT; figure++)
		check_figure(&summary, figure);
	for (int quantity = 0; quantity < GPU_QUANTITY_COUNT; quantity++) {
		if (device->errors[quantity].crashes == 0)
			continue;
		struct error why = failure(&summary, quantity, "");
		set_note(&summary, TOPIC_CRASH + quantity, REASON_LIBRARY_CRASHED, "%s", why.text);
		notes->on[TOPIC_CRASH + quantity].warning = true;
	}
}

enum reason gpu_reasons_join(enum reason first, enum reason second)
{
	static const enum reason ranked[] = { REASON_GPUS_HIDDEN,   REASON_GPUS_DENIED,
					      REASON_NO_NVML,       REASON_PID_NAMESPACE,
					      REASON_GPU_PARTITION, REASON_GPU_SECOND_DIE };

	for (size_t i = 0; i < COUNT_OF(ranked); i++)
		if (first == ranked[i] || second == ranked[i])
			return ranked[i];
	return first != REASON_NONE ? first : second;
}

/* GPUs whose notes are the same share one sentence. The repeats are cleared from `notes`. */
static void note_topic(struct record *record, struct gpu_notes *notes, int topic)
{
	char name[64] = GPUS_NOTE;
	enum reason reason = REASON_NONE;

	if (topic < FIGURE_COUNT)
		snprintf(name, sizeof(name), GPUS_NOTE ".%s", gpu_figure_info[topic].name);
	for (size_t i = 0; i < record->gpu_count; i++)
		reason = gpu_reasons_join(reason, notes[i].on[topic].reason);
	for (size_t first = 0; first < record->gpu_count; first++) {
		const struct gpu_note *note = &notes[first].on[topic];
		struct buf others = { 0 };
		if (!note->text[0])
			continue;
		for (size_t i = first + 1; i < record->gpu_count; i++) {
			if (same(notes[i].on[topic].text, note->text)) {
				buf_printf(&others, ", %zu", i);
				notes[i].on[topic].text[0] = '\0';
			}
		}
		record_add_note(record, note->warning, name, reason, "gpu %zu%s: %s", first,
				buf_text(&others), note->text);
		buf_free(&others);
	}
}

static void note_metric(struct record *record, enum metric metric, enum gpu_figure figure)
{
	const char *name = metric_info[metric].name, *source = gpu_figure_info[figure].name;
	size_t lacking = 0;

	for (size_t i = 0; i < record->gpu_count; i++)
		lacking += !measured(record->gpus[i].figure[figure]);
	if (lacking == record->gpu_count)
		record_note(record, name, REASON_NOT_SUPPORTED,
			    "no GPU gave it; see " GPUS_NOTE ".%s", source);
	else if (lacking > 0)
		record_note(record, name, REASON_ESTIMATED,
			    "some GPUs are left out; see " GPUS_NOTE ".%s", source);
}

static void note_other_users(struct record *record, const struct gpu_shm *shm)
{
	bool has_other_users = false;

	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++)
		has_other_users |= shm->vendors[vendor].has_other_users;
	if (has_other_users &&
	    gpus_fold(record->gpus, record->gpu_count, FIGURE_JOB_PEAK_MEMORY, FOLD_MAX) == 0)
		record_note(record, metric_info[METRIC_GPU_BUSY].name, REASON_NOT_JOB_ALONE,
			    "other programs held memory on the GPUs, and the job held none");
}

static void note_energy(struct record *record, const struct gpu_notes *notes)
{
	const char *name = metric_info[METRIC_GPU_ENERGY].name;
	bool inexact = false, lacking = false;

	for (size_t i = 0; i < record->gpu_count; i++) {
		double joules = record->gpus[i].figure[FIGURE_ENERGY];
		if (notes[i].draws_no_power)
			continue;
		lacking |= !measured(joules);
		inexact |= notes[i].on[FIGURE_ENERGY].text[0] != '\0';
	}
	if (!measured(record->metrics[METRIC_GPU_ENERGY]))
		record_note(record, name, REASON_NO_GPU_ENERGY,
			    "no GPU gave its energy; see " GPUS_NOTE ".energy_j");
	else if (lacking)
		record_note(record, name, REASON_LOWER_BOUND,
			    "some GPUs are left out; see " GPUS_NOTE ".energy_j");
	else if (inexact)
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
	struct gpu_notes *notes = calloc(total, sizeof(*notes));
	record->gpus = calloc(total, sizeof(*record->gpus));
	if (!notes || !record->gpus) {
		record_warn(record, GPUS_NOTE, REASON_OUT_OF_MEMORY, "out of memory");
		free(notes);
		return;
	}
	for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
		for (size_t i = 0; i < counts[vendor]; i++) {
			struct gpu *gpu = &record->gpus[record->gpu_count];
			snprintf(gpu->vendor, sizeof(gpu->vendor), "%s", vendor_info[vendor].name);
			summarize_gpu(gpu, &notes[record->gpu_count++],
				      &shm->vendors[vendor].devices[i], start, end);
		}
	}
	gpus_set_metrics(record->metrics, record->gpus, record->gpu_count);
	note_energy(record, notes);
	note_other_users(record, shm);
	note_metric(record, METRIC_GPU_PEAK_MEMORY, FIGURE_PEAK_MEMORY);
	note_metric(record, METRIC_GPU_BUSY, FIGURE_MEAN_BUSY);
	for (int topic = 0; topic < TOPIC_COUNT; topic++)
		note_topic(record, notes, topic);
	free(notes);
}
