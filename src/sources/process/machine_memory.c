#include "config.h"

#include "sources/process/machine_memory.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#define BATCHED_PAGES_PER_CPU 125
#define UNLIMITED (UINT64_MAX / 4)

static void open_reader(struct machine_reader *reader)
{
	reader->is_open = reader->reads_hugetlb = true;
	reader->vmstat = open("/proc/vmstat", O_RDONLY | O_CLOEXEC);
	reader->slack =
		(uint64_t)sysconf(_SC_NPROCESSORS_ONLN) * BATCHED_PAGES_PER_CPU * getpagesize();
	if (file_read_number(&reader->huge_page_size,
			     "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size") < 0)
		reader->huge_page_size = 2 * MIB;
}

struct machine_memory machine_memory_read(struct machine_reader *reader)
{
	struct machine_memory now = { 0 };
	struct buf *text = &reader->text;

	if (!reader->is_open)
		open_reader(reader);
	now.is_known = reader->vmstat >= 0 && file_read_again(text, reader->vmstat, false) == 0 &&
		       proc_parse_vmstat(text->data, &now.vm);
	now.huge_faulted = now.vm.huge_faults * reader->huge_page_size;
	now.has_hugetlb = reader->reads_hugetlb && file_read_kernel(text, "/proc/meminfo") == 0 &&
			  proc_parse_hugetlb(text->data, &now.hugetlb);
	reader->reads_hugetlb = now.has_hugetlb;
	return now;
}

void machine_reader_close(struct machine_reader *reader)
{
	if (reader->is_open && reader->vmstat >= 0)
		close(reader->vmstat);
	buf_free(&reader->text);
}

uint64_t machine_memory_faulted(const struct machine_memory *from, const struct machine_memory *to)
{
	if (!from->is_known || !to->is_known)
		return UNLIMITED;
	return excess(to->vm.faults, from->vm.faults) * getpagesize() +
	       excess(to->huge_faulted, from->huge_faulted);
}

static uint64_t growth(const struct machine_memory *from, const struct machine_memory *to)
{
	return excess(to->vm.anonymous, from->vm.anonymous) + excess(to->hugetlb, from->hugetlb) +
	       MAX(excess(to->vm.shared, from->vm.shared), excess(to->vm.mapped, from->vm.mapped));
}

uint64_t machine_memory_rise(const struct machine_memory *from, const struct machine_memory *to)
{
	/* Faults show a rise that another program's fall would hide. */
	return MAX(machine_memory_faulted(from, to), growth(from, to)) +
	       excess(to->vm.swapped_out, from->vm.swapped_out);
}

uint64_t machine_memory_change(const struct machine_memory *from, const struct machine_memory *to)
{
	return MAX(machine_memory_rise(from, to), growth(to, from));
}
