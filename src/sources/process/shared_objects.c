#include "config.h"

#include "sources/process/shared_objects.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/scan.h"
#include "sources/process/pagemap.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The pages of a larger object are not marked one by one. */
#define LARGEST_MARKED (256 * GIB)
/* A smaller file is not followed once it is closed, since a job may make thousands. */
#define SMALLEST_FOLLOWED (256 * KIB)
/* What the machine's count of shared memory may have missed of a new object. */
#define COUNTING_ERROR (16 * MIB)
#define FILE_CLOCK_TICK (10 * MILLISECOND)
/* A System V segment shows its id for an inode, which a memfd may have too. */
#define SYSTEM_V_INODE (UINT64_C(1) << 63)

struct tmpfs_mount {
	dev_t device;
	char *prefix; /* of the links to its files in /proc/PID/fd */
};

struct shared_object {
	dev_t device;
	uint64_t inode;
	char *path; /* while it has one */
	bool is_held, is_opaque, was_mapped, was_sized;
	uint64_t size, size_before; /* by stat, now and before the job */
	uint64_t first_size;        /* until it is decided how much of that the job made */
	uint64_t extent;            /* of its mappings */
	uint8_t *seen;              /* a bit for each page of that */
	uint64_t seen_bytes;
};

struct hold {
	struct shared_object *object;
	int fd; /* -1 for a mapping */
	uint64_t address, length;
};

static void add_mount(struct shared_objects *objects, dev_t device, const char *path,
		      const char *end)
{
	char *prefix;

	if (asprintf(&prefix, "%s%s", path, end) >= 0 &&
	    !APPEND(objects->mounts, objects->mount_count, (struct tmpfs_mount){ device, prefix }))
		free(prefix);
}

static void find_mounts(struct shared_objects *objects)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	int memfd = (int)syscall(SYS_memfd_create, "", 1);
	struct stat file;

	objects->knows_mounts = true;
	/* Its device is that of all shared memory without a name. */
	if (memfd >= 0 && fstat(memfd, &file) == 0)
		add_mount(objects, file.st_dev, "/memfd", ":");
	if (memfd >= 0)
		close(memfd);
	for (struct mntent *mount; mounts && (mount = getmntent(mounts));)
		if (same(mount->mnt_type, "tmpfs") && stat(mount->mnt_dir, &file) == 0)
			add_mount(objects, file.st_dev, mount->mnt_dir, "/");
	if (mounts)
		endmntent(mounts);
}

static bool is_tmpfs_device(const struct shared_objects *objects, dev_t device)
{
	for (size_t i = 0; i < objects->mount_count; i++)
		if (objects->mounts[i].device == device)
			return true;
	return false;
}

static bool is_tmpfs_path(const struct shared_objects *objects, const char *path)
{
	for (size_t i = 0; i < objects->mount_count; i++)
		if (after_prefix(path, objects->mounts[i].prefix))
			return true;
	return false;
}

static struct shared_object *find_object(const struct shared_objects *objects, dev_t device,
					 uint64_t inode)
{
	for (size_t i = 0; i < objects->count; i++)
		if (objects->items[i]->inode == inode && objects->items[i]->device == device)
			return objects->items[i];
	return NULL;
}

/* `path` ends at a newline or a NUL. */
static struct shared_object *add_object(struct shared_objects *objects, dev_t device,
					uint64_t inode, const char *path)
{
	struct shared_object *object = find_object(objects, device, inode);

	if (!object) {
		object = calloc(1, sizeof(*object));
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the list is of pointers */
		if (!object || !APPEND(objects->items, objects->count, object)) {
			free(object);
			return NULL;
		}
		*object = (struct shared_object){ device, inode, .is_opaque = true };
	}
	if (!object->path)
		object->path = strndup(path, strcspn(path, "\n"));
	return object;
}

/* For the job to have made it. */
static bool is_too_large(const struct shared_objects *objects, const struct shared_object *object)
{
	return object->first_size > objects->most_created + COUNTING_ERROR;
}

/* False if `path` does not lead to the object. */
static bool read_size(const struct shared_objects *objects, struct shared_object *object,
		      const char *path)
{
	struct stat file;

	if (!path || stat(path, &file) < 0 || file.st_dev != object->device ||
	    file.st_ino != (object->inode & ~SYSTEM_V_INODE))
		return false;
	object->size = (uint64_t)file.st_blocks * 512;
	int64_t changed = file.st_ctim.tv_sec * SECOND + file.st_ctim.tv_nsec;
	if (!object->was_sized && objects->job_start) {
		if (changed < objects->job_start - FILE_CLOCK_TICK)
			object->size_before = object->size;
		else
			object->first_size = object->size;
	}
	object->size_before = MIN(object->size_before, object->size);
	object->is_opaque = false;
	return object->was_sized = true;
}

