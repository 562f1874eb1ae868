#include "config.h"

#include "tree/family.h"

#include "base/file.h"
#include "base/scan.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Ends a climb that pid reuse has turned into a circle. */
#define DEEPEST_ANCESTRY 100000

void pid_list_add(struct pid_list *list, pid_t pid)
{
	pid_t *pids = array_grow(list->pids, list->count, sizeof(*pids));

	if (pids) {
		list->pids = pids;
		pids[list->count++] = pid;
	}
}

void pid_list_free(struct pid_list *list)
{
	free(list->pids);
	*list = (struct pid_list){ 0 };
}

static void list_numbers(const char *path, struct pid_list *out)
{
	DIR *dir = opendir(path);
	uint64_t number;

	if (!dir)
		return;
	for (struct dirent *entry; (entry = readdir(dir));)
		if (scan_whole_number(entry->d_name, &number))
			pid_list_add(out, (pid_t)number);
	closedir(dir);
}

bool family_stat(struct family *family, pid_t pid, struct proc_stat *stat)
{
	return kept_read(&family->kept, &family->text, KEPT_STAT, pid, 0) == 0 &&
	       proc_parse_stat(family->text.data, stat);
}

bool family_stat_once(pid_t pid, struct proc_stat *stat)
{
	struct family family = { 0 };
	bool found = family_stat(&family, pid, stat);

	family_free(&family);
	return found;
}

pid_t family_last_pid(struct family *family)
{
	uint64_t pid = 0;
	const char *field = file_read_kernel(&family->text, "/proc/loadavg") == 0
				    ? strrchr(family->text.data, ' ')
				    : NULL;

	return field && scan_number(&field, &pid) ? (pid_t)pid : 0;
}

static int by_parent(const void *left, const void *right)
{
	const struct kinship *a = left, *b = right;
	return (a->parent > b->parent) - (a->parent < b->parent);
}

static void take_census(struct family *family)
{
	struct pid_list everyone = { 0 };
	struct proc_stat stat;

	list_numbers("/proc", &everyone);
	free(family->census);
	family->census = calloc(everyone.count + 1, sizeof(*family->census));
	family->census_count = 0;
	if (family->census) {
		for (size_t i = 0; i < everyone.count; i++)
			if (family_stat(family, everyone.pids[i], &stat))
				family->census[family->census_count++] =
					(struct kinship){ stat.parent, everyone.pids[i] };
		qsort(family->census, family->census_count, sizeof(*family->census), by_parent);
	}
	pid_list_free(&everyone);
}

void family_refresh(struct family *family)
{
	if (family->method == FAMILY_UNTRIED) {
		char path[64];
		snprintf(path, sizeof(path), "/proc/%d/task/%d/children", getpid(), getpid());
		family->method = access(path, F_OK) == 0 ? FAMILY_BY_FILES : FAMILY_BY_CENSUS;
	}
	if (family->method == FAMILY_BY_CENSUS)
		take_census(family);
}

void family_free(struct family *family)
{
	free(family->census);
	buf_free(&family->text);
	kept_free(&family->kept);
}

void family_threads(pid_t pid, uint64_t threads, struct pid_list *out)
{
	out->count = 0;
	if (threads > 1) {
		char path[32];
		snprintf(path, sizeof(path), "/proc/%d/task", pid);
		list_numbers(path, out);
	} else {
		pid_list_add(out, pid);
	}
}

static void children_by_census(const struct family *family, pid_t pid, struct pid_list *out)
{
	size_t low = 0, high = family->census_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (family->census[middle].parent < pid)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < family->census_count && family->census[low].parent == pid; low++)
		pid_list_add(out, family->census[low].child);
}

void family_children(struct family *family, pid_t pid, const struct pid_list *threads,
		     struct pid_list *out)
{
	if (family->method == FAMILY_BY_CENSUS) {
		children_by_census(family, pid, out);
		return;
	}
	for (size_t i = 0; i < threads->count; i++) {
		if (kept_read(&family->kept, &family->text, KEPT_CHILDREN, pid, threads->pids[i]) <
		    0)
			continue;
		const char *cursor = family->text.data;
		for (uint64_t child; scan_number(&cursor, &child);)
			pid_list_add(out, (pid_t)child);
	}
}

void family_walk(pid_t root, family_visitor *visit, void *context)
{
	struct family family = { 0 };
	struct pid_list queue = { 0 }, threads = { 0 };
	struct proc_stat stat;

	family_refresh(&family);
	pid_list_add(&queue, root);
	for (size_t i = 0; i < queue.count; i++) {
		pid_t pid = queue.pids[i];
		size_t before = queue.count;
		if (!family_stat(&family, pid, &stat))
			continue;
		family_threads(pid, stat.threads, &threads);
		family_children(&family, pid, &threads, &queue);
		if (i > 0 && !visit(context, pid, &stat))
			queue.count = before;
	}
	pid_list_free(&threads);
	pid_list_free(&queue);
	family_free(&family);
}

pid_t family_branch(pid_t ancestor, pid_t pid)
{
	struct family family = { 0 };
	struct proc_stat stat;
	pid_t branch = 0;

	for (int depth = 0; depth < DEEPEST_ANCESTRY && !branch; depth++) {
		if (pid <= 0 || !family_stat(&family, pid, &stat))
			break;
		if (stat.parent == ancestor)
			branch = pid;
		pid = stat.parent;
	}
	family_free(&family);
	return branch;
}
