/*
 * A file in which the ranks of a node list their processes, so that one of them can watch them all.
 * That is whichever holds the lock on the file.
 */
#ifndef TIMEM_JOB_NODE_ROSTER_H
#define TIMEM_JOB_NODE_ROSTER_H

#include "base/proc.h"

/* A child of a rank's timem: when it was found, and again when it has ended. */
struct roster_entry {
	pid_t pid;
	struct proc_stat stat;
};

struct node_roster {
	int fd;
	double id;  /* the same for all ranks that have this file */
	off_t next; /* to read */
	struct roster_entry *living;
	size_t count;
};

/* There is one for each pid namespace. False if it cannot be opened. */
bool node_roster_open(struct node_roster *roster, int directory);
void node_roster_close(struct node_roster *roster);

/* False if the file is full. */
bool node_roster_add(const struct node_roster *roster, pid_t pid, const struct proc_stat *stat);

/* Reads the next entry, and keeps `living` up to date. False if there is none. */
bool node_roster_read(struct node_roster *roster, struct roster_entry *entry);

/* Never waits. */
bool node_roster_lock(const struct node_roster *roster);
void node_roster_unlock(const struct node_roster *roster);

#endif