static bool read_size_by_name(const struct shared_objects *objects, struct shared_object *object)
{
	if (read_size(objects, object, object->path))
		return true;
	free(object->path);
	object->path = NULL;
	return false;
}

static bool read_size_by_hold(const struct shared_objects *objects, const struct process *process,
			      const struct hold *hold)
{
	char path[96];

	if (hold->fd >= 0)
		snprintf(path, sizeof(path), "/proc/%d/fd/%d", process->live_thread, hold->fd);
	else
		snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
			 process->live_thread, hold->address, hold->address + hold->length);
	return (hold->fd >= 0 || geteuid() == 0) && read_size(objects, hold->object, path);
}

static void list_descriptors(struct shared_objects *objects, struct process *process)
{
	struct process_holds *holds = &process->holds;
	char path[PATH_MAX];
	struct stat link, file;
	uint64_t fd;

	snprintf(path, sizeof(path), "/proc/%d/fd", process->live_thread);
	DIR *directory = opendir(path);
	if (!directory)
		return;
	for (struct dirent *entry; (entry = readdir(directory));) {
		int at = dirfd(directory);
		ssize_t len = scan_whole_number(entry->d_name, &fd)
				      ? readlinkat(at, entry->d_name, path, sizeof(path) - 1)
				      : 0;
		path[MAX(len, 0)] = '\0';
		/* The name comes first, since a stat of any other file may wait for a server. */
		if (!is_tmpfs_path(objects, path) || fstatat(at, entry->d_name, &file, 0) < 0 ||
		    !S_ISREG(file.st_mode) || !is_tmpfs_device(objects, file.st_dev))
			continue;
		/* A file that the job only reads is someone else's. */
		bool is_written = fstatat(at, entry->d_name, &link, AT_SYMLINK_NOFOLLOW) == 0 &&
				  link.st_mode & S_IWUSR;
		struct hold hold = {
			.object = is_written ? add_object(objects, file.st_dev, file.st_ino, path)
					     : find_object(objects, file.st_dev, file.st_ino),
			.fd = (int)fd
		};
		if (hold.object && APPEND(holds->items, holds->count, hold))
			read_size_by_hold(objects, process, &hold);
	}
	closedir(directory);
}

static size_t bitmap_size(uint64_t extent)
{
	return MIN(extent, LARGEST_MARKED) / getpagesize() / 8 + 1;
}

/* False if its pages cannot be marked that far. */
static bool extend(struct shared_object *object, uint64_t extent)
{
	size_t old_size = object->seen ? bitmap_size(object->extent) : 0;

	if (!object->seen || extent > object->extent) {
		size_t size = bitmap_size(MAX(extent, object->extent));
		uint8_t *seen = calloc(size, 1);
		if (!seen)
			return false;
		if (object->seen)
			memcpy(seen, object->seen, old_size);
		free(object->seen);
		object->seen = seen;
		object->extent = MAX(extent, object->extent);
	}
	return extent <= LARGEST_MARKED;
}

static void mark_pages(struct shared_object *object, const struct process *process,
		       const struct proc_mapping *mapping)
{
	char path[32];

	if (!extend(object, mapping->offset + mapping->length) ||
	    (process->status.tells_shared && process->status.shared == 0))
		return;
	snprintf(path, sizeof(path), "/proc/%d/pagemap", process->live_thread);
	int pagemap = open(path, O_RDONLY | O_CLOEXEC);
	if (pagemap < 0)
		return;
	object->seen_bytes += pagemap_mark(pagemap, mapping, object->seen) * getpagesize();
	close(pagemap);
}

static void list_mapping(struct shared_objects *objects, struct process *process,
			 const struct proc_mapping *mapping)
{
	struct process_holds *holds = &process->holds;
	uint64_t inode =
		mapping->inode | (after_prefix(mapping->path, "/SYSV") ? SYSTEM_V_INODE : 0);
	struct shared_object *object = add_object(objects, mapping->device, inode, mapping->path);
	struct hold hold = { object, -1, mapping->address, mapping->length };

	if (!object || !APPEND(holds->items, holds->count, hold))
		return;
	object->was_mapped = true;
	if (object->is_opaque && !read_size_by_name(objects, object) &&
	    !read_size_by_hold(objects, process, &hold))
		holds->opaque_length += mapping->length;
	/* Of an object that was there before the job, what the job touches counts. */
	if (object->is_opaque || object->size_before > 0 || is_too_large(objects, object))
		mark_pages(object, process, mapping);
}

