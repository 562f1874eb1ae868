#include "config.h"

#include "programs/report/foreign.h"

#include "record/json/read.h"

#define LOOKED_AT (4 * KIB)
#define USE_JSON "; records are what timem --json writes"

static const struct {
	bool is_at_start;
	const char *mark, *what;
} kinds[] = {
	{ true, "\x1f\x8b", "it is compressed; pipe it through zcat" },
	{ true, "\xfd\x37zXZ", "it is compressed; pipe it through xzcat" },
	{ true, "\x28\xb5\x2f\xfd", "it is compressed; pipe it through zstdcat" },
	{ true, "BZh", "it is compressed; pipe it through bzcat" },
	{ true, "timem:", "it is a report" USE_JSON },
	{ true, "command,", "it is CSV" USE_JSON },
	{ true, "time_s,", "it is a timeline" USE_JSON },
	{ true, "<!", "it is a page" USE_JSON },
	{ true, "[[", "it is nested too deep" },
	{ true, "PERFILE2", "it is from perf record" USE_JSON },
	{ false, "Command being timed:", "it is the text of GNU time -v" USE_JSON },
	{ false, "maxresident)k", "it is the text of GNU time" USE_JSON },
	{ false, "  maximum resident set size", "it is the text of BSD time -l" USE_JSON },
	{ false, "\nsys\t", "it is the text of a shell's time" USE_JSON },
	{ false, "\nsys ", "it is the text of time -p" USE_JSON },
	{ false, "Performance counter stats", "it is the text of perf stat" USE_JSON },
	{ false, "]> Measurement totals", "it is the text of the original timem" USE_JSON },
	{ false, "\"traceEvents\"", "it is a trace" USE_JSON },
	{ false, "\"stddev\":", "it is from hyperfine, or a comparison" USE_JSON },
	{ false, "\"Avg\":", "it is from prmon" USE_JSON },
};

void foreign_describe(const char *text, size_t len, struct error *err)
{
	const char *next_object = memmem(text, MIN(len, LOOKED_AT), "\n{", 2);

	len = next_object ? (size_t)(next_object - text) : MIN(len, LOOKED_AT);
	error_set(err, 0, NOT_A_RECORD);
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		size_t mark_len = strlen(kinds[i].mark);
		if (memmem(text, kinds[i].is_at_start ? MIN(len, mark_len) : len, kinds[i].mark,
			   mark_len)) {
			error_set(err, 0, NOT_A_RECORD ": %s", kinds[i].what);
			return;
		}
	}
}
