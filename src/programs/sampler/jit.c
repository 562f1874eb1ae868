#include "config.h"

#include "programs/sampler/jit.h"

#include "base/clock.h"
#include "programs/sampler/channel.h"
#include "record/profile.h"

#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define READ_INTERVAL (10 * MILLISECOND)
/* File times come from a coarser clock. */
#define CLOCK_SLACK SECOND
#define LATE_MAPS_MOST 10000
#define UNNAMED ((char *)"[JIT code]")

struct jit_code {
	uint64_t start, end;
	char name[];
};

struct jit_map {
	pid_t pid;
	int64_t started; /* on the real-time clock; an older file was another process's */
	int64_t read_due;
	off_t read_size;
	void *code;      /* a tree of ranges */
	int late_number; /* its place in late_maps, plus one; or 0 */
};

/* The maps that some frame is still to be named from. */
static struct late_map {
	struct jit_map *map;
} * late_maps;
static size_t late_count;

static int by_range(const void *left, const void *right)
{
	const struct jit_code *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

/* "START SIZE NAME". It replaces whatever was there before. */
static void add_line(struct jit_map *map, char *line)
{
	uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);

	line += strspn(line, " \t");
	size_t len = MIN(strcspn(line, "\r\n"), SAMPLER_TEXT_MOST - 1);
	struct jit_code *code =
		start + size > start && len > 0 ? calloc(1, sizeof(*code) + len + 1) : NULL;
	if (!code)
		return;
	code->start = start;
	code->end = start + size;
	memcpy(code->name, line, len);
	for (struct jit_code **found; (found = tsearch(code, &map->code, by_range));) {
		struct jit_code *old = *found;
		if (old == code)
			return;
		tdelete(old, &map->code, by_range);
		free(old);
	}
	free(code);
}

/* Anyone can make a file of that name, so it must be the user's own. */
static FILE *open_map(const struct jit_map *map, const char *root)
{
	char path[64];
	struct stat status;

	snprintf(path, sizeof(path), "%s/tmp/perf-%d.map", root, map->pid);
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	FILE *file = NULL;
	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    (status.st_uid == geteuid() || geteuid() == 0) && status.st_size > map->read_size &&
	    status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec >= map->started)
		file = fdopen(fd, "r");
	if (!file && fd >= 0)
		close(fd);
	return file;
}

static void read_new_lines(struct jit_map *map)
{
	char root[32], *line = NULL;
	size_t room = 0;

	snprintf(root, sizeof(root), "/proc/%d/root", map->pid);
	FILE *file = open_map(map, root);
	if (!file && !(file = open_map(map, "")))
		return;
	fseeko(file, map->read_size, SEEK_SET);
	for (ssize_t len; (len = getline(&line, &room, file)) > 0 && line[len - 1] == '\n';
	     map->read_size += len)
		add_line(map, line);
	free(line);
	fclose(file);
}

static char *name_at(struct jit_map *map, uint64_t pc)
{
	const struct jit_code key = { pc, pc + 1 };
	int64_t now = clock_now();

	if (now >= map->read_due) {
		read_new_lines(map);
		map->read_due = now + READ_INTERVAL;
	}
	struct jit_code **found = tfind(&key, &map->code, by_range);
	return found ? (*found)->name : NULL;
}

struct frame jit_frame(struct process *process, uint64_t pc)
{
	static char address[24];
	struct jit_map *map = process->jit;

	if (!map && (map = process->jit = calloc(1, sizeof(*map)))) {
		map->pid = process->pid;
		if (process->started)
			map->started = process->started + clock_read(CLOCK_REALTIME) - clock_now() -
				       CLOCK_SLACK;
	}
	char *name = map ? name_at(map, pc) : NULL;
	if (name)
		return (struct frame){ .name = name, .kind = FRAME_JIT_CODE };
	if (map && !map->late_number && late_count < LATE_MAPS_MOST &&
	    APPEND(late_maps, late_count, (struct late_map){ map }))
		map->late_number = (int)late_count;
	if (!map || !map->late_number)
		return (struct frame){ .name = UNNAMED, .kind = FRAME_OTHER };
	snprintf(address, sizeof(address), "%" PRIx64, pc);
	return (struct frame){ .name = address, .line = map->late_number, .kind = FRAME_JIT_CODE };
}

void jit_map_release(struct process *process)
{
	struct jit_map *map = process->jit;

	process->jit = NULL;
	if (!map)
		return;
	tdestroy(map->code, free);
	*map = (struct jit_map){ map->pid, map->started, .late_number = map->late_number };
	if (!map->late_number)
		free(map);
}

void jit_name_late(struct call_tree *tree)
{
	uint32_t *new_ids = late_count > 0 ? calloc(tree->count + 1, sizeof(*new_ids)) : NULL;
	struct call_tree named = { .schema = tree->schema };
	double unnamed_s = 0, all_s = 0;

	if (!new_ids)
		return;
	for (size_t i = 0; i < late_count; i++)
		late_maps[i].map->read_due = 0;
	for (uint32_t id = 1; id <= tree->count; id++) {
		const struct profile_node *node = profile_node(tree, id);
		struct frame frame = *call_tree_frame(tree, id);
		uint32_t parent = new_ids[node->node.parent];
		if (frame.kind == FRAME_JIT_CODE && frame.line) {
			char *name = name_at(late_maps[frame.line - 1].map,
					     strtoull(frame.name, NULL, 16));
			frame = (struct frame){ .name = name ? name : UNNAMED,
						.kind = name ? FRAME_JIT_CODE : FRAME_OTHER };
			unnamed_s += name ? 0 : node->self_s;
			if (!name && parent && same(call_tree_frame(&named, parent)->name, UNNAMED))
				parent = profile_node(&named, parent)->node.parent;
		}
		new_ids[id] = profile_add(&named, parent, &frame, node->self_s, node->self_wait_s);
		all_s += node->self_s;
	}
	if (unnamed_s > all_s / 20)
		channel_warn(REASON_REMARK,
			     "JIT code has no names without /tmp/perf-PID.map; try node "
			     "--perf-basic-prof, or java -XX:+DumpPerfMapAtExit "
			     "-XX:+PreserveFramePointer");
	call_tree_free(tree);
	*tree = named;
	free(new_ids);
}
