#include "config.h"

#include "programs/sampler/python_code.h"

#include <stdlib.h>

#define MOST_BYTECODE (16 * MIB)
/* How far into its object the bytecode of an unknown function is looked for. */
#define SEARCHED_BYTES 8192
#define NEAR_BYTES MIB
/* Code is read again once this share of its age has passed, which bounds the error from reuse. */
#define REREAD_DIVISOR 16

/* The index of the first range that ends after `address`. */
static size_t range_index(const struct python_codes *codes, uint64_t address)
{
	size_t low = 0, high = codes->range_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (codes->ranges[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct python_code *python_code_holding(const struct python_codes *codes, uint64_t pointer)
{
	size_t i = range_index(codes, pointer);

	return i < codes->range_count && codes->ranges[i].start <= pointer ? codes->ranges[i].code
									   : NULL;
}

bool python_code_is_near(const struct python_codes *codes, uint64_t pointer)
{
	size_t i = range_index(codes, excess(pointer, NEAR_BYTES));

	return i < codes->range_count && excess(codes->ranges[i].start, pointer) < NEAR_BYTES;
}

/* Whatever the range overlaps has been freed. */
void python_code_add_copy(struct python_codes *codes, struct python_code *code, uint64_t start)
{
	struct code_range range = { start, start + MAX(code->bytecode_size, 1), code };
	size_t first = range_index(codes, start), after = first, count = codes->range_count;

	while (after < count && codes->ranges[after].start < range.end)
		after++;
	if (range.end < start ||
	    (after == first && !APPEND(codes->ranges, codes->range_count, range)))
		return;
	memmove(&codes->ranges[first + 1], &codes->ranges[after], (count - after) * sizeof(range));
	codes->ranges[first] = range;
	codes->range_count = first + 1 + count - after;
}

static uint64_t range_start(const struct python_layout *layout, uint64_t address)
{
	return address + (uint64_t)MAX(layout->code_bytecode, 0);
}

static bool is_code(struct python_codes *codes, struct python_memory *memory, uint64_t address)
{
	uint64_t type = python_read_word(memory, address, memory->layout.object_type);
	char name[sizeof("code")];

	if (!codes->type &&
	    python_read(memory, python_read_word(memory, type, memory->layout.type_name), name,
			sizeof(name)) &&
	    memcmp(name, "code", sizeof(name)) == 0)
		codes->type = type;
	return type && type == codes->type;
}

static char *read_text(struct python_memory *memory, uint64_t code, int offset)
{
	struct buf text = { 0 };

	if (python_read_string(memory, python_read_word(memory, code, offset), &text))
		return text.data ? text.data : strdup("");
	buf_free(&text);
	return NULL;
}

static bool read_code(struct python_codes *codes, struct python_memory *memory,
		      struct python_code *code)
{
	const struct python_layout *layout = &memory->layout;

	if (!is_code(codes, memory, code->address))
		return false;
	if (layout->code_bytecode != NO)
		code->bytecode_size =
			2 * python_read_word(memory, code->address, layout->object_size);
	code->is_entry = layout->code_bytecode == NO; /* Up to 3.10, each call is native. */
	code->line =
		(int)(python_read_number(memory, code->address, layout->code_line, 4) & INT32_MAX);
	return code->bytecode_size <= MOST_BYTECODE &&
	       (code->name = read_text(memory, code->address, layout->code_name)) &&
	       (code->file = read_text(memory, code->address, layout->code_file));
}

static bool same_code(const struct python_code *a, const struct python_code *b)
{
	return a->line == b->line && a->bytecode_size == b->bytecode_size &&
	       same(a->name, b->name) && same(a->file, b->file);
}

struct python_code *python_code_at(struct python_codes *codes, struct python_memory *memory,
				   uint64_t address)
{
	uint64_t start = range_start(&memory->layout, address);
	struct python_code *code = python_code_holding(codes, start);
	struct python_code read = { .address = address,
				    .first_read = codes->clock,
				    .older = codes->newest };

	if (code && code->address != address)
		code = NULL;
	if (code &&
	    codes->clock - code->last_read <= (code->last_read - code->first_read) / REREAD_DIVISOR)
		return code;

	if (!read_code(codes, memory, &read)) {
		code = NULL;
	} else if ((!code || !same_code(code, &read)) && (code = malloc(sizeof(*code)))) {
		*code = read;
		read.name = read.file = NULL;
		codes->newest = code;
		codes->count++;
		python_code_add_copy(codes, code, start);
	}
	free(read.name);
	free(read.file);
	if (code)
		code->last_read = codes->clock;
	return code;
}

struct python_code *python_code_search(struct python_codes *codes, struct python_memory *memory,
				       uint64_t pointer)
{
	uint64_t nearest = (pointer - range_start(&memory->layout, 0)) & ~UINT64_C(7);
	uint64_t reach = memory->layout.code_bytecode == NO ? 0 : SEARCHED_BYTES;

	for (uint64_t back = 0; back <= reach; back += 8) {
		uint64_t type;

		if (!python_read(memory, nearest - back + (uint64_t)memory->layout.object_type,
				 &type, sizeof(type)))
			break;
		if (type == codes->type && python_code_at(codes, memory, nearest - back))
			break;
	}
	return python_code_holding(codes, pointer);
}

void python_codes_free(struct python_codes *codes)
{
	for (struct python_code *code; (code = codes->newest);) {
		codes->newest = code->older;
		free(code->name);
		free(code->file);
		free(code);
	}
	free(codes->ranges);
	*codes = (struct python_codes){ 0 };
}
