#include "config.h"

#include "base/proc.h"

#include "base/file.h"
#include "base/scan.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum stat_field {
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS,
	STAT_CHILD_MINOR_FAULTS,
	STAT_MAJOR_FAULTS,
	STAT_CHILD_MAJOR_FAULTS,
	STAT_USER,
	STAT_SYS,
	STAT_CHILD_USER,
	STAT_CHILD_SYS,
	STAT_THREADS = 20,
	STAT_START = 22,
	STAT_VIRTUAL_SIZE,
	STAT_RESIDENT_PAGES,
	STAT_CODE_ADDRESS = 26,
	STAT_STACK_ADDRESS = 28,
	STAT_IGNORED_SIGNALS = 33,
	STAT_FIELDS
};

#define PF_EXITING 0x04
#define PF_FORKNOEXEC 0x40

bool proc_parse_stat(const char *text, struct proc_stat *stat)
{
	/* The name may hold anything, so it ends at the last parenthesis. */
	const char *name = strchr(text, '('), *end = strrchr(text, ')');
	uint64_t field[STAT_FIELDS] = { 0 };

	if (!name || !end || end < name || end[1] != ' ' || end[2] == '\0')
		return false;
	const char *cursor = end + 3;
	for (int i = STAT_PARENT; i < STAT_FIELDS; i++)
		if (!scan_number(&cursor, &field[i]) && !scan_skip_word(&cursor))
			return false;

	*stat = (struct proc_stat){
		.state = end[2],
		.parent = (pid_t)field[STAT_PARENT],
		.forked_only = field[STAT_FLAGS] & PF_FORKNOEXEC,
		.exiting = field[STAT_FLAGS] & PF_EXITING,
		.ignores_children = field[STAT_IGNORED_SIGNALS] >> (SIGCHLD - 1) & 1,
		.own = { field[STAT_MINOR_FAULTS], field[STAT_MAJOR_FAULTS], field[STAT_USER],
			 field[STAT_SYS] },
		.children = { field[STAT_CHILD_MINOR_FAULTS], field[STAT_CHILD_MAJOR_FAULTS],
			      field[STAT_CHILD_USER], field[STAT_CHILD_SYS] },
		.threads = field[STAT_THREADS],
		.start_ticks = field[STAT_START],
		.virtual_size = field[STAT_VIRTUAL_SIZE],
		.resident_pages = field[STAT_RESIDENT_PAGES],
		.is_hidden = field[STAT_CODE_ADDRESS] == 1,
	};
	if (field[STAT_STACK_ADDRESS] && field[STAT_CODE_ADDRESS]) {
		stat->stack_address = field[STAT_STACK_ADDRESS];
		stat->layout = stat->stack_address ^ field[STAT_CODE_ADDRESS] << 16;
	}
	name++;
	memcpy(stat->name, name, MIN((size_t)(end - name), sizeof(stat->name) - 1));
	return true;
}

struct keyed_number {
	const char *key;
	uint64_t *sum;
	uint64_t scale;
};

/* Adds the number of each line to the sum for its key. Returns a bit for each key found. */
static unsigned add_up_lines(const char *text, const struct keyed_number *keys, size_t count)
{
	unsigned found = 0;

	for (const char *line = text; line; line = scan_next_line(line)) {
		for (size_t i = 0; i < count; i++) {
			const char *rest =
				*line == *keys[i].key ? after_prefix(line, keys[i].key) : NULL;
			uint64_t value;
			if (rest && scan_number(&rest, &value)) {
				*keys[i].sum += value * keys[i].scale;
				found |= 1U << i;
				break;
			}
		}
	}
	return found;
}

void proc_parse_status(const char *text, struct proc_status *status)
{
	const struct keyed_number keys[] = {
		{ "VmRSS:", &status->resident, KIB },
		{ "RssShmem:", &status->shared, KIB },
		{ "VmHWM:", &status->resident_peak, KIB },
		{ "VmSize:", &status->virtual_size, KIB },
		{ "VmPeak:", &status->virtual_peak, KIB },
		{ "RssAnon:", &status->anonymous, KIB },
		{ "VmSwap:", &status->swap, KIB },
		{ "VmPTE:", &status->page_tables, KIB },
		{ "VmLck:", &status->locked, KIB },
		{ "VmExe:", &status->code, KIB },
		{ "VmLib:", &status->code, KIB },
		{ "HugetlbPages:", &status->huge, KIB },
		{ "voluntary_ctxt_switches:", &status->voluntary_switches, 1 },
		{ "nonvoluntary_ctxt_switches:", &status->involuntary_switches, 1 },
	};

	*status = (struct proc_status){ 0 };
	unsigned found = add_up_lines(text, keys, COUNT_OF(keys));
	status->has_memory = found & 1;
	status->tells_shared = found & 2;
}

bool proc_parse_io(const char *text, struct proc_io *io)
{
	const struct keyed_number keys[] = {
		{ "rchar:", &io->read, 1 },
		{ "wchar:", &io->written, 1 },
		{ "read_bytes:", &io->disk_read, 1 },
		{ "write_bytes:", &io->disk_written, 1 },
	};

	*io = (struct proc_io){ 0 };
	return add_up_lines(text, keys, COUNT_OF(keys)) == (1U << COUNT_OF(keys)) - 1;
}

