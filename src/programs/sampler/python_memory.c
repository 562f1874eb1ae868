#include "config.h"

#include "programs/sampler/python_memory.h"

#include <endian.h>

#define MOST_CHARACTERS 1024

bool python_layout_of(int minor, bool free_threaded, struct python_layout *layout)
{
	/* The columns of the table. */
	static const struct {
		int minor;
		bool free_threaded;
	} versions[] = { { 8, false },  { 9, false }, { 10, false }, { 11, false }, { 12, false },
			 { 13, false }, { 13, true }, { 14, false }, { 14, true } };

	for (size_t i = 0; i < COUNT_OF(versions); i++) {
		if (versions[i].minor != minor || versions[i].free_threaded != free_threaded)
			continue;
#define ROW(name, ...) layout->name = (const int[COUNT_OF(versions)]){ __VA_ARGS__ }[i];
#include "programs/sampler/python_layouts.def"
#undef ROW
		return true;
	}
	return false;
}

void python_memory_refresh(struct python_memory *memory)
{
	for (size_t i = 0; i < COUNT_OF(memory->blocks); i++)
		memory->blocks[i].address = 0;
}

static const unsigned char *block_at(struct python_memory *memory, uint64_t address)
{
	if (address == 0 || address > INT64_MAX)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(memory->blocks); i++)
		if (memory->blocks[i].address == address)
			return memory->blocks[i].bytes;

	struct python_block *block =
		&memory->blocks[memory->blocks_read++ % COUNT_OF(memory->blocks)];
	bool whole = memory->read(memory->source, address, block->bytes, PYTHON_BLOCK_SIZE) ==
		     PYTHON_BLOCK_SIZE;

	block->address = whole ? address : 0;
	return whole ? block->bytes : NULL;
}

bool python_read(struct python_memory *memory, uint64_t address, void *bytes, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		size_t offset = (address + done) % PYTHON_BLOCK_SIZE;
		const unsigned char *block = block_at(memory, address + done - offset);

		if (!block)
			return false;
		part = MIN(size - done, PYTHON_BLOCK_SIZE - offset);
		memcpy((char *)bytes + done, block + offset, part);
	}
	return true;
}

uint64_t python_read_number(struct python_memory *memory, uint64_t base, int offset, size_t size)
{
	uint64_t value = 0;

	return base && python_read(memory, base + (uint64_t)offset, &value, size) ? le64toh(value)
										  : 0;
}

static void add_character(struct buf *text, uint32_t code)
{
	static const unsigned char first_bits[] = { 0, 0xc0, 0xe0, 0xf0 };

	/* That is how Python keeps a byte of a file's name that is not UTF-8. */
	if (code >= 0xdc80 && code <= 0xdcff) {
		buf_putc(text, (char)code);
		return;
	}
	if (code == 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		code = 0xfffd;

	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buf_putc(text, (char)(first_bits[more] | code >> 6 * more));
	while (more--)
		buf_putc(text, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

bool python_read_string(struct python_memory *memory, uint64_t object, struct buf *text)
{
	const struct python_layout *layout = &memory->layout;
	unsigned char characters[4 * MOST_CHARACTERS];
	uint64_t length = python_read_word(memory, object, layout->object_size);
	/* Three bits for a character's width, and one each for "compact" and "ascii". */
	uint64_t state = python_read_number(memory, object, layout->string_kind_bit / 8, 1) >>
			 layout->string_kind_bit % 8;
	size_t width = state & 7;
	int start = state & 16 ? layout->string_ascii : layout->string_compact;

	if (width != 1 && width != 2 && width != 4)
		return false;
	/* An instance of a subclass, as some libraries' paths are, has its characters apart. */
	if (!(state & 8)) {
		object = python_read_word(memory, object, layout->string_compact);
		start = 0;
	}
	length = MIN(length, MOST_CHARACTERS);
	if (!python_read(memory, object + (uint64_t)start, characters, length * width))
		return false;
	for (size_t i = 0; i < length; i++) {
		uint32_t code = 0;

		memcpy(&code, characters + i * width, width);
		add_character(text, le32toh(code));
	}
	return !text->failed;
}
