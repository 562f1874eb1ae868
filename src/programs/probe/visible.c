#include "config.h"

#include "programs/probe/visible.h"

#include "base/file.h"
#include "base/proc.h"
#include "base/scan.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define NO_MATCH SIZE_MAX

static size_t match(const struct candidates *candidates, const char *entry, size_t len)
{
	const char *cursor = entry;
	size_t found = NO_MATCH;
	uint64_t number;

	if (scan_number(&cursor, &number))
		return cursor == entry + len && number < candidates->numbered ? number : NO_MATCH;
	if (len <= strlen("GPU-"))
		return NO_MATCH;
	for (size_t i = 0; i < candidates->count; i++) {
		if (strncasecmp(candidates->list[i].uuid, entry, len) != 0)
			continue;
		if (found != NO_MATCH)
			return NO_MATCH;
		found = i;
	}
	return found;
}

/* Finds the next entry, without its blanks, and moves the cursor past it. NULL after the last. */
static const char *next_entry(const char **cursor, size_t *len)
{
	if (!*cursor)
		return NULL;
	const char *entry = *cursor + strspn(*cursor, " \t");
	*len = strcspn(entry, ",");
	*cursor = entry[*len] ? entry + *len + 1 : NULL;
	while (*len > 0 && isblank((unsigned char)entry[*len - 1]))
		--*len;
	return entry;
}

void visible_narrow(struct candidates *candidates, const char *value)
{
	struct candidates chosen = { 0 };
	bool taken[GPUS_MOST] = { false };
	size_t len;

	for (const char *entry; (entry = next_entry(&value, &len));) {
		size_t found = match(candidates, entry, len);
		if (found == NO_MATCH || taken[found])
			break;
		taken[found] = true;
		chosen.list[chosen.count++] = candidates->list[found];
	}
	chosen.numbered = chosen.count;
	*candidates = chosen;
}

bool visible_has_numbers(const char *value)
{
	size_t len;

	for (const char *entry; (entry = next_entry(&value, &len));)
		if (isdigit((unsigned char)*entry))
			return true;
	return false;
}

void visible_adopt(pid_t pid)
{
	static const char *const names[] = { "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
					     "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER" };
	struct buf theirs = { 0 };
	bool readable = file_read(&theirs, "/proc/%d/environ", pid) == 0 && theirs.len > 0;

	for (size_t i = 0; readable && i < COUNT_OF(names); i++) {
		const char *value = proc_parse_environ(theirs.data, theirs.len, names[i]);
		unsetenv(names[i]);
		if (value)
			setenv(names[i], value, true);
	}
	buf_free(&theirs);
}