void shared_objects_list(struct shared_objects *objects, struct buf *text, struct process *process)
{
	struct process_holds *holds = &process->holds;
	uint64_t shared_length = 0, private_length = 0;
	struct proc_mapping mapping;

	if (!objects->knows_mounts)
		find_mounts(objects);
	free(holds->items);
	*holds = (struct process_holds){ .are_current = true,
					 .resident = process->status.shared,
					 .faulted = process_faults(process) * getpagesize(),
					 .anonymous = process->status.anonymous };
	list_descriptors(objects, process);
	if (file_read(text, "/proc/%d/maps", process->live_thread) < 0) {
		holds->private_resident = errno == EACCES || errno == EPERM ? holds->resident : 0;
		return;
	}
	for (const char *line = text->data; line; line = scan_next_line(line)) {
		if (!proc_parse_mapping(line, &mapping) ||
		    !is_tmpfs_device(objects, mapping.device))
			continue;
		*(mapping.is_shared ? &shared_length : &private_length) += mapping.length;
		if (mapping.is_shared)
			list_mapping(objects, process, &mapping);
	}
	uint64_t pages = 0;
	holds->are_whole =
		shared_length + private_length == 0
			? text->len > 0
			: file_read_number(&pages, "/proc/%d/statm", process->live_thread) == 0 &&
				  pages > 0;
	/* It may have unmapped much since its status was read. */
	holds->private_resident = MIN(excess(holds->resident, shared_length), private_length);
}

uint64_t shared_objects_forget_pages(struct shared_objects *objects)
{
	uint64_t forgotten = 0;

	for (size_t i = 0; i < objects->count; i++) {
		struct shared_object *object = objects->items[i];
		if (!object->is_opaque)
			continue;
		forgotten += MAX(object->seen_bytes, object->size);
		free(object->seen);
		object->seen = NULL;
		object->seen_bytes = object->size = object->size_before = 0;
	}
	return forgotten;
}

static void free_object(struct shared_object *object)
{
	free(object->path);
	free(object->seen);
	free(object);
}

static void add_to_totals(struct shared_totals *totals, const struct shared_object *object)
{
	uint64_t seen =
		object->is_opaque ? object->seen_bytes : MIN(object->seen_bytes, object->size);
	uint64_t created = object->size - object->size_before, size = MAX(created, seen);

	totals->size += size;
	totals->mapped += object->was_mapped ? size : 0;
	totals->created += object->size_before > 0 ? created : size;
	totals->room += object->is_opaque ? excess(object->extent, size + object->size_before) : 0;
}

struct shared_totals shared_objects_total(struct shared_objects *objects, const struct tree *tree)
{
	struct shared_totals totals = { 0 };
	const struct process *process;
	size_t kept = 0;

	for (size_t i = 0; i < objects->count; i++) {
		objects->items[i]->is_held = false;
		objects->items[i]->is_opaque = !read_size_by_name(objects, objects->items[i]);
	}
	tree_for_each(tree, process) {
		for (size_t i = 0; i < process->holds.count; i++) {
			const struct hold *hold = &process->holds.items[i];
			hold->object->is_held = true;
			if (hold->object->is_opaque)
				read_size_by_hold(objects, process, hold);
		}
	}
	for (size_t i = 0; i < objects->count; i++) {
		struct shared_object *object = objects->items[i];
		if (is_too_large(objects, object))
			object->size_before =
				MIN(object->first_size - objects->most_created, object->size);
		object->first_size = 0;
		if (object->is_held ||
		    (object->path && object->size - object->size_before >= SMALLEST_FOLLOWED)) {
			add_to_totals(&totals, object);
			objects->items[kept++] = object;
		} else {
			free_object(object);
		}
	}
	objects->count = kept;
	return totals;
}

void shared_objects_free(struct shared_objects *objects)
{
	for (size_t i = 0; i < objects->count; i++)
		free_object(objects->items[i]);
	for (size_t i = 0; i < objects->mount_count; i++)
		free(objects->mounts[i].prefix);
	free(objects->items);
	free(objects->mounts);
}
