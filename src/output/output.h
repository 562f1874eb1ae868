/* The interface of every output. Outputs make text; the programs put it into files. */
#ifndef TIMEM_OUTPUT_OUTPUT_H
#define TIMEM_OUTPUT_OUTPUT_H

#include "base/buf.h"
#include "record/json/timemory_units.h"
#include "record/record.h"

enum output_kind {
#define OUTPUT(id, ...) OUTPUT_##id,
#include "output/outputs.def"
#undef OUTPUT
	/* -o names one of these two. */
	OUTPUT_TIMEMORY,
	OUTPUT_TEXT,
	OUTPUT_KINDS
};

/* For the original timem's JSON: its member "config", and the units to use. */
struct timemory_config {
	const char *program;
	bool entry_for_each_rank;
	bool use_shell, use_mpi, use_papi, use_sample, debug;
	int verbose;
	const char *shell, *shell_flags;
	double sample_freq, sample_delay;
	size_t buffer_size;
	const struct timemory_unit *memory_unit, *time_unit; /* NULL for MB and sec */
};

/* How the outputs are to look. */
struct output_options {
	enum layout {
		LAYOUT_NONE,
		LAYOUT_OWN,
		LAYOUT_GNU,
		LAYOUT_BSD
	} layout;           /* of the text */
	const char *format; /* for LAYOUT_GNU */
	bool append, quiet, colour;
	bool all, on_terminal; /* on a terminal, minor rows fold away unless `all` is set */
	bool flat;             /* regions are summed by name, and not shown as a tree */
	bool bsd_long, bsd_readable;
	bool each_rank, programs; /* add these tables to the text */
	const struct field *rows; /* the list that has a row of CSV for each element; or NULL */
	struct timemory_config timemory;
};

/* One output in the making. Starts zeroed, but for its options. */
struct output {
	const struct output_options *options;
	struct buf text;
	struct buf warning; /* for stderr */
	const char *header; /* the start of the file that the text is added to; or NULL */
	void *state;        /* for `add` and `end`: `state_size` zeroed bytes */
};

/* Only `write` is required. */
struct output_format {
	unsigned needs;       /* enum need: what must be measured for it */
	bool can_append;      /* -a adds to its file, instead of replacing that */
	bool is_whole_record; /* if its file cannot be written, the record goes to stderr */
	void (*write)(struct output *output, const struct record *record);

	/* Set if `write` follows the header of a file. Says what is wrong with one, or NULL. */
	const char *(*check_header)(const char *header);

	/* timem calls these while the job runs, in place of `write`, which timem-report calls. */
	void (*write_header)(struct buf *out);
	void (*write_row)(struct buf *out, const struct row *row);

	/* For several records in one file. The caller may empty the text between calls. */
	size_t state_size;
	void (*add)(struct output *output, const struct record *record);
	void (*end)(struct output *output);
};

#define OUTPUT(id, name, ...) extern const struct output_format name##_output;
#include "output/outputs.def"
#undef OUTPUT
extern const struct output_format timemory_output, text_output;

#endif
