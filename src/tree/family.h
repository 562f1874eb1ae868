/* Who is whose child, from /proc. */
#ifndef TIMEM_TREE_FAMILY_H
#define TIMEM_TREE_FAMILY_H

#include "base/buf.h"
#include "base/proc.h"
#include "tree/kept.h"

struct pid_list {
	pid_t *pids;
	size_t count;
};

void pid_list_add(struct pid_list *list, pid_t pid);
void pid_list_free(struct pid_list *list);

/* Starts zeroed. */
struct family {
	enum {
		FAMILY_UNTRIED,
		FAMILY_BY_FILES,
		FAMILY_BY_CENSUS
	} method;
	/* For kernels without task/TID/children: every process of the machine, sorted by parent. */
	struct kinship {
		pid_t parent, child;
	} * census;
	size_t census_count;
	struct buf text;
	struct kept kept;
};

/* Call before each round of questions. */
void family_refresh(struct family *family);
void family_free(struct family *family);

bool family_stat(struct family *family, pid_t pid, struct proc_stat *stat);
/* The same for a single question, with no buffer to keep. */
bool family_stat_once(pid_t pid, struct proc_stat *stat);

/* The pid that this namespace gave out last; 0 if that cannot be told. */
pid_t family_last_pid(struct family *family);

/* Replaces `out` with the threads of a process that has `threads` of them. */
void family_threads(pid_t pid, uint64_t threads, struct pid_list *out);

/* Adds the children of a process to `out`. Each is listed only under the thread that made it. */
void family_children(struct family *family, pid_t pid, const struct pid_list *threads,
		     struct pid_list *out);

/*
 * Calls `visit` for each descendant of `root`, parents first. Where it returns false, that
 * process's own descendants are passed over. A process's children are listed before it is visited,
 * so a visitor may end it without orphaning them out of sight.
 */
typedef bool family_visitor(void *context, pid_t pid, const struct proc_stat *stat);
void family_walk(pid_t root, family_visitor *visit, void *context);

/* The child of `ancestor` that `pid` is, or descends from; 0 if there is none. */
pid_t family_branch(pid_t ancestor, pid_t pid);

#endif
