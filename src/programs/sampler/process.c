#include "config.h"

#include "programs/sampler/process.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/scan.h"
#include "job/proc_reader.h"
#include "programs/sampler/channel.h"
#include "programs/sampler/jit.h"
#include "programs/sampler/python.h"
#include "programs/sampler/waits.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Without EVENT_MAP: how often maps are read in any case, and at most. */
#define MAPS_INTERVAL SECOND
#define MAPS_SHORTEST_INTERVAL (4 * MILLISECOND)

struct thread *all_threads;
uint64_t threads_seen;
bool maps_are_told;
int first_unkept_descriptor = INT_MAX;

static void *processes_by_id, *threads_by_id;

/* Both structs start with their id. */
static int by_id(const void *left, const void *right)
{
	pid_t a = *(const pid_t *)left, b = *(const pid_t *)right;

	return (a > b) - (a < b);
}

static void *find(void *const *tree, pid_t id)
{
	void **found = tfind(&id, tree, by_id);

	return found ? *found : NULL;
}

static void *add(void **tree, const void *contents, size_t size)
{
	void *copy = malloc(size);

	if (copy && tsearch(memcpy(copy, contents, size), tree, by_id))
		return copy;
	free(copy);
	return NULL;
}

/* The index of the first mapping that ends above the address. */
static size_t first_above(const struct process *process, uint64_t address)
{
	size_t low = 0;

	for (size_t high = process->mapping_count; low < high;) {
		size_t middle = (low + high) / 2;
		if (process->mappings[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct mapping *process_mapping(const struct process *process, uint64_t address)
{
	size_t i = first_above(process, address);

	return i < process->mapping_count && process->mappings[i].start <= address
		       ? &process->mappings[i]
		       : NULL;
}

static void insert_mapping(struct process *process, size_t at, struct mapping mapping)
{
	if (mapping.start >= mapping.end ||
	    !APPEND(process->mappings, process->mapping_count, mapping))
		return;
	memmove(process->mappings + at + 1, process->mappings + at,
		(process->mapping_count - 1 - at) * sizeof(mapping));
	process->mappings[at] = mapping;
	binary_hold(mapping.binary);
}

/* Nothing tells of munmap, so a mapping stays until another takes its place. */
static void add_mapping(struct process *process, struct mapping added)
{
	size_t at = first_above(process, added.start);

	while (at < process->mapping_count && process->mappings[at].start < added.end) {
		struct mapping old = process->mappings[at];
		memmove(process->mappings + at, process->mappings + at + 1,
			(--process->mapping_count - at) * sizeof(old));
		insert_mapping(process, at,
			       (struct mapping){ added.end, old.end,
						 old.offset + added.end - old.start, old.binary });
		insert_mapping(process, at,
			       (struct mapping){ old.start, added.start, old.offset, old.binary });
		binary_release(old.binary);
		at = first_above(process, added.start);
	}
	insert_mapping(process, at, added);
}

/* A program's own file is the first that it maps. The kernel cuts its name short, or has it from
 * /proc/self/exe. */
static bool is_better_name(const char *known, const char *file)
{
	return same(known, "exe") ||
	       (strlen(known) == PROC_NAME_SIZE - 1 && after_prefix(file, known));
}

static void map_code(struct process *process, const struct sample_event *event, const char *path)
{
	struct binary_key key = { event->map.device, event->map.inode };
	struct mapping mapping = { event->map.address, event->map.address + event->map.length,
				   event->map.offset, NULL };

	if (mapping.start >= mapping.end)
		return;
	mapping.binary = binary_get(event->pid, key, path);
	if (process->mapping_count == 0 && mapping.binary &&
	    is_better_name(process->name, mapping.binary->name))
		snprintf(process->name, sizeof(process->name), "%s", mapping.binary->name);
	add_mapping(process, mapping);
}

static void forget_mappings(struct process *process)
{
	for (; process->mapping_count > 0; process->mapping_count--)
		binary_release(process->mappings[process->mapping_count - 1].binary);
	process->has_stale_maps = false;
}

static void read_maps(const struct thread *thread, int64_t now)
{
	static struct buf text;
	struct process *process = thread->process;
	pid_t id = process->pid;
	struct proc_mapping line;

	process->maps_read = now;
	process->maps_due = maps_are_told ? NEVER : now + MAPS_INTERVAL;
	int result = file_read(&text, "/proc/%d/maps", id);
	/* A first thread that has ended before the others shows none. */
	if (result == 0 && text.len == 0)
		result = file_read(&text, "/proc/%d/maps", id = thread->tid);
	process->hides_maps = result < 0 && errno != ENOENT && errno != ESRCH;
	if (result < 0 || text.len == 0)
		return;
	if (process->has_stale_maps)
		forget_mappings(process);
	for (char *next = text.data, *start; (start = strsep(&next, "\n"));) {
		const char *permissions = strchr(start, ' ');
		if (permissions && strnlen(permissions, 4) == 4 && permissions[3] == 'x' &&
		    proc_parse_mapping(start, &line))
			map_code(process,
				 &(struct sample_event){ .pid = id,
							 .map = { line.address, line.length,
								  line.offset, line.inode,
								  line.device } },
				 line.path);
	}
}

void thread_refresh_maps(const struct thread *thread, uint64_t pc)
{
	const struct process *process = thread->process;
	int64_t now = clock_now();

	if (now >= process->maps_due || (!maps_are_told && !process_mapping(process, pc) &&
					 now >= process->maps_read + MAPS_SHORTEST_INTERVAL))
		read_maps(thread, now);
}

/* At an exec, and at the end. */
static void forget_program(struct process *process)
{
	forget_mappings(process);
	if (process->memory > 0)
		close(process->memory);
	process->memory = 0;
	process->maps_read = 0;
	jit_map_release(process);
	python_forget_process(process);
}

void thread_remove(struct thread *thread)
{
	struct process *process = thread->process;

	if ((*thread->link = thread->next))
		thread->next->link = thread->link;
	if (thread->syscall_fd > 0)
		close(thread->syscall_fd);
	if (thread->schedstat_fd > 0)
		close(thread->schedstat_fd);
	python_forget_thread(thread);
	tdelete(thread, &threads_by_id, by_id);
	free(thread);
	if (--process->threads > 0)
		return;
	forget_program(process);
	tdelete(process, &processes_by_id, by_id);
	free(process->mappings);
	free(process);
}

struct thread *thread_get(pid_t pid, pid_t tid, int64_t time)
{
	struct thread *thread = find(&threads_by_id, tid);

	if (thread && thread->process->pid == pid)
		return thread;
	if (thread)
		thread_remove(thread);
	struct process *process = find(&processes_by_id, pid);
	if (!process &&
	    !(process = add(&processes_by_id, &(struct process){ .pid = pid }, sizeof(*process))))
		return NULL;
	thread = add(&threads_by_id,
		     &(struct thread){ tid, process, all_threads, &all_threads, .observed = time },
		     sizeof(*thread));
	if (!thread)
		return NULL;
	if (all_threads)
		all_threads->link = &thread->next;
	process->threads++;
	threads_seen++;
	return all_threads = thread;
}

static void take_fork(const struct sample_event *event)
{
	struct thread *thread = find(&threads_by_id, event->tid);

	/* Its id has been given out again. */
	if (thread)
		thread_remove(thread);
	const struct process *parent = find(&processes_by_id, event->parent);
	if (!(thread = thread_get(event->pid, event->tid, event->time)) || event->pid != event->tid)
		return;
	struct process *child = thread->process;
	child->started = event->time;
	if (!parent || parent == child)
		return;
	memcpy(child->name, parent->name, sizeof(child->name));
	child->maps_due = parent->maps_due;
	child->has_stale_maps = parent->has_stale_maps;
	for (size_t i = 0; i < parent->mapping_count; i++)
		add_mapping(child, parent->mappings[i]);
}

static void take_exec(struct thread *thread, const struct sample_event *event)
{
	struct process *process = thread->process;

	forget_program(process);
	snprintf(process->name, PROC_NAME_SIZE, "%.*s", PROC_NAME_SIZE - 1, event->name);
	process->started = event->time;
	process->maps_due = maps_are_told ? NEVER : 0;
	thread->wait_node = 0;
	/* If another thread made the call, it has taken the first one's id, and left its own. */
	for (struct thread *other = all_threads, *next; other && process->threads > 1;
	     other = next) {
		next = other->next;
		if (other->process == process && other != thread)
			thread_remove(other);
	}
}

void processes_update(const struct sample_event *event, const unsigned char *bytes)
{
	struct thread *thread;

	switch (event->kind) {
	case EVENT_FORK:
		take_fork(event);
		break;
	case EVENT_EXEC:
		if ((thread = thread_get(event->pid, event->tid, event->time)))
			take_exec(thread, event);
		break;
	case EVENT_MAP:
		if ((thread = thread_get(event->pid, event->tid, event->time)))
			map_code(thread->process, event, (const char *)bytes);
		break;
	case EVENT_UNLOAD:
		if ((thread = thread_get(event->pid, event->tid, event->time))) {
			thread->process->has_stale_maps = true;
			thread->process->maps_due = 0;
		}
		break;
	case EVENT_EXIT:
		if ((thread = find(&threads_by_id, event->tid))) {
			waits_add_until(thread, event->time);
			thread_remove(thread);
		}
		break;
	case EVENT_LOST:
		for (thread = all_threads; thread; thread = thread->next)
			thread->process->maps_due = 0;
		break;
	default:
		break;
	}
}

static bool add_running(void *context UNUSED, pid_t pid, const struct proc_stat *stat)
{
	struct pid_list threads = { 0 };

	proc_list_threads(pid, stat->threads, &threads);
	for (size_t i = 0; i < threads.count; i++)
		if (threads.pids[i] != pid || stat->state != 'Z')
			thread_get(pid, threads.pids[i], clock_now());
	pid_list_free(&threads);
	return true;
}

static bool add_unless_ours(void *context, pid_t pid, const struct proc_stat *stat)
{
	return pid != getppid() && add_running(context, pid, stat);
}

void processes_add_tree(pid_t root)
{
	struct proc_stat stat;

	proc_walk_descendants(root, add_unless_ours, NULL);
	if (proc_read_stat_once(root, &stat))
		add_running(NULL, root, &stat);
}

size_t thread_read_memory(const struct thread *thread, uint64_t address, void *to, size_t size)
{
	struct process *process = thread->process;
	char path[64];

	if (process->memory == 0) {
		snprintf(path, sizeof(path), "/proc/%d/task/%d/mem", process->pid, thread->tid);
		process->memory = open(path, O_RDONLY | O_CLOEXEC);
		if (process->memory < 0 && (errno == EACCES || errno == EPERM))
			process->memory = channel_open_memory(process->pid, thread->tid);
		/* Another thread, or a later try, may do better. */
		if (process->memory < 0 && errno != EACCES && errno != EPERM)
			process->memory = 0;
	}
	ssize_t len = process->memory > 0 ? pread(process->memory, to, size, (off_t)address) : 0;
	if (process->memory >= first_unkept_descriptor) {
		close(process->memory);
		process->memory = 0;
	}
	return MAX(len, 0);
}
