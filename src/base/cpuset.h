/* Sets of CPUs or cores, and their lists in the kernel's notation, such as "0-3,8". */
#ifndef TIMEM_BASE_CPUSET_H
#define TIMEM_BASE_CPUSET_H

#include "base/buf.h"

#include <sys/types.h>

/* The most that any kernel is built for. */
#define CPUSET_SIZE 8192

struct cpuset {
	unsigned long words[CPUSET_SIZE / (8 * sizeof(long))];
};

/* The affinity of a process; 0 is the caller. */
bool cpuset_of(pid_t pid, struct cpuset *set);

void cpuset_add(struct cpuset *set, size_t member);
bool cpuset_has(const struct cpuset *set, size_t member);
size_t cpuset_count(const struct cpuset *set);
bool cpuset_is_within(const struct cpuset *part, const struct cpuset *whole);

/* Adds the members of a list, which may be NULL. */
void cpuset_add_list(struct cpuset *set, const char *list);
/* To be freed; NULL if the set is empty. */
char *cpuset_list(const struct cpuset *set);

/* Adds "3" or "3-7" to a list. */
void list_add_range(struct buf *list, size_t first, size_t last);

#endif
