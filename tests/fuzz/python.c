/*
 * The reading of CPython's memory. It starts from a sound interpreter, of the version that the
 * first byte chooses. Each five bytes after that damage it, or take a sample.
 */
#include "config.h"

#include "fuzz.h"

#include "programs/sampler/python_pairing.h"

#include <stdlib.h>

#define BASE UINT64_C(0x10000)
#define FUNCTIONS 3

/* Offsets in the memory. Each function has a frame, a code object and a name. */
enum {
	RUNTIME = 0,
	THREAD = 1024,
	CFRAME = 1280,
	SHIM = 1344,
	TYPE = 1472,
	FUNCTION = 1536,
	CODE = 128,
	NAME = 416,
	FUNCTION_SIZE = 512,
	INTERPRETER = 3072,
	MEMORY_SIZE = 12288
};

static unsigned char memory[MEMORY_SIZE];

static size_t read_memory(const void *source UNUSED, uint64_t address, void *to, size_t size)
{
	if (address - BASE >= MEMORY_SIZE)
		return 0;
	size = MIN(size, MEMORY_SIZE - (address - BASE));
	memcpy(to, memory + (address - BASE), size);
	return size;
}

static void put(int structure, int member, uint64_t value, size_t size)
{
	if (member != NO)
		memcpy(memory + structure + member, &value, size);
}

static void point(int structure, int member, int target)
{
	put(structure, member, BASE + (uint64_t)target, 8);
}

static int running_pointer(const struct python_layout *layout, int function)
{
	return FUNCTION + function * FUNCTION_SIZE + CODE + MAX(layout->code_bytecode, 0);
}

/* The functions "a", "b" and "c", each called by the next. */
static void build_interpreter(const struct python_layout *layout)
{
	memset(memory, 0, sizeof(memory));
	point(RUNTIME, layout->runtime_interpreters, INTERPRETER);
	point(INTERPRETER, layout->interpreter_threads, THREAD);
	point(THREAD, layout->thread_frame, layout->cframe_frame == NO ? FUNCTION : CFRAME);
	point(CFRAME, layout->cframe_frame, FUNCTION);
	put(SHIM, layout->frame_owner, (uint64_t)layout->shim_owner, 1);
	point(TYPE, layout->type_name, TYPE + 56);
	memcpy(memory + TYPE + 56, "code", sizeof("code"));
	for (int i = 0; i < FUNCTIONS; i++) {
		int frame = FUNCTION + i * FUNCTION_SIZE, code = frame + CODE, name = frame + NAME;

		if (i + 1 < FUNCTIONS || layout->frame_owner != NO)
			point(frame, layout->frame_previous,
			      i + 1 < FUNCTIONS ? frame + FUNCTION_SIZE : SHIM);
		point(frame, layout->frame_code, code);
		point(frame, layout->frame_instruction, running_pointer(layout, i));
		put(frame, layout->frame_top, UINT32_MAX, 4);
		put(frame, layout->frame_is_entry, i + 1 == FUNCTIONS, 1);
		point(code, layout->object_type, TYPE);
		put(code, layout->object_size, 8, 8);
		point(code, layout->code_name, name);
		point(code, layout->code_file, name);
		put(name, layout->object_size, 1, 8);
		/* One byte wide, compact and ASCII. */
		put(name, layout->string_kind_bit / 8,
		    (uint64_t)(1 | 8 | 16) << layout->string_kind_bit % 8, 1);
		put(name, layout->string_ascii, (uint64_t)'a' + (uint64_t)i, 1);
	}
}

struct subject {
	struct python_process process;
	struct python_thread thread;
	struct word_scores scores;
	struct paired_stack paired;
};

/* `shape` gives the number of native calls, and the word that holds the pointer. */
static void take_sample(struct subject *subject, unsigned shape, uint64_t pointer)
{
	static struct evaluator_call calls[4];
	struct python_sample sample = { calls, 1 + shape % 4, shape & 4, !(shape & 8), BASE };
	const struct paired_stack *paired = &subject->paired;

	memset(calls, 0, sizeof(calls));
	for (size_t i = 0; i < sample.call_count; i++)
		calls[i].words[shape / 16 % EVALUATOR_WORDS] = pointer + i * FUNCTION_SIZE;
	python_pair(&subject->process, &subject->thread, &subject->scores, &sample,
		    &subject->paired);

	REQUIRE(paired->stack.count <= PYTHON_MOST_FRAMES);
	for (size_t i = 0; i < sample.call_count; i++)
		REQUIRE(paired->ends[i] <=
			(i + 1 < sample.call_count ? paired->ends[i + 1] : paired->stack.count));
	for (size_t i = 0; i < MIN(paired->stack.count, 8); i++) {
		const struct python_code *code = paired->stack.frames[i].code;

		REQUIRE(strlen(code->name) + strlen(code->file) <= 8 * KIB && code->line >= 0);
	}
}

static void require_sorted(const struct python_codes *codes)
{
	for (size_t i = 0; i < codes->range_count; i++)
		REQUIRE(codes->ranges[i].start < codes->ranges[i].end &&
			(i == 0 || codes->ranges[i - 1].end <= codes->ranges[i].start));
}

void fuzz_python(struct input *input)
{
	static struct subject subject;
	const struct python_layout *layout = &subject.process.memory.layout;
	const struct python_frame *frames = subject.paired.stack.frames;
	unsigned version = input->size > 0 ? input->bytes[0] : 0;

	/* The extra looks sleep, so there are none until a sample has earned one. */
	subject = (struct subject){ .process = { .memory.read = read_memory,
						 .runtime = BASE + RUNTIME },
				    .scores.looks = PYTHON_FREE_LOOKS };
	if (!python_layout_of(8 + (int)(version % 8), version & 8, &subject.process.memory.layout))
		return;
	build_interpreter(layout);
	/* The sample was in "b", which has since called "a". */
	take_sample(&subject, 0, BASE + (uint64_t)running_pointer(layout, 1));
	REQUIRE(subject.paired.stack.count == 2 && same(frames[0].code->name, "b") &&
		same(frames[1].code->name, "c"));

	for (size_t at = 1; at + 5 <= MIN(input->size, 200); at += 5) {
		const uint8_t *step = input->bytes + at;
		int place = (step[1] | step[2] << 8) % (MEMORY_SIZE - 8),
		    value = step[3] | step[4] << 8;

		if (step[0] % 4 == 0)
			take_sample(&subject, (unsigned)value, BASE + (uint64_t)place);
		else if (step[0] % 4 == 1)
			point(place & ~7, 0, value % MEMORY_SIZE);
		else
			put(place, 0, step[0] % 4 == 2 ? (uint64_t)(int16_t)value : (uint64_t)value,
			    step[0] % 4 == 2 ? 8 : 1);
	}
	take_sample(&subject, 4, 0);
	require_sorted(&subject.process.codes);
	python_codes_free(&subject.process.codes);
	free(subject.thread.earlier);
}
