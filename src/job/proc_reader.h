/* Processes, their threads and their children, from /proc. */
#ifndef TIMEM_JOB_PROC_READER_H
#define TIMEM_JOB_PROC_READER_H

#include "base/buf.h"
#include "base/proc.h"
#include "job/proc_files.h"

struct pid_list {
	pid_t *pids;
	size_t count;
};

void pid_list_add(struct pid_list *list, pid_t pid);
void pid_list_free(struct pid_list *list);

/* Starts zeroed. */
struct proc_reader {
	enum {
		CHILDREN_UNTRIED,
		CHILDREN_BY_FILES,
		CHILDREN_BY_FULL_SCAN
	} method;
	/* For kernels without task/TID/children: every process of the machine, sorted by parent. */
	struct parent_link {
		pid_t parent, child;
	} * links;
	size_t link_count;
	struct buf text;
};

/* Call before each scan. Without `children` files, it reads the parent of every process. */
void proc_reader_refresh(struct proc_reader *reader);
void proc_reader_free(struct proc_reader *reader);

bool proc_read_stat(struct proc_reader *reader, pid_t pid, struct proc_stat *stat);

/* The pid that this namespace gave out last; 0 if that cannot be told. */
pid_t proc_last_pid(struct proc_reader *reader);

/* Replaces `out` with the threads of a process that has `threads` of them. */
void proc_list_threads(pid_t pid, uint64_t threads, struct pid_list *out);

/*
 * Adds the children of a process to `out`. Each is listed only under the thread that made it.
 * `files` may be NULL.
 */
void proc_list_children(struct proc_reader *reader, struct proc_files *files, pid_t pid,
			const struct pid_list *threads, struct pid_list *out);

/*
 * Calls `visit` for each descendant of `root`, parents first. Where it returns false, that
 * process's own descendants are passed over. A process's children are listed before it is visited,
 * so a visitor may end it without orphaning them out of sight.
 */
typedef bool proc_visitor(void *context, pid_t pid, const struct proc_stat *stat);
void proc_walk_descendants(pid_t root, proc_visitor *visit, void *context);

/* The child of `ancestor` that `pid` is, or descends from; 0 if there is none. */
pid_t proc_child_leading_to(pid_t ancestor, pid_t pid);

#endif