bool proc_parse_smaps(const char *text, struct proc_smaps *smaps)
{
	const struct keyed_number keys[] = {
		{ "Pss:", &smaps->share, KIB },
		{ "Pss_Anon:", &smaps->anonymous_share, KIB },
		{ "Pss_Shmem:", &smaps->shared_share, KIB },
		{ "SwapPss:", &smaps->swap_share, KIB },
		{ "Rss:", &smaps->resident, KIB },
		{ "Anonymous:", &smaps->anonymous, KIB },
		{ "Private_Hugetlb:", &smaps->huge_private, KIB },
		{ "Shared_Hugetlb:", &smaps->huge_shared, KIB },
	};

	*smaps = (struct proc_smaps){ 0 };
	unsigned found = add_up_lines(text, keys, COUNT_OF(keys));
	smaps->tells_kinds = found & 2;
	if (!smaps->tells_kinds)
		smaps->anonymous_share =
			excess(smaps->share, excess(smaps->resident, smaps->anonymous));
	return found & 1;
}

bool proc_parse_mapping(const char *line, struct proc_mapping *mapping)
{
	char *next;
	uint64_t start = strtoull(line, &next, 16);
	uint64_t end = *next == '-' ? strtoull(next + 1, &next, 16) : 0;
	size_t len = strcspn(next, "\n");

	if (end <= start || len < sizeof(" rw-s 0 0:0 0") - 1)
		return false;
	*mapping = (struct proc_mapping){ start, end - start, .is_shared = next[4] == 's' };
	mapping->offset = strtoull(next + 5, &next, 16);
	unsigned long major = strtoul(next, &next, 16);
	if (*next != ':')
		return false;
	mapping->device = makedev(major, strtoul(next + 1, &next, 16));
	mapping->inode = strtoull(next, &next, 10);
	mapping->path = next + strspn(next, " ");
	return true;
}

bool proc_parse_vmstat(const char *text, struct proc_vmstat *vmstat)
{
	const uint64_t page = getpagesize();
	const struct keyed_number keys[] = {
		{ "pgfault ", &vmstat->faults, 1 },
		{ "nr_anon_pages ", &vmstat->anonymous, page },
		{ "nr_shmem ", &vmstat->shared, page },
		{ "nr_mapped ", &vmstat->mapped, page },
		{ "thp_fault_alloc ", &vmstat->huge_faults, 1 },
		{ "thp_collapse_alloc ", &vmstat->huge_faults, 1 },
		{ "pswpout ", &vmstat->swapped_out, page },
		{ "zswpout ", &vmstat->swapped_out, page },
	};

	*vmstat = (struct proc_vmstat){ 0 };
	add_up_lines(text, keys, COUNT_OF(keys));
	return vmstat->faults > 0 && vmstat->anonymous > 0;
}

bool proc_parse_hugetlb(const char *text, uint64_t *used)
{
	uint64_t all_sizes = 0, total = 0, unused = 0, size = 0;
	const struct keyed_number keys[] = {
		{ "Hugetlb:", &all_sizes, KIB },
		{ "HugePages_Total:", &total, 1 },
		{ "HugePages_Free:", &unused, 1 },
		{ "Hugepagesize:", &size, KIB },
	};

	add_up_lines(text, keys, COUNT_OF(keys));
	all_sizes = MAX(all_sizes, total * size);
	*used = excess(all_sizes, unused * size);
	return all_sizes > 0;
}

bool proc_parse_schedstat(const char *text, struct proc_schedstat *sched)
{
	return scan_number(&text, &sched->run_ns) && scan_number(&text, &sched->wait_ns);
}

void proc_parse_traffic(const char *text, struct proc_traffic *traffic)
{
	enum {
		RECEIVED = 0,
		SENT = 8,
		FIELDS = SENT + 4
	};

	*traffic = (struct proc_traffic){ 0 };
	for (const char *line = text; line; line = scan_next_line(line)) {
		const char *name = line + strspn(line, " "), *cursor = name + strcspn(name, ":\n");
		uint64_t field[FIELDS];
		int count = 0;
		if (*cursor++ != ':')
			continue;
		while (count < FIELDS && scan_number(&cursor, &field[count]))
			count++;
		for (int i = 0; count == FIELDS && i < 3; i++) {
			traffic->packets[0][i] += field[RECEIVED + 1 + i];
			traffic->packets[1][i] += field[SENT + 1 + i];
		}
		if (count == FIELDS && after_prefix(name, "lo:")) {
			traffic->loopback += field[SENT];
		} else if (count == FIELDS) {
			traffic->received += field[RECEIVED];
			traffic->sent += field[SENT];
		}
	}
}

bool proc_read_stat_once(pid_t pid, struct proc_stat *stat)
{
	struct buf text = { 0 };
	bool found = file_read_kernel(&text, "/proc/%d/stat", pid) == 0 &&
		     proc_parse_stat(buf_text(&text), stat);

	buf_free(&text);
	return found;
}

const char *proc_parse_environ(const char *text, size_t len, const char *name)
{
	for (size_t at = 0; at < len; at += strlen(text + at) + 1) {
		const char *rest = after_prefix(text + at, name);
		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

bool proc_is_ours(void)
{
	char link[24] = "";
	uint64_t pid;

	return readlink("/proc/self", link, sizeof(link) - 1) > 0 &&
	       scan_whole_number(link, &pid) && pid == (uint64_t)getpid();
}
