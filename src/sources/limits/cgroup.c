#include "config.h"

#include "sources/limits/cgroup.h"

#include "base/file.h"
#include "base/scan.h"
#include "record/metric.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Version 1 shows "no limit" as the largest multiple of the page size. */
#define UNLIMITED_BYTES (UINT64_C(1) << 62)

struct substring {
	const char *text;
	size_t len;
};

/* Takes the text up to the next separator or the end of the line. */
static struct substring take_field(const char **cursor, char separator)
{
	const char stops[] = { separator, '\n', '\0' };
	struct substring field = { *cursor, strcspn(*cursor, stops) };

	*cursor += field.len;
	if (**cursor == separator)
		++*cursor;
	return field;
}

static bool substring_is(struct substring part, const char *text)
{
	return strlen(text) == part.len && memcmp(part.text, text, part.len) == 0;
}

static bool list_has(struct substring list, const char *item)
{
	for (const char *next = list.text; next < list.text + list.len;) {
		size_t len = MIN(strcspn(next, ","), (size_t)(list.text + list.len - next));
		if (substring_is((struct substring){ next, len }, item))
			return true;
		next += len + 1;
	}
	return false;
}

/* A controller that has a hierarchy of version 1 is absent from that of version 2. */
static int find_membership(const char *memberships, const char *controller, struct substring *path)
{
	int version = 0;

	for (const char *line = memberships; line && version != 1; line = scan_next_line(line)) {
		const char *cursor = line;
		struct substring id = take_field(&cursor, ':'),
				 controllers = take_field(&cursor, ':');
		if (list_has(controllers, controller) ||
		    (substring_is(id, "0") && controllers.len == 0)) {
			version = controllers.len > 0 ? 1 : 2;
			*path = take_field(&cursor, '\n');
		}
	}
	return version;
}

