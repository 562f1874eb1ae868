#include "config.h"

#include "output/compat/bsd.h"

#include <inttypes.h>

static void add_readable(struct buf *out, uint64_t centis)
{
	static const struct {
		uint64_t centis;
		char letter;
	} parts[] = { { 8640000, 'd' }, { 360000, 'h' }, { 6000, 'm' } };

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		if (centis >= parts[i].centis)
			buf_printf(out, "%" PRIu64 "%c", centis / parts[i].centis, parts[i].letter);
		centis %= parts[i].centis;
	}
	buf_printf(out, "%d.%02ds", (int)(centis / 100), (int)(centis % 100));
}

void bsd_times(struct buf *out, const struct record *record, bool readable)
{
	static const struct {
		enum metric metric;
		const char *label;
	} times[] = { { METRIC_WALL, "real" }, { METRIC_USER, "user" }, { METRIC_SYS, "sys" } };

	for (size_t i = 0; i < COUNT_OF(times); i++) {
		uint64_t centis = record_whole(record, times[i].metric, 1e6) / 10000;
		if (readable) {
			buf_puts(out, i > 0 ? "\t\t" : "\t");
			add_readable(out, centis);
		} else {
			buf_printf(out, "%s%9" PRIu64 ".%02d", i > 0 ? " " : "", centis / 100,
				   (int)(centis % 100));
		}
		buf_printf(out, " %s", times[i].label);
	}
	buf_putc(out, '\n');
}

static void add_figure(struct buf *out, double value, const char *label)
{
	buf_printf(out, "%20.0f  %s\n", value, label);
}

static void add_if_counted(struct buf *out, const struct record *record, const char *event,
			   const char *label)
{
	const struct counter *counter = record_find_counter(record, event);

	if (counter && counter->value > 0)
		add_figure(out, counter->value, label);
}

void bsd_usage(struct buf *out, const struct record *record)
{
	/* A unit of 0 marks a figure that Linux does not keep. */
	static const struct {
		const char *label;
		enum metric metric;
		uint64_t unit;
	} figures[] = {
		{ "maximum resident set size", METRIC_MAX_RSS, 1 },
		{ .label = "average shared memory size" },
		{ .label = "average unshared data size" },
		{ .label = "average unshared stack size" },
		{ "page reclaims", METRIC_MINOR_FAULTS, 1 },
		{ "page faults", METRIC_MAJOR_FAULTS, 1 },
		{ .label = "swaps" },
		{ "block input operations", METRIC_DISK_READ, 512 },
		{ "block output operations", METRIC_DISK_WRITTEN, 512 },
		{ .label = "messages sent" },
		{ .label = "messages received" },
		{ .label = "signals received" },
		{ "voluntary context switches", METRIC_VOLUNTARY_SWITCHES, 1 },
		{ "involuntary context switches", METRIC_INVOLUNTARY_SWITCHES, 1 },
	};

	for (size_t i = 0; i < COUNT_OF(figures); i++) {
		uint64_t unit = figures[i].unit;
		uint64_t value = unit ? record_whole(record, figures[i].metric, 1) / unit : 0;
		add_figure(out, (double)value, figures[i].label);
	}
	add_if_counted(out, record, "PAPI_TOT_INS", "instructions retired");
	add_if_counted(out, record, "PAPI_TOT_CYC", "cycles elapsed");
	if (record->metrics[METRIC_PEAK_MEMORY] > 0)
		add_figure(out, record->metrics[METRIC_PEAK_MEMORY], "peak memory footprint");
}
