#include "config.h"

#include "programs/sampler/binary.h"

#include "base/file.h"
#include "base/hash.h"
#include "programs/sampler/function.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A build runs the same few programs again and again, and thousands of others once. */
#define UNUSED_BINARIES_MOST 64
#define SITES_MOST 200000

#define NFS_MAGIC 0x6969
#define FUSE_MAGIC 0x65735546

#define VDSO "[vdso]"
#define DELETED " (deleted)"

/* The one that was asked for last comes first. */
static struct binary *binaries;
static size_t unused_binaries, all_sites;
static bool must_trim;

volatile sig_atomic_t a_file_has_shrunk;

static void replace_lost_page(int number, siginfo_t *info, void *context UNUSED)
{
	size_t size = getpagesize();
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % size;

	a_file_has_shrunk = true;
	if (info->si_code != BUS_ADRERR ||
	    mmap(page, size, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1,
		 0) == MAP_FAILED)
		signal(number, SIG_DFL);
}

void binaries_survive_shrinking(void)
{
	sigset_t bus_error;

	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO },
		  NULL);
	sigemptyset(&bus_error);
	sigaddset(&bus_error, SIGBUS);
	sigprocmask(SIG_UNBLOCK, &bus_error, NULL);
}

/* Every process of one kernel and ABI has the same. */
static int copy_own_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = -1;

#ifdef SYS_memfd_create
	fd = image ? (int)syscall(SYS_memfd_create, VDSO, 0) : -1;
#endif
	if (fd >= 0)
		file_write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
	return fd;
}

/* By the inode alone: overlayfs and btrfs give stat another device, and other high bits. */
static int open_if_same(const char *path, uint64_t inode)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    (uint32_t)status.st_ino != (uint32_t)inode)
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC);
}

/* The process may be in a container, or its program deleted. */
static int open_mapped_file(pid_t pid, const char *path, uint64_t inode)
{
	char other[PATH_MAX + 32];
	int fd = open_if_same(path, inode);

	snprintf(other, sizeof(other), "/proc/%d/root%s", pid, path);
	if (fd < 0)
		fd = open_if_same(other, inode);
	snprintf(other, sizeof(other), "/proc/%d/exe", pid);
	return fd < 0 ? open_if_same(other, inode) : fd;
}

/* As when another program has been copied over it. */
static bool has_changed(const struct binary *binary)
{
	struct stat now;

	return binary->fd >= 0 && fstat(binary->fd, &now) == 0 &&
	       (now.st_size != binary->status.st_size ||
		memcmp(&now.st_mtim, &binary->status.st_mtim, sizeof(now.st_mtim)) != 0);
}

static struct binary *new_binary(pid_t pid, struct binary_key key, const char *path)
{
	struct binary *binary = calloc(1, sizeof(*binary));
	struct statfs system;

	if (!binary || !(binary->path = strdup(path))) {
		free(binary);
		return NULL;
	}
	if (has_suffix(path, DELETED))
		binary->path[strlen(path) - strlen(DELETED)] = '\0';
	binary->key = key;
	binary->name = base_name(binary->path);
	binary->fd =
		same(path, VDSO) ? copy_own_vdso() : open_mapped_file(pid, binary->path, key.inode);
	if (binary->fd >= 0 && fstat(binary->fd, &binary->status) == 0 &&
	    fstatfs(binary->fd, &system) == 0)
		binary->hinders_removal = system.f_type == NFS_MAGIC || system.f_type == FUSE_MAGIC;
	unused_binaries++;
	return binary;
}

struct binary *binary_get(pid_t pid, struct binary_key key, const char *path)
{
	struct binary **link = &binaries, *binary;