/* mountinfo writes a space as \040. */
static void add_unescaped(struct buf *out, struct substring path)
{
	for (size_t i = 0; i < path.len; i++) {
		const char *at = path.text + i;
		if (*at == '\\' && i + 3 < path.len && strspn(at + 1, "01234567") >= 3) {
			buf_putc(out,
				 (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0')));
			i += 3;
		} else {
			buf_putc(out, *at);
		}
	}
}

static bool mounts_hierarchy(const char *cursor, int version, const char *controller)
{
	struct substring field;

	do
		field = take_field(&cursor, ' ');
	while (field.len > 0 && !substring_is(field, "-"));
	struct substring type = take_field(&cursor, ' ');
	take_field(&cursor, ' ');
	if (version == 2)
		return substring_is(type, "cgroup2");
	return substring_is(type, "cgroup") && list_has(take_field(&cursor, ' '), controller);
}

/* A container's mount shows only the part of the hierarchy below `root`. */
static bool enter_mount(struct cgroup *cgroup, struct substring root, struct substring mount,
			struct substring path)
{
	struct buf top = { 0 };

	if (!substring_is(root, "/"))
		add_unescaped(&top, root);
	bool inside = path.len >= top.len && memcmp(path.text, buf_text(&top), top.len) == 0 &&
		      (path.len == top.len || path.text[top.len] == '/') &&
		      !after_prefix(path.text + top.len, "/..");
	if (inside) {
		add_unescaped(&cgroup->directory, mount);
		cgroup->mount_len = cgroup->directory.len;
		if (path.len > top.len + 1)
			buf_add(&cgroup->directory, path.text + top.len, path.len - top.len);
	}
	buf_free(&top);
	return inside && cgroup->directory.len > 0;
}

void cgroup_locate(struct cgroup *cgroup, const char *controller, const char *memberships,
		   const char *mounts)
{
	struct substring path = { "", 0 };
	int version = find_membership(memberships, controller, &path);

	*cgroup = (struct cgroup){ 0 };
	for (const char *line = mounts; line && version && !cgroup->version;
	     line = scan_next_line(line)) {
		const char *cursor = line;
		for (int skipped = 0; skipped < 3; skipped++)
			take_field(&cursor, ' ');
		struct substring root = take_field(&cursor, ' '), mount = take_field(&cursor, ' ');
		if (mounts_hierarchy(cursor, version, controller) &&
		    enter_mount(cgroup, root, mount, path))
			cgroup->version = version;
	}
}

bool cgroup_locate_as_usual(struct cgroup *cgroup, const char *controller, const char *memberships)
{
	static const char usual_mounts[] = "0 0 0 / /sys/fs/cgroup - cgroup2 none rw\n"
					   "0 0 0 / /sys/fs/cgroup/memory - cgroup none memory\n"
					   "0 0 0 / /sys/fs/cgroup/cpu - cgroup none cpu\n";
	struct buf *directory = &cgroup->directory;

	cgroup_locate(cgroup, controller, memberships, usual_mounts);
	size_t len = directory->len;
	buf_puts(directory, "/cgroup.procs");
	bool is_there = cgroup->version && !directory->failed && access(directory->data, F_OK) == 0;
	buf_truncate(directory, len);
	if (!is_there)
		cgroup_free(cgroup);
	return is_there;
}

void cgroup_free(struct cgroup *cgroup)
{
	buf_free(&cgroup->directory);
}

/* Each reads the limit of the group whose directory is the first `len` bytes of the path. */
static double memory_limit_at(const struct cgroup *cgroup, int len)
{
	const char *name = cgroup->version == 2 ? "memory.max" : "memory.limit_in_bytes";
	uint64_t bytes;

	if (file_read_number(&bytes, "%.*s/%s", len, cgroup->directory.data, name) < 0)
		return UNMEASURED;
	return bytes < UNLIMITED_BYTES ? (double)bytes : UNMEASURED;
}

static bool read_quota(const struct cgroup *cgroup, int len, uint64_t *quota, uint64_t *period)
{
	const char *path = cgroup->directory.data;
	struct buf text = { 0 };

	*period = 0;
	if (cgroup->version == 1) {
		if (file_read_number(quota, "%.*s/cpu.cfs_quota_us", len, path) == 0)
			file_read_number(period, "%.*s/cpu.cfs_period_us", len, path);
	} else if (file_read_kernel(&text, "%.*s/cpu.max", len, path) == 0) {
		const char *cursor = text.data;
		if (scan_number(&cursor, quota))
			scan_number(&cursor, period);
	}
	buf_free(&text);
	return *period > 0;
}

static double cpu_limit_at(const struct cgroup *cgroup, int len)
{
	uint64_t quota = 0, period;

	return read_quota(cgroup, len, &quota, &period) ? (double)quota / (double)period
							: UNMEASURED;
}

static double tightest(const struct cgroup *cgroup, double (*limit_at)(const struct cgroup *, int))
{
	double least = UNMEASURED;

	for (size_t len = cgroup->directory.len; cgroup->version && len >= cgroup->mount_len;
	     len--) {
		char next = cgroup->directory.data[len];
		if (next == '/' || next == '\0')
			least = fold(FOLD_MIN, least, limit_at(cgroup, (int)len));
	}
	return least;
}

static bool read_keyed(const struct cgroup *cgroup, const char *name, const char *key,
		       uint64_t *value)
{
	struct buf text = { 0 };
	bool found = cgroup->version &&
		     file_read_kernel(&text, "%s/%s", cgroup->directory.data, name) == 0 &&
		     scan_keyed(text.data, key, value);

	buf_free(&text);
	return found;
}

double cgroup_memory_limit(const struct cgroup *memory)
{
	uint64_t bytes;

	/* Version 1 gives the tightest limit itself, even of ancestors that a container hides. */
	if (memory->version == 1 &&
	    read_keyed(memory, "memory.stat", "hierarchical_memory_limit ", &bytes))
		return bytes < UNLIMITED_BYTES ? (double)bytes : UNMEASURED;
	return tightest(memory, memory_limit_at);
}

double cgroup_cpu_limit(const struct cgroup *cpu)
{
	return tightest(cpu, cpu_limit_at);
}

void cgroup_go_to_quota(struct cgroup *cpu, double cores)
{
	struct buf *path = &cpu->directory;

	while (path->len > cpu->mount_len && cpu_limit_at(cpu, (int)path->len) != cores)
		buf_truncate(path,
			     MAX((size_t)(strrchr(path->data, '/') - path->data), cpu->mount_len));
}

bool cgroup_throttling(const struct cgroup *cpu, struct cgroup_throttling *throttling)
{
	uint64_t time, periods, period_us;

	if (!read_keyed(cpu, "cpu.stat", cpu->version == 1 ? "throttled_time " : "throttled_usec ",
			&time) ||
	    !read_keyed(cpu, "cpu.stat", "nr_throttled ", &periods) ||
	    !read_quota(cpu, (int)cpu->directory.len, &(uint64_t){ 0 }, &period_us))
		return false;
	throttling->seconds = (double)time / (cpu->version == 1 ? 1e9 : 1e6);
	throttling->throttled_periods_s = (double)periods * (double)period_us / 1e6;
	return true;
}

bool cgroup_memory_now(const struct cgroup *memory, uint64_t *bytes)
{
	return read_keyed(memory, memory->version == 2 ? "memory.current" : "memory.usage_in_bytes",
			  "", bytes);
}

bool cgroup_memory_peak(const struct cgroup *memory, uint64_t *bytes)
{
	return read_keyed(memory,
			  memory->version == 2 ? "memory.peak" : "memory.max_usage_in_bytes", "",
			  bytes);
}

bool cgroup_oom_kills(const struct cgroup *memory, uint64_t *count)
{
	return read_keyed(memory, memory->version == 2 ? "memory.events" : "memory.oom_control",
			  "oom_kill ", count);
}

bool cgroup_is_root(const struct cgroup *memory)
{
	char path[PATH_MAX];

	if (!memory->version || memory->directory.len > memory->mount_len)
		return !memory->version;
	/* The machine's root alone has release_agent in version 1, or lacks cgroup.type in 2. */
	snprintf(path, sizeof(path), "%s/%s", memory->directory.data,
		 memory->version == 2 ? "cgroup.type" : "release_agent");
	return (access(path, F_OK) == 0) == (memory->version == 1);
}

static bool add_members(const char *directory, struct buf *below, struct pid_list *out)
{
	struct buf text = { 0 };
	DIR *dir = file_read(&text, "%s/cgroup.procs", directory) == 0 ? opendir(directory) : NULL;
	const char *cursor = buf_text(&text);

	for (uint64_t pid; scan_number(&cursor, &pid); cursor += *cursor == '\n')
		pid_list_add(out, (pid_t)pid);
	buf_free(&text);
	if (!dir)
		return false;
	for (struct dirent *entry; (entry = readdir(dir));)
		if (entry->d_type == DT_DIR && !same(entry->d_name, ".") &&
		    !same(entry->d_name, ".."))
			buf_printf(below, "%s/%s%c", directory, entry->d_name, '\0');
	closedir(dir);
	return true;
}

bool cgroup_members(const struct cgroup *cgroup, struct pid_list *out)
{
	struct buf queue = { 0 }; /* directories, each with its NUL */
	char directory[PATH_MAX];
	bool ok = cgroup->version && add_members(cgroup->directory.data, &queue, out);

	for (size_t at = 0; at < queue.len; at += strlen(queue.data + at) + 1) {
		snprintf(directory, sizeof(directory), "%s", queue.data + at);
		add_members(directory, &queue, out);
	}
	buf_free(&queue);
	return ok;
}
