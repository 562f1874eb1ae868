#include "config.h"

#include "sources/counters/core_kinds.h"

#include "base/file.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Going by the name saves every run from reading the hundred other PMUs of a server. */
static bool is_named_like_a_core(const char *name)
{
	return after_prefix(name, "cpu_") || after_prefix(name, "armv") ||
	       after_prefix(name, "apple_");
}

static void add_kind(struct core_kinds *kinds, uint32_t type)
{
	size_t at = kinds->count++;

	for (; at > 0 && kinds->types[at - 1] > type; at--)
		kinds->types[at] = kinds->types[at - 1];
	kinds->types[at] = type;
}

void core_kinds_read(struct core_kinds *kinds, const char *directory)
{
	char uniform[PATH_MAX];
	uint64_t first_cpu, type;

	kinds->count = 0;
	snprintf(uniform, sizeof(uniform), "%s/cpu", directory);
	DIR *dir = access(uniform, F_OK) == 0 ? NULL : opendir(directory);
	if (!dir)
		return;
	/* The list of CPUs is empty for a kind whose cores are all offline. */
	for (struct dirent *entry; kinds->count < CORE_KINDS_MOST && (entry = readdir(dir));)
		if (is_named_like_a_core(entry->d_name) &&
		    file_read_number(&first_cpu, "%s/%s/cpus", directory, entry->d_name) == 0 &&
		    file_read_number(&type, "%s/%s/type", directory, entry->d_name) == 0)
			add_kind(kinds, (uint32_t)type);
	closedir(dir);
	if (kinds->count == 1)
		kinds->count = 0;
}
