/* What timem-sampler reads: the kernel's rings, the job's ELF files and stacks, and JIT maps. */
#include "config.h"

#include "fuzz.h"

#include "base/clock.h"
#include "base/file.h"
#include "programs/sampler/perf_records.h"
#include "programs/sampler/stacks.h"
#include "symbols/demangle.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define RING_SIZE 4096
/* No process can have this id. */
#define PID (1 << 30)
#define LOAD_ADDRESS 0x10000000
#define STACK_ADDRESS 0x70000000

static void forget_job(void)
{
	while (all_threads)
		thread_remove(all_threads);
	binaries_trim();
	call_tree_free(&all_stacks);
}

static void require_ordered_mappings(const struct process *process)
{
	for (size_t i = 0; i < process->mapping_count; i++) {
		REQUIRE(process->mappings[i].start < process->mappings[i].end);
		REQUIRE(i == 0 || process->mappings[i - 1].end <= process->mappings[i].start);
	}
}

/* The input lies across the ring's end. */
void fuzz_ring(struct input *input)
{
	unsigned char *ring = calloc(1, RING_SIZE);
	size_t size = MIN(input->size, RING_SIZE), tail = RING_SIZE - 40;
	const struct sample_event *event;
	struct buf queue = { 0 };

	REQUIRE(ring);
	for (size_t i = 0; i < size; i++)
		ring[(tail + i) % RING_SIZE] = input->bytes[i];
	REQUIRE(perf_records_read(&queue, ring, RING_SIZE, tail, tail + size, SECOND) - tail <=
		size);
	for (size_t at = 0; at < queue.len; at += sizeof(*event) + (event->size + 7) / 8 * 8) {
		event = (const void *)(queue.data + at);
		REQUIRE(event->size <= size);
		processes_update(event, (const unsigned char *)(event + 1));
	}
	for (const struct thread *thread = all_threads; thread; thread = thread->next)
		require_ordered_mappings(thread->process);
	forget_job();
	buf_free(&queue);
	free(ring);
}

/* A real library with some bytes changed: each four of the input give a place and a value. */
static int damaged_library(const struct input *input, size_t *size)
{
	static struct buf library;
	struct buf copy = { 0 };

	REQUIRE(library.len > 0 || file_read(&library, "%s", getenv("FUZZ_LIBRARY")) == 0);
	buf_add(&copy, library.data, *size = library.len);
	REQUIRE(copy.len > 0);
	for (const uint8_t *change = input->bytes; change + 4 <= input->bytes + input->size;
	     change += 4)
		copy.data[(change[0] | change[1] << 8 | change[2] << 16) % copy.len] =
			(char)change[3];
	int fd = sandbox_file(copy.data, copy.len);
	buf_free(&copy);
	return fd;
}

static void unwind_from(struct thread *thread, uint64_t pc, const uint64_t *words, size_t size,
			bool is_wait)
{
	struct stack stack = {
		.thread = thread, .start = STACK_ADDRESS, .copy = (const void *)words, .size = size
	};
	struct registers registers = { 0 };

	register_set(&registers, REGISTER_PC, pc);
	register_set(&registers, REGISTER_SP, STACK_ADDRESS);
	if (!is_wait)
		register_set(&registers, REGISTER_FP, STACK_ADDRESS + 32);
	unwind(&stack, &registers);
	REQUIRE(stack.depth >= 1 && stack.depth <= UNWIND_FRAMES_MOST && stacks_node(&stack, NULL));
}

void fuzz_unwind(struct input *input)
{
	size_t size, count = input->size / 2;
	uint64_t *words = malloc(count * sizeof(*words) + 1);
	struct stat file;
	char path[32];

	sandbox_open();
	int fd = damaged_library(input, &size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	REQUIRE(words && fstat(fd, &file) == 0);
	processes_update(&(struct sample_event){ .kind = EVENT_MAP,
						 .pid = PID,
						 .tid = PID,
						 .map = { LOAD_ADDRESS, size, 0, file.st_ino,
							  file.st_dev } },
			 (const unsigned char *)path);
	/* The same bytes again, as return addresses and frame pointers. */
	for (size_t i = 0; i < count; i++)
		words[i] = (i % 3 ? LOAD_ADDRESS : STACK_ADDRESS) +
			   (input->bytes[2 * i] | input->bytes[2 * i + 1] << 8);
	for (size_t offset = input->size % 61; offset < MIN(size, 16 * KIB); offset += 61)
		unwind_from(all_threads, LOAD_ADDRESS + offset, words, count * sizeof(*words),
			    offset % 2);
	forget_job();
	close(fd);
	free(words);
	sandbox_close(input);
}

/* The first word is a symbol, and the second a JIT compiler's map. */
void fuzz_names(struct input *input)
{
	char *name = demangle(take(input), input->size % 2);
	const char map[] = "//anon";

	REQUIRE(name);
	free(name);
	processes_update(
		&(struct sample_event){
			.kind = EVENT_MAP, .pid = PID, .tid = PID, .map = { 1, UINT32_MAX } },
		(const unsigned char *)map);
	all_threads->process->maps_due = NEVER;
	all_threads->process->name[0] = 'j';
	for (uint64_t pc = 0x100; pc < 0x200; pc += 0x10)
		unwind_from(all_threads, pc, NULL, 0, true);
	forget_job();
}
