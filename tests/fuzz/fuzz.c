#include "config.h"

#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

static void (*target)(struct input *input);

void fuzz_fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
	abort();
}

const char *take(struct input *input)
{
	return input->taken < input->count ? input->words[input->taken++] : "";
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *chosen = getenv("FUZZ_TARGET");

	(void)argc;
	(void)argv;
#define CHOOSE(name) target = chosen && same(chosen, #name) ? fuzz_##name : target;
	TARGETS(CHOOSE)
	if (target)
		return 0;
#define LIST(name) " " #name
	fputs("set FUZZ_TARGET to one of:" TARGETS(LIST) "\n", stderr);
	exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct input input = { bytes, size, calloc(size + 1, sizeof(char *)), 0, 0 };

	REQUIRE(input.words);
	for (size_t at = 0; at < size; at += strlen(input.words[input.count++]) + 1) {
		input.words[input.count] = strndup((const char *)bytes + at, size - at);
		REQUIRE(input.words[input.count]);
	}
	sandbox_close(&input);
	target(&input);
	sandbox_open();
	for (size_t i = 0; i < input.count; i++)
		free(input.words[i]);
	free(input.words);
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
	/* Most changes of single bytes would only try jansson. */
	bool takes_json = target == fuzz_record || target == fuzz_report;
	size_t changed = takes_json && seed % 8 ? mutate_json(bytes, size, most, seed) : 0;

	return changed ? changed : LLVMFuzzerMutate(bytes, size, most);
}
