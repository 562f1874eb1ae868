/*
 * One libFuzzer program for all parsers. The variable FUZZ_TARGET chooses among them, and each has
 * its first inputs in seeds/.
 */
#ifndef TIMEM_TESTS_FUZZ_H
#define TIMEM_TESTS_FUZZ_H

#include "base/buf.h"
#include "record/record.h"

struct input {
	const uint8_t *bytes;
	size_t size;
	/* The same, split at its NULs. Each is a block of its own, so that ASan sees an overrun. */
	char **words;
	size_t count, taken;
};

/* The next word, or "" after the last. */
const char *take(struct input *input);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* clang-format off */
#define TARGETS(X) \
	X(options) X(format) X(quantity) X(text) X(csv) X(python) \
	X(proc) X(limits) X(launcher) X(devices) X(energy) X(elf) \
	X(event) X(formula) X(answer) \
	X(gpu_shm) X(preload_shm) X(kernels_shm) \
	X(ring) X(unwind) X(names) \
	X(record) X(stream) X(report)
/* clang-format on */

#define DECLARE_TARGET(name) void fuzz_##name(struct input *input);
TARGETS(DECLARE_TARGET)

/*
 * While it is closed, the code under test sees nothing of this machine. Each file that it opens
 * holds the input's next word, and the only directories are the fixtures' PMUs.
 */
void sandbox_close(struct input *input);
void sandbox_open(void);
/* Makes the leading words that have a "=" the whole environment, and takes them. */
void sandbox_take_variables(struct input *input);
/* A real file with these bytes, to be closed. */
int sandbox_file(const void *bytes, size_t size);

/* Well-formed UTF-8 with no control characters but those in `allowed`. */
void require_harmless(const char *text, const char *allowed);
/* One value, or several in a row. */
void require_json(const struct buf *text);
/* Each row has as many cells as the first, and no cell of a later one is a formula. */
void require_csv(const char *text);
/* The seeds' markup has "zz" for the names of its elements and attributes. None may get through. */
void require_page(const char *page);
/* Writes the record in every form, and checks what each promises. */
void require_sound_outputs(const struct record *record);
/* With a command, and times. */
void record_of_a_run(struct record *record);

/* True if a record may speak of thousands of ranks. To list those that are missing takes long. */
bool has_huge_job(const struct input *input);
/* Changes some values of one of the JSON texts. Returns the new size, or 0 if it cannot. */
size_t mutate_json(uint8_t *bytes, size_t size, size_t most, unsigned seed);

#endif
