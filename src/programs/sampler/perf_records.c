#include "config.h"

#include "programs/sampler/perf_records.h"

#include "programs/sampler/queue.h"

#include <sys/sysmacros.h>
#include <time.h>

#ifdef PERF_ATTR_SIZE_VER5

/* The kernel's registers that are sampled, and for each of them in turn DWARF's number. */
#ifdef __x86_64__
#define SAMPLED_REGISTERS 0xff01ff
#define DWARF_NUMBER(i) \
	((const uint8_t[]){ 0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15 })[i]
#else
#define SAMPLED_REGISTERS ((UINT64_C(1) << REGISTERS) - 1)
#define DWARF_NUMBER(i) (i)
#endif

struct perf_event_attr perf_records_attributes(int64_t period_ns, uint32_t stack_size)
{
	return (struct perf_event_attr){
		.size = PERF_ATTR_SIZE_VER5,
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = period_ns,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
			       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = SAMPLED_REGISTERS,
		.sample_stack_user = stack_size,
		.wakeup_events = 1,
		.inherit = 1,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

/* A sample starts with this, and any other record ends with it. */
struct identity {
	int32_t pid, tid;
	int64_t time;
};

struct cursor {
	const unsigned char *next;
	size_t left;
};

static bool take(struct cursor *cursor, void *to, size_t size)
{
	if (size > cursor->left)
		return false;
	memcpy(to, cursor->next, size);
	cursor->next += size;
	cursor->left -= size;
	return true;
}

/* Each of these leaves the cursor at the event's bytes. */
static bool read_sample(struct cursor *cursor, struct sample_event *event)
{
	uint64_t abi, room, used = 0;

	if (!take(cursor, &event->sample.cpu_ns, sizeof(int64_t)) ||
	    !take(cursor, &abi, sizeof(abi)))
		return false;
	event->kind = EVENT_SAMPLE;
	event->sample.is_foreign = abi != PERF_SAMPLE_REGS_ABI_64;
	for (size_t i = 0; abi != PERF_SAMPLE_REGS_ABI_NONE && i < REGISTERS; i++)
		if (!take(cursor, &event->sample.registers[DWARF_NUMBER(i)], sizeof(uint64_t)))
			return false;
	if (!take(cursor, &room, sizeof(room)) || room > excess(cursor->left, sizeof(used)))
		return false;
	if (room > 0)
		memcpy(&used, cursor->next + room, sizeof(used));
	event->size = MIN(used, room);
	return true;
}

static bool read_map(struct cursor *cursor, struct sample_event *event)
{
	struct {
		uint32_t pid, tid;
		uint64_t address, length, offset;
		uint32_t major, minor;
		uint64_t inode, generation;
		uint32_t protection, flags;
	} map;

	if (!take(cursor, &map, sizeof(map)) || !memchr(cursor->next, '\0', cursor->left))
		return false;
	event->kind = EVENT_MAP;
	event->size = strlen((const char *)cursor->next) + 1;
	event->map = (__typeof__(event->map)){ map.address, map.length, map.offset, map.inode,
					       makedev(map.major, map.minor) };
	return true;
}

static bool read_record(struct perf_event_header header, struct cursor *cursor,
			struct sample_event *event)
{
	int32_t ids[4];

	switch (header.type) {
	case PERF_RECORD_SAMPLE:
		event->sample.is_in_kernel =
			(header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
		return read_sample(cursor, event);
	case PERF_RECORD_MMAP2:
		return read_map(cursor, event);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (!take(cursor, ids, sizeof(ids)))
			return false;
		event->kind = header.type == PERF_RECORD_FORK ? EVENT_FORK : EVENT_EXIT;
		event->pid = ids[0];
		event->parent = ids[1];
		event->tid = ids[2];
		return true;
	case PERF_RECORD_COMM:
		event->kind = EVENT_EXEC;
		return header.misc & PERF_RECORD_MISC_COMM_EXEC &&
		       take(cursor, ids, 2 * sizeof(*ids)) &&
		       take(cursor, event->name, MIN(cursor->left, sizeof(event->name)));
	case PERF_RECORD_LOST:
		event->kind = EVENT_LOST;
		return take(cursor, ids, sizeof(uint64_t)) &&
		       take(cursor, &event->lost, sizeof(uint64_t));
	default:
		return false;
	}
}

/* The bytes in one piece, which lasts until the next call. */
static const unsigned char *unwrap(const unsigned char *ring, size_t ring_size, uint64_t position,
				   uint16_t size)
{
	static unsigned char joined[UINT16_MAX];
	size_t start = position % ring_size, first = ring_size - start;

	if (size <= first)
		return ring + start;
	memcpy(joined, ring + start, first);
	memcpy(joined + first, ring, size - first);
	return joined;
}

uint64_t perf_records_read(struct buf *queue, const unsigned char *ring, size_t ring_size,
			   uint64_t tail, uint64_t head, int64_t until)
{
	struct perf_event_header header;
	struct identity identity;

	for (; tail != head; tail += header.size) {
		memcpy(&header, unwrap(ring, ring_size, tail, sizeof(header)), sizeof(header));
		if (header.size < sizeof(header) + sizeof(identity) ||
		    header.size > MIN(head - tail, ring_size)) {
			queue_add(queue, &(struct sample_event){ .kind = EVENT_LOST }, NULL);
			return head;
		}
		struct cursor cursor = { unwrap(ring, ring_size, tail, header.size) +
						 sizeof(header),
					 header.size - sizeof(header) };
		if (header.type == PERF_RECORD_SAMPLE)
			take(&cursor, &identity, sizeof(identity));
		else
			memcpy(&identity, cursor.next + (cursor.left -= sizeof(identity)),
			       sizeof(identity));
		/* A time far ahead is damage, and would hold up the ring for ever. */
		if (identity.time >= until && identity.time - until < INT32_MAX)
			break;
		struct sample_event event = { .pid = identity.pid,
					      .tid = identity.tid,
					      .time = identity.time };
		if (read_record(header, &cursor, &event))
			queue_add(queue, &event, cursor.next);
	}
	return tail;
}

#else

struct perf_event_attr perf_records_attributes(int64_t period_ns UNUSED, uint32_t stack_size UNUSED)
{
	return (struct perf_event_attr){ 0 };
}

uint64_t perf_records_read(struct buf *queue UNUSED, const unsigned char *ring UNUSED,
			   size_t ring_size UNUSED, uint64_t tail UNUSED, uint64_t head,
			   int64_t until UNUSED)
{
	return head;
}

#endif
