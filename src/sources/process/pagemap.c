#include "config.h"

#include "sources/process/pagemap.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define ENTRIES_PER_READ 2048
#define ENTRY_IS_PRESENT (UINT64_C(1) << 63)

/* PAGEMAP_SCAN, of Linux 6.7, passes over empty page tables, where a read lists every page. */
#define RANGES_PER_SCAN 256
#define CATEGORY_PRESENT 8
#define SCAN_REQUEST _IOWR('f', 16, struct scan_request)

struct scan_request {
	uint64_t size, flags, start, end, walk_end, ranges, range_count, most_pages;
	uint64_t inverted, required, any_of, returned;
};

static unsigned set_bit(uint8_t *bits, uint64_t index)
{
	unsigned was_clear = !(bits[index / 8] >> index % 8 & 1);

	bits[index / 8] |= 1 << index % 8;
	return was_clear;
}

uint64_t pagemap_mark(int pagemap, const struct proc_mapping *mapping, uint8_t *bits)
{
	const uint64_t page = getpagesize(), end = mapping->address + mapping->length;
	const uint64_t shift = mapping->offset / page - mapping->address / page;
	struct {
		uint64_t start, end, categories;
	} ranges[RANGES_PER_SCAN] = { 0 };
	struct scan_request scan = { sizeof(scan),
				     .start = mapping->address,
				     .end = end,
				     .ranges = (uintptr_t)ranges,
				     .range_count = COUNT_OF(ranges),
				     .required = CATEGORY_PRESENT,
				     .returned = CATEGORY_PRESENT };
	uint64_t entries[ENTRIES_PER_READ], marked = 0;

	for (int count; scan.start < end && (count = ioctl(pagemap, SCAN_REQUEST, &scan)) >= 0;) {
		for (int i = 0; i < count; i++)
			for (uint64_t at = ranges[i].start / page; at < ranges[i].end / page; at++)
				marked += set_bit(bits, at + shift);
		scan.start = scan.walk_end > scan.start ? scan.walk_end : end;
	}
	for (uint64_t at = scan.start / page; at < end / page;) {
		ssize_t got = pread(pagemap, entries,
				    MIN(end / page - at, COUNT_OF(entries)) * sizeof(*entries),
				    (off_t)(at * sizeof(*entries)));
		if (got <= 0)
			break;
		for (size_t i = 0; i < (size_t)got / sizeof(*entries); i++, at++)
			if (entries[i] & ENTRY_IS_PRESENT)
				marked += set_bit(bits, at + shift);
	}
	return marked;
}
