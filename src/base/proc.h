/* Parsers of the files under /proc/PID. They take text, so that fixtures can test them. */
#ifndef TIMEM_BASE_PROC_H
#define TIMEM_BASE_PROC_H

#include "base/util.h"

#include <sys/types.h>

#define PROC_NAME_SIZE 16

/* What a process has used itself, or what the children that it waited for have. */
struct proc_use {
	uint64_t minor_faults, major_faults;
	uint64_t user_ticks, sys_ticks;
};

struct proc_stat {
	char name[PROC_NAME_SIZE];
	char state;
	pid_t parent;
	bool forked_only;      /* it has not called exec since its fork */
	bool exiting;          /* its main thread has begun to exit, or is a zombie */
	bool ignores_children; /* SIGCHLD is ignored, so the kernel discards their figures */
	struct proc_use own, children;
	uint64_t threads;
	uint64_t start_ticks;
	uint64_t virtual_size, resident_pages;
	/* A fork keeps these, and an exec changes them. 0 during an exec, and if hidden from timem.
	 */
	uint64_t stack_address, layout; /* the second is from that of the code too */
	bool is_hidden;
};

/* False for a zombie. A main thread that has exited shows as one while the others run on. */
static inline bool proc_is_alive(const struct proc_stat *stat)
{
	return (stat->state != 'Z' && stat->state != 'X') || stat->threads > 1;
}

/* Sizes in bytes. */
struct proc_status {
	bool has_memory; /* false for a zombie, and for a main thread that has exited */
	uint64_t virtual_size, virtual_peak;
	uint64_t resident, resident_peak;
	bool tells_shared;                /* since Linux 4.5; before it, the next two are 0 */
	uint64_t anonymous, shared;       /* of `resident` */
	uint64_t huge, swap, page_tables; /* not part of `resident`; `huge` is hugetlb */
	uint64_t locked, code;            /* of `virtual_size` */
	uint64_t voluntary_switches, involuntary_switches; /* of one thread */
};

struct proc_io {
	uint64_t read, written;
	uint64_t disk_read, disk_written;
};

/* Sizes in bytes. A share counts each page as 1/N, if N processes map it. */
struct proc_smaps {
	uint64_t resident, anonymous;
	uint64_t share;
	bool tells_kinds; /* since Linux 5.3; before it, the next two are lower bounds */
	uint64_t anonymous_share, shared_share; /* of `share` */
	uint64_t swap_share;
	uint64_t huge_private, huge_shared;
};

/* A line of maps. */
struct proc_mapping {
	uint64_t address, length, offset;
	bool is_shared;
	dev_t device;
	uint64_t inode;
	const char *path; /* up to the end of the line */
};

/* Of the whole machine. Sizes in bytes. */
struct proc_vmstat {
	uint64_t faults, huge_faults; /* the second counts transparent huge pages given out */
	uint64_t anonymous, shared, mapped;
	uint64_t swapped_out; /* since boot */
};

struct proc_schedstat {
	uint64_t run_ns, wait_ns;
};

/* Bytes. `received` and `sent` leave out the loopback interface. */
struct proc_traffic {
	uint64_t received, sent, loopback;
	uint64_t packets[2][3]; /* of all devices, received and sent: all, errors, dropped */
};

bool proc_parse_stat(const char *text, struct proc_stat *stat);
/* Reads the file too, for a caller that has no reader to keep. */
bool proc_read_stat_once(pid_t pid, struct proc_stat *stat);
void proc_parse_status(const char *text, struct proc_status *status);
bool proc_parse_io(const char *text, struct proc_io *io);
/* Takes smaps_rollup, or smaps, whose mappings it adds up. */
bool proc_parse_smaps(const char *text, struct proc_smaps *smaps);
bool proc_parse_mapping(const char *line, struct proc_mapping *mapping);
bool proc_parse_vmstat(const char *text, struct proc_vmstat *vmstat);
/* Takes meminfo. Gives at least the bytes of hugetlb pages in use; false if there is no pool. */
bool proc_parse_hugetlb(const char *text, uint64_t *used);
bool proc_parse_schedstat(const char *text, struct proc_schedstat *sched);

/* Takes net/dev. */
void proc_parse_traffic(const char *text, struct proc_traffic *traffic);

/* A variable's value in the `len` bytes of an environ file, which a NUL must follow; or NULL. */
const char *proc_parse_environ(const char *text, size_t len, const char *name);

/* False if /proc is missing, or shows another pid namespace than ours. */
bool proc_is_ours(void);

#endif
