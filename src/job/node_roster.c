#include "config.h"

#include "job/node_roster.h"

#include "base/buf.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool node_roster_open(struct node_roster *roster, int directory)
{
	struct stat file;
	char name[48];

	snprintf(name, sizeof(name), "processes.%llu",
		 stat("/proc/self/ns/pid", &file) == 0 ? (unsigned long long)file.st_ino : 0);
	int fd = openat(directory, name, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	if (fd < 0)
		return false;
	fstat(fd, &file);
	*roster = (struct node_roster){ .fd = fd,
					.id = (double)((uint64_t)(uint16_t)file.st_dev << 32 |
						       (uint32_t)file.st_ino) };
	return true;
}

void node_roster_close(struct node_roster *roster)
{
	close(roster->fd);
	free(roster->living);
}

bool node_roster_add(const struct node_roster *roster, pid_t pid, const struct proc_stat *stat)
{
	struct roster_entry entry = { pid, *stat };

	return write(roster->fd, &entry, sizeof(entry)) == sizeof(entry);
}

bool node_roster_read(struct node_roster *roster, struct roster_entry *entry)
{
	if (pread(roster->fd, entry, sizeof(*entry), roster->next) != sizeof(*entry))
		return false;
	roster->next += sizeof(*entry);
	for (size_t i = 0; i < roster->count; i++)
		if (roster->living[i].pid == entry->pid)
			roster->living[i] = roster->living[--roster->count];
	if (proc_is_alive(&entry->stat))
		APPEND(roster->living, roster->count, *entry);
	return true;
}

bool node_roster_lock(const struct node_roster *roster)
{
	return flock(roster->fd, LOCK_EX | LOCK_NB) == 0;
}

void node_roster_unlock(const struct node_roster *roster)
{
	flock(roster->fd, LOCK_UN);
}
