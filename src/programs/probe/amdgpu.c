#include "config.h"

#include "programs/probe/amdgpu.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#define DEVICE "/sys/class/drm/renderD%u/device"

/* The table begins with its size in two bytes, and then the two parts of its version. */
#define HEADER_SIZE 4
#define FORMAT_OF_CARDS 1 /* those of APUs have no energy */

/* From version 1.9, a count is followed by attributes: eight bytes that describe one, then its
 * values. */
#define FIRST_WITH_ATTRIBUTES 9
#define FIRST_ATTRIBUTE 8
#define ATTRIBUTE_ENERGY 7

struct span {
	size_t offset, size;
};

static const struct span energy_by_version[FIRST_WITH_ATTRIBUTES] = {
	{ 36, 4 }, { 24, 8 }, { 24, 8 }, { 24, 8 }, { 24, 8 },
	{ 88, 8 }, { 16, 8 }, { 24, 8 }, { 24, 8 },
};

/* Where there are two files, the second is for GPUs that lack the first. */
static const struct {
	const char *files[2];
	bool is_sensor; /* the files are in the device's directory of hwmon */
	double per_unit;
} levels[GPU_LEVEL_COUNT] = {
	[GPU_POWER] = { { "power1_input", "power1_average" }, true, 1e6 },
	[GPU_MEMORY] = { { "mem_info_vram_used" }, false, 1 },
	[GPU_TOTAL_MEMORY] = { { "mem_info_vram_total" }, false, 1 },
	[GPU_BUSY] = { { "gpu_busy_percent" }, false, 1 },
	/* The edge, and the junction. */
	[GPU_TEMPERATURE] = { { "temp1_input", "temp2_input" }, true, 1e3 },
};

static int unreadable(const char *file, int cause, struct error *err)
{
	if (cause == ENOENT)
		return error_set_reason(err, REASON_NOT_SUPPORTED, 0, "the driver has no %s", file);
	return error_set_reason(err, cause == EACCES ? REASON_NOT_PERMITTED : REASON_FAILED, cause,
				"cannot read the driver's %s", file);
}

void amdgpu_name(unsigned minor, char name[GPU_NAME_SIZE])
{
	static const char *const files[] = { "product_name", "device" };
	struct buf text = { 0 };

	*name = '\0';
	for (size_t i = 0; i < COUNT_OF(files) && !*name; i++)
		if (file_read_kernel(&text, DEVICE "/%s", minor, files[i]) == 0)
			snprintf(name, GPU_NAME_SIZE, "%.*s", (int)strcspn(buf_text(&text), "\n"),
				 buf_text(&text));
	buf_free(&text);
}

/* Its name is hwmonN, with a number that the kernel gives out across all devices. */
static bool enter_hwmon(struct buf *directory)
{
	buf_puts(directory, "/hwmon");
	char **names = file_list_directory(AT_FDCWD, buf_text(directory));
	bool found = names && names[0];

	if (found)
		buf_printf(directory, "/%s", names[0]);
	free(names);
	return found;
}

static int read_signed(const char *directory, const char *file, double *value, struct error *err)
{
	struct buf text = { 0 };
	int cause = file_read_kernel(&text, "%s/%s", directory, file) < 0 ? errno : 0;
	char *end;

	*value = (double)strtoll(buf_text(&text), &end, 10);
	if (cause == 0 && end == buf_text(&text))
		cause = ENODATA;
	buf_free(&text);
	return cause == 0 ? 0 : unreadable(file, cause, err);
}

int amdgpu_read_level(unsigned minor, enum gpu_quantity quantity, double *value, struct error *err)
{
	const char *const *files = levels[quantity].files;
	struct buf directory = { 0 };
	int result;

	buf_printf(&directory, DEVICE, minor);
	if (levels[quantity].is_sensor && !enter_hwmon(&directory))
		result = unreadable("hwmon", ENOENT, err);
	else if ((result = read_signed(buf_text(&directory), files[0], value, err)) < 0 && files[1])
		result = read_signed(buf_text(&directory), files[1], value, err);
	if (result == 0)
		*value /= levels[quantity].per_unit;
	buf_free(&directory);
	return result;
}

/* False if the span is not within the table, or is not that of a wide integer. */
static bool read_span(const char *table, size_t size, struct span span, uint64_t *value)
{
	uint32_t narrow;

	if (span.offset + span.size > size)
		return false;
	if (span.size == sizeof(*value)) {
		memcpy(value, table + span.offset, sizeof(*value));
	} else if (span.size == sizeof(narrow)) {
		memcpy(&narrow, table + span.offset, sizeof(narrow));
		*value = narrow;
	}
	return span.size == sizeof(*value) || span.size == sizeof(narrow);
}

/* The lowest 10 bits of a description count the values, the next 10 are the id, and 4 the type. */
static struct span find_attribute(const char *table, size_t size, unsigned id)
{
	struct span next = { FIRST_ATTRIBUTE, sizeof(uint64_t) };

	for (uint64_t description; read_span(table, size, next, &description);) {
		size_t width = (size_t)1 << (description >> 20 & 0xf) / 2;
		next.offset += sizeof(description);
		if ((description >> 10 & 0x3ff) == id)
			return (struct span){ next.offset, width };
		next.offset += width * (description & 0x3ff);
	}
	return (struct span){ 0 };
}

int amdgpu_parse_energy(const char *table, size_t size, uint64_t *ticks, struct error *err)
{
	if (size < HEADER_SIZE)
		return error_set(err, 0, "the driver's gpu_metrics is empty");
	unsigned format = (uint8_t)table[2], content = (uint8_t)table[3];
	struct span span = { 0 };

	if (format == FORMAT_OF_CARDS && content < FIRST_WITH_ATTRIBUTES)
		span = energy_by_version[content];
	else if (format == FORMAT_OF_CARDS && content == FIRST_WITH_ATTRIBUTES)
		span = find_attribute(table, size, ATTRIBUTE_ENERGY);
	if (read_span(table, size, span, ticks))
		return 0;
	return error_set_reason(err, REASON_NOT_SUPPORTED, 0,
				"no energy counter is known in the driver's gpu_metrics %u.%u",
				format, content);
}

int amdgpu_read_energy(unsigned minor, uint64_t *ticks, struct error *err)
{
	struct buf table = { 0 };
	int result = file_read_kernel(&table, DEVICE "/gpu_metrics", minor) < 0
			     ? unreadable("gpu_metrics", errno, err)
			     : amdgpu_parse_energy(table.data, table.len, ticks, err);

	buf_free(&table);
	return result;
}
