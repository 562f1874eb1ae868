/* The table of the job's processes, kept up to date by scans of /proc. */
#ifndef TIMEM_SOURCES_PROCESS_TREE_H
#define TIMEM_SOURCES_PROCESS_TREE_H

#include "job/excluded_pids.h"
#include "job/proc_reader.h"
#include "sources/process/process.h"

enum scan_depth {
	SCAN_LIGHT, /* for memory: passes over a process that has only woken and slept again */
	SCAN_FULL,
};

/* Starts zeroed, but for the first members. */
struct tree {
	pid_t subreaper; /* timem, whose children are the job's unless excluded; 0 with --pid */
	const struct excluded_pids *excluded;
	bool reads_waits;

	struct process *processes; /* parents before their children */
	size_t count;
	uint32_t *slots; /* a hash of pids; each slot holds an index plus one */
	size_t slot_count;
	size_t next_refresh;
	pid_t last_pids[2];    /* of the namespace, at the last two searches for new pids */
	bool has_many_threads; /* some process has too many threads to ask each for its children */
	bool tried_new_pids;   /* so this scan tried the pids given out since the last */

	enum scan_depth depth;       /* of the last scan */
	bool no_children_left;       /* of timem, so no new process can appear */
	bool changed;                /* a process came or went in the last scan */
	bool has_unreadable;         /* some process's files could not be read */
	struct proc_schedstat sched; /* summed over every thread that was ever seen */

	struct proc_reader reader;
	struct proc_files subreaper_files;
	struct pid_list threads, children;
};

/* Loops over the table, with the pointer `process`, which the caller declares. */
#define tree_for_each(tree, process) \
	for (size_t i_ = 0; i_ < (tree)->count && ((process) = &(tree)->processes[i_]); i_++)

/* Adds a process that the next scan will read. Pointers into the table do not survive this. */
void tree_add(struct tree *tree, pid_t pid);
struct process *tree_find(const struct tree *tree, pid_t pid);

void tree_scan(struct tree *tree, enum scan_depth depth, int64_t now);
/* The CPU time that the processes have used since the last scan. Reads no files. */
int64_t tree_cpu_ahead(struct tree *tree);
/* Reads a zombie that timem is about to reap. It need not be in the table. */
void tree_read_zombie(struct tree *tree, struct process *process, int64_t now);

void tree_free(struct tree *tree);

/* Sets `presence`, and brings the figures up to date if the process has run. */
void process_read(struct tree *tree, struct process *process, int64_t now);
/* True if it has not run since it was last read. */
bool process_is_idle(struct process *process);
/* -1 if it has gone. */
int64_t process_read_cpu(struct process *process);
void process_free(struct process *process);
void process_read_zombie(struct tree *tree, struct process *process, int64_t now);

/* Adds to tree->sched what the threads in tree->threads have run and waited since last read. */
void process_read_threads(struct tree *tree, struct process *process);

#endif
