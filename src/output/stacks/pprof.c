/*
 * --pprof: the message Profile of pprof's profile.proto, in a gzip file as the format asks. A
 * frame's number is that of its function and of its location too.
 */
#include "config.h"

#include "base/quote.h"
#include "output/output.h"

/* The numbers of the fields of each message. */
enum {
	SAMPLE_TYPE = 1,
	SAMPLE,
	MAPPING,
	LOCATION,
	FUNCTION,
	STRING
};
enum {
	TIME_NANOS = 9,
	DURATION_NANOS,
	PERIOD_TYPE,
	PERIOD,
	DEFAULT_SAMPLE_TYPE = 14
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES
};
enum {
	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_LINE = 4
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_FILE = 4,
	FUNCTION_START_LINE
};

enum {
	WIRE_VARINT = 0,
	WIRE_BYTES = 2
};

struct encoder {
	struct buf profile;
	struct buf message, inner; /* in the making */
	uint64_t string_count;
	struct call_tree modules; /* a node for each, whose number is its mapping's */
};

static void add_varint(struct buf *out, uint64_t value)
{
	for (; value > 0x7f; value >>= 7)
		buf_putc(out, (char)(value | 0x80));
	buf_putc(out, (char)value);
}

static void add_number(struct buf *out, unsigned field, uint64_t value)
{
	add_varint(out, field << 3 | WIRE_VARINT);
	add_varint(out, value);
}

/* Empties `bytes` for the next use. */
static void move_bytes(struct buf *out, unsigned field, struct buf *bytes)
{
	add_varint(out, field << 3 | WIRE_BYTES);
	add_varint(out, bytes->len);
	buf_add(out, buf_text(bytes), bytes->len);
	out->failed |= bytes->failed;
	buf_truncate(bytes, 0);
}

/* Returns its place in the table of strings, which must be UTF-8. */
static uint64_t add_string(struct encoder *e, const char *text)
{
	quote_visible(&e->inner, text);
	move_bytes(&e->profile, STRING, &e->inner);
	return e->string_count++;
}

/* Returns the place of its name. */
static uint64_t add_type(struct encoder *e, unsigned field, const char *name)
{
	uint64_t place = add_string(e, name);

	add_number(&e->message, TYPE_NAME, place);
	add_number(&e->message, TYPE_UNIT, add_string(e, "nanoseconds"));
	move_bytes(&e->profile, field, &e->message);
	return place;
}

static uint32_t find_mapping(struct encoder *e, const char *module)
{
	size_t known = e->modules.count;
	uint32_t id = call_tree_child(&e->modules, 0, &(struct frame){ .name = (char *)module });

	e->profile.failed |= id == 0;
	if (id <= known)
		return id;
	add_number(&e->message, MAPPING_ID, id);
	add_number(&e->message, MAPPING_FILE, add_string(e, module));
	/* Or pprof would look for the file, to name the functions itself. */
	add_number(&e->message, MAPPING_HAS_FUNCTIONS, true);
	move_bytes(&e->profile, MAPPING, &e->message);
	return id;
}

static void add_frame(struct encoder *e, uint32_t id, const struct frame *frame)
{
	const char *module = frame->kind == FRAME_PROGRAM ? frame->name : frame->module;
	uint32_t mapping = find_mapping(e, module ? module : "");

	add_number(&e->message, FUNCTION_ID, id);
	add_number(&e->message, FUNCTION_NAME, add_string(e, frame->name));
	add_number(&e->message, FUNCTION_FILE, frame->file ? add_string(e, frame->file) : 0);
	add_number(&e->message, FUNCTION_START_LINE, frame->line);
	move_bytes(&e->profile, FUNCTION, &e->message);

	add_number(&e->message, LOCATION_ID, id);
	add_number(&e->message, LOCATION_MAPPING, mapping);
	add_number(&e->inner, LINE_FUNCTION, id);
	add_number(&e->inner, LINE_NUMBER, frame->line);
	move_bytes(&e->message, LOCATION_LINE, &e->inner);
	move_bytes(&e->profile, LOCATION, &e->message);
}

static void add_sample(struct encoder *e, const struct call_tree *tree, uint32_t id)
{
	const struct profile_node *node = profile_node(tree, id);
	uint64_t cpu = profile_microseconds(node->self_s);
	uint64_t wait = profile_microseconds(node->self_wait_s);

	if (cpu + wait == 0)
		return;
	for (; id; id = profile_node(tree, id)->node.parent)
		add_varint(&e->inner, profile_node(tree, id)->node.frame);
	move_bytes(&e->message, SAMPLE_LOCATIONS, &e->inner);
	add_varint(&e->inner, MIN(cpu, INT64_MAX / 1000) * 1000);
	add_varint(&e->inner, MIN(wait, INT64_MAX / 1000) * 1000);
	move_bytes(&e->message, SAMPLE_VALUES, &e->inner);
	move_bytes(&e->profile, SAMPLE, &e->message);
}

static void add_little_endian(struct buf *out, uint32_t value, int bytes)
{
	for (; bytes > 0; bytes--, value >>= 8)
		buf_putc(out, (char)value);
}

static uint32_t crc32_of(const struct buf *data)
{
	uint32_t table[256], crc = UINT32_MAX;

	for (uint32_t byte = 0; byte < COUNT_OF(table); byte++) {
		table[byte] = byte;
		for (int bit = 0; bit < 8; bit++)
			table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
	}
	for (size_t i = 0; i < data->len; i++)
		crc = crc >> 8 ^ table[(crc ^ (unsigned char)data->data[i]) & 0xff];
	return ~crc;
}

/* In deflate's stored blocks, since timem links no library that compresses. */
static void add_gzip(struct buf *out, const struct buf *data)
{
	buf_add(out, "\x1f\x8b\x08\0\0\0\0\0\0\x03", 10);
	for (size_t at = 0, len; at < data->len; at += len) {
		len = MIN(data->len - at, UINT16_MAX);
		buf_putc(out, at + len == data->len ? 1 : 0);
		add_little_endian(out, len, 2);
		add_little_endian(out, ~len, 2);
		buf_add(out, data->data + at, len);
	}
	add_little_endian(out, crc32_of(data), 4);
	add_little_endian(out, data->len, 4);
	out->failed |= data->failed;
}

static void write_pprof(struct output *output, const struct record *record)
{
	const struct profile *profile = &record->profile;
	const struct call_tree *tree = &profile->tree;
	struct encoder e = { .modules.schema = &profile_node_schema };

	add_string(&e, "");
	add_number(&e.profile, DEFAULT_SAMPLE_TYPE, add_type(&e, SAMPLE_TYPE, "cpu"));
	add_type(&e, SAMPLE_TYPE, "wait");
	add_type(&e, PERIOD_TYPE, "cpu");
	add_number(&e.profile, PERIOD,
		   profile->rate_hz >= 1 ? (uint64_t)(1e9 / profile->rate_hz) : 0);
	add_number(&e.profile, TIME_NANOS, record->started_ns);
	add_number(&e.profile, DURATION_NANOS, record_whole(record, METRIC_WALL, 1e9));
	for (uint32_t id = 1; id <= tree->frame_count; id++)
		add_frame(&e, id, &tree->frames[id - 1]);
	for (uint32_t id = 0; (id = call_tree_next(tree, id));)
		add_sample(&e, tree, id);
	add_gzip(&output->text, &e.profile);
	call_tree_free(&e.modules);
	buf_free(&e.profile);
	buf_free(&e.message);
	buf_free(&e.inner);
}

const struct output_format pprof_output = { .needs = NEED_PROFILE, .write = write_pprof };
