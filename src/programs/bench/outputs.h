/* The outputs of timem-bench. All but the records need a result. */
#ifndef TIMEM_PROGRAMS_BENCH_OUTPUTS_H
#define TIMEM_PROGRAMS_BENCH_OUTPUTS_H

#include "programs/bench/results.h"

typedef void bench_writer(struct buf *out, const struct results *results);

bench_writer bench_text, bench_page, bench_records;
/* In the shapes that hyperfine has. */
bench_writer export_json, export_csv, export_markdown, export_asciidoc, export_orgmode;

#endif
