#include "config.h"

#include "base/md5.h"

#define BLOCK 64
#define LENGTH_BYTES 8

/* floor(2^32 * |sin(step + 1)|) */
static const uint32_t sines[64] = {
	0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
	0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
	0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
	0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
	0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
	0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
	0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
	0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
	0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
	0xeb86d391,
};

static uint32_t word_at(const unsigned char *block, unsigned index)
{
	const unsigned char *at = block + 4 * (index % 16);
	return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static void absorb(uint32_t state[4], const unsigned char *block)
{
	static const struct {
		unsigned first_word, word_stride, rotations[4];
	} rounds[] = {
		{ 0, 1, { 7, 12, 17, 22 } },
		{ 1, 5, { 5, 9, 14, 20 } },
		{ 5, 3, { 4, 11, 16, 23 } },
		{ 0, 7, { 6, 10, 15, 21 } },
	};
	uint32_t a = state[0], b = state[1], c = state[2], d = state[3];

	for (unsigned step = 0; step < COUNT_OF(sines); step++) {
		const uint32_t mixes[] = { (b & c) | (~b & d), (b & d) | (c & ~d), b ^ c ^ d,
					   c ^ (b | ~d) };
		unsigned round = step / 16, by = rounds[round].rotations[step % 4];
		uint32_t sum =
			a + mixes[round] + sines[step] +
			word_at(block, rounds[round].first_word + rounds[round].word_stride * step);
		a = d;
		d = c;
		c = b;
		b += sum << by | sum >> (32 - by);
	}
	state[0] += a;
	state[1] += b;
	state[2] += c;
	state[3] += d;
}

void md5_hex(struct buf *out, const void *bytes, size_t len)
{
	uint32_t state[4] = { 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476 };
	unsigned char tail[2 * BLOCK] = { 0 };
	size_t rest = len % BLOCK, tail_len = rest < BLOCK - LENGTH_BYTES ? BLOCK : 2 * BLOCK;

	for (size_t at = 0; at < len - rest; at += BLOCK)
		absorb(state, (const unsigned char *)bytes + at);
	memcpy(tail, (const unsigned char *)bytes + len - rest, rest);
	tail[rest] = 0x80;
	for (int i = 0; i < LENGTH_BYTES; i++)
		tail[tail_len - LENGTH_BYTES + i] = (uint64_t)len * 8 >> 8 * i & 0xff;
	for (size_t at = 0; at < tail_len; at += BLOCK)
		absorb(state, tail + at);
	for (int i = 0; i < 16; i++)
		buf_printf(out, "%02x", (unsigned)(state[i / 4] >> 8 * (i % 4) & 0xff));
}