	/* Runtimes that never have code both writable and executable map it twice, from such files.
	 */
	if (!same(path, VDSO) &&
	    (key.inode == 0 || *path != '/' || after_prefix(path, "/dev/zero") ||
	     after_prefix(path, "/anon_hugepage") || after_prefix(path, "/memfd:")))
		return NULL;
	/* An inode whose file is open here cannot have gone to another. */
	while ((binary = *link) &&
	       (binary->key.inode != key.inode || binary->key.device != key.device ||
		(binary->fd < 0 && !after_prefix(path, binary->path)) || has_changed(binary)))
		link = &binary->next;
	if (binary)
		*link = binary->next;
	else if (!(binary = new_binary(pid, key, path)))
		return NULL;
	binary->next = binaries;
	return binaries = binary;
}

void binary_hold(struct binary *binary)
{
	if (binary && binary->users++ == 0)
		unused_binaries--;
}

void binary_release(struct binary *binary)
{
	if (!binary || --binary->users > 0)
		return;
	unused_binaries++;
	must_trim |= binary->hinders_removal;
}

static struct site **bucket_of(const struct binary *binary, uint64_t offset)
{
	return &binary->sites[hash_word(offset, 32) & (binary->bucket_count - 1)];
}

static void enter_site(struct binary *binary, struct site *site)
{
	site->next = *bucket_of(binary, site->offset);
	*bucket_of(binary, site->offset) = site;
}

static bool grow_sites(struct binary *binary)
{
	size_t old_count = binary->bucket_count, count = MAX(4 * old_count, 64);
	/* NOLINTNEXTLINE(bugprone-sizeof-expression) */
	struct site **old = binary->sites, **grown = calloc(count, sizeof(*grown));

	if (!grown)
		return false;
	binary->sites = grown;
	binary->bucket_count = count;
	for (size_t i = 0; i < old_count; i++) {
		for (struct site *site = old[i], *next; site; site = next) {
			next = site->next;
			enter_site(binary, site);
		}
	}
	free(old);
	return true;
}

struct elf_file *binary_file(struct binary *binary)
{
	if (!binary->was_opened && binary->fd >= 0)
		binary->file = elf_file_open(fcntl(binary->fd, F_DUPFD_CLOEXEC, 0), binary->path);
	binary->was_opened = true;
	return binary->file;
}

const struct site *binary_site(struct binary *binary, uint64_t offset)
{
	if (binary->site_count == binary->bucket_count && !grow_sites(binary))
		return NULL;
	struct site *site = *bucket_of(binary, offset);
	while (site && site->offset != offset)
		site = site->next;
	if (site || !(site = calloc(1, sizeof(*site))))
		return site;

	site->offset = offset;
	if (!has_changed(binary) && binary_file(binary) &&
	    elf_file_code_address(binary->file, offset, &site->address))
		cfi_row_read(&site->row, binary->file, site->address);
	if (!(site->function = function_at(binary, site))) {
		cfi_row_free(&site->row);
		free(site);
		return NULL;
	}
	enter_site(binary, site);
	binary->site_count++;
	all_sites++;
	return site;
}

static void free_sites(struct binary *binary)
{
	for (size_t i = 0; i < binary->bucket_count; i++) {
		for (struct site *site; (site = binary->sites[i]); free(site)) {
			binary->sites[i] = site->next;
			cfi_row_free(&site->row);
		}
	}
	all_sites -= binary->site_count;
	binary->site_count = 0;
}

static void free_binary(struct binary *binary)
{
	free_sites(binary);
	free(binary->sites);
	functions_free(binary);
	elf_file_close(binary->file);
	if (binary->fd >= 0)
		close(binary->fd);
	free(binary->path);
	free(binary->python);
	free(binary);
	unused_binaries--;
}

void binaries_trim(void)
{
	bool has_too_many_sites = all_sites > SITES_MOST;
	size_t unused = 0;

	if (unused_binaries <= UNUSED_BINARIES_MOST && !has_too_many_sites && !must_trim)
		return;
	must_trim = false;
	for (struct binary **link = &binaries, *binary; (binary = *link);) {
		if (binary->users == 0 &&
		    (binary->hinders_removal || ++unused > UNUSED_BINARIES_MOST * 3 / 4)) {
			*link = binary->next;
			free_binary(binary);
			continue;
		}
		if (has_too_many_sites)
			free_sites(binary);
		link = &binary->next;
	}
}
