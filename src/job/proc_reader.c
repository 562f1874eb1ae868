#include "config.h"

#include "job/proc_reader.h"

#include "base/file.h"
#include "base/scan.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Bounds a walk up the parents, which pid reuse can turn into a cycle. */
#define DEEPEST_ANCESTRY 100000

void pid_list_add(struct pid_list *list, pid_t pid)
{
	APPEND(list->pids, list->count, pid);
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

bool proc_read_stat(struct proc_reader *reader, pid_t pid, struct proc_stat *stat)
{
	return proc_files_read(NULL, &reader->text, PROC_FILE_STAT, pid, pid) == 0 &&
	       proc_parse_stat(reader->text.data, stat);
}

pid_t proc_last_pid(struct proc_reader *reader)
{
	uint64_t pid = 0;
	const char *field = file_read_kernel(&reader->text, "/proc/loadavg") == 0
				    ? strrchr(reader->text.data, ' ')
				    : NULL;

	return field && scan_number(&field, &pid) ? (pid_t)pid : 0;
}

static int by_parent(const void *left, const void *right)
{
	const struct parent_link *a = left, *b = right;
	return (a->parent > b->parent) - (a->parent < b->parent);
}

static void scan_all_processes(struct proc_reader *reader)
{
	struct pid_list all = { 0 };
	struct proc_stat stat;

	list_numbers("/proc", &all);
	free(reader->links);
	reader->links = calloc(all.count + 1, sizeof(*reader->links));
	reader->link_count = 0;
	if (reader->links) {
		for (size_t i = 0; i < all.count; i++)
			if (proc_read_stat(reader, all.pids[i], &stat))
				reader->links[reader->link_count++] =
					(struct parent_link){ stat.parent, all.pids[i] };
		qsort(reader->links, reader->link_count, sizeof(*reader->links), by_parent);
	}
	pid_list_free(&all);
}

void proc_reader_refresh(struct proc_reader *reader)
{
	if (reader->method == CHILDREN_UNTRIED) {
		char path[64];
		snprintf(path, sizeof(path), "/proc/%d/task/%d/children", getpid(), getpid());
		reader->method =
			access(path, F_OK) == 0 ? CHILDREN_BY_FILES : CHILDREN_BY_FULL_SCAN;
	}
	if (reader->method == CHILDREN_BY_FULL_SCAN)
		scan_all_processes(reader);
}

void proc_reader_free(struct proc_reader *reader)
{
	free(reader->links);
	buf_free(&reader->text);
}

void proc_list_threads(pid_t pid, uint64_t threads, struct pid_list *out)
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

static void children_from_full_scan(const struct proc_reader *reader, pid_t pid,
				    struct pid_list *out)
{
	size_t low = 0, high = reader->link_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (reader->links[middle].parent < pid)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < reader->link_count && reader->links[low].parent == pid; low++)
		pid_list_add(out, reader->links[low].child);
}

void proc_list_children(struct proc_reader *reader, struct proc_files *files, pid_t pid,
			const struct pid_list *threads, struct pid_list *out)
{
	if (reader->method == CHILDREN_BY_FULL_SCAN) {
		children_from_full_scan(reader, pid, out);
		return;
	}
	for (size_t i = 0; i < threads->count; i++) {
		if (proc_files_read(files, &reader->text, PROC_FILE_CHILDREN, pid,
				    threads->pids[i]) < 0)
			continue;
		const char *cursor = reader->text.data;
		for (uint64_t child; scan_number(&cursor, &child);)
			pid_list_add(out, (pid_t)child);
	}
}

void proc_walk_descendants(pid_t root, proc_visitor *visit, void *context)
{
	struct proc_reader reader = { 0 };
	struct pid_list queue = { 0 }, threads = { 0 };
	struct proc_stat stat;

	proc_reader_refresh(&reader);
	pid_list_add(&queue, root);
	for (size_t i = 0; i < queue.count; i++) {
		pid_t pid = queue.pids[i];
		size_t before = queue.count;
		if (!proc_read_stat(&reader, pid, &stat))
			continue;
		proc_list_threads(pid, stat.threads, &threads);
		proc_list_children(&reader, NULL, pid, &threads, &queue);
		if (i > 0 && !visit(context, pid, &stat))
			queue.count = before;
	}
	pid_list_free(&threads);
	pid_list_free(&queue);
	proc_reader_free(&reader);
}

pid_t proc_child_leading_to(pid_t ancestor, pid_t pid)
{
	struct proc_reader reader = { 0 };
	struct proc_stat stat;
	pid_t branch = 0;

	for (int depth = 0; depth < DEEPEST_ANCESTRY && !branch; depth++) {
		if (pid <= 0 || !proc_read_stat(&reader, pid, &stat))
			break;
		if (stat.parent == ancestor)
			branch = pid;
		pid = stat.parent;
	}
	proc_reader_free(&reader);
	return branch;
}
