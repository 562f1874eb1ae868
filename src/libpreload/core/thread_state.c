#include "config.h"

#include "libpreload/core/thread_state.h"

#include "base/clock.h"
#include "libpreload/core/pause.h"
#include "libpreload/sanitizers.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The key in `marks` of a process that has had loose ranges. */
#define HAS_RANGES(pid) (~(uint64_t)(pid))

PER_THREAD struct thread_state *self;
PER_THREAD bool in_helper;
PER_THREAD bool has_ended;

_Atomic(struct thread_state *) all_threads;

static pthread_key_t exit_key;
static bool has_exit_key;

static bool lists_every_thread(void)
{
	return shm->modules >> MODULE_THREADS & 1;
}

static struct thread_state *take_entry(void)
{
	struct thread_state *entry;

	for (entry = all_threads; entry; entry = entry->next)
		if (!entry->in_use && !atomic_exchange(&entry->in_use, true))
			return entry;
	entry = mmap(NULL, sizeof(*entry), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	if (entry == MAP_FAILED)
		return NULL;
	entry->in_use = true;
	entry->next = all_threads;
	while (!atomic_compare_exchange_weak(&all_threads, &entry->next, entry))
		;
	return entry;
}

static bool in_foreign_namespace(void)
{
	struct stat namespace;
	return stat("/proc/self/ns/pid", &namespace) < 0 || namespace.st_ino != shm->pid_namespace;
}

/* The slot that this process's main thread had before an exec, if it had one. */
static struct shm_thread *slot_before_exec(pid_t pid)
{
	uint32_t entry = shm->thread_count > 0 ? *SHM_AT(main_threads[pid % SHM_THREADS]) : 0;
	struct shm_thread *slot = entry ? SHM_AT(threads[(entry - 1) % SHM_THREADS]) : NULL;

	/* The pid may be reused from a killed process, whose slot still says that it runs. */
	if (!slot || slot->tid != pid || slot->state != THREAD_RUNNING || slot->foreign ||
	    slot->last.cpu_ns > clock_read(CLOCK_THREAD_CPUTIME_ID) || in_foreign_namespace())
		return NULL;
	return slot;
}

static struct shm_thread *take_slot(struct thread_state *entry, pid_t pid, pid_t tid)
{
	struct shm_thread *slot = pid == tid ? slot_before_exec(pid) : NULL;
	uint32_t index;

	if (slot && slot->node == 0) {
		entry->slot_index = *SHM_AT(main_threads[pid % SHM_THREADS]) - 1;
		return slot;
	}
	if (!shm_claim(&shm->thread_count, 1, SHM_THREADS, &index)) {
		shm_count_error(SHM_ERROR_NO_THREAD_SLOT);
		return &entry->private_slot;
	}
	slot = SHM_AT(threads[index]);
	entry->slot_index = index;
	slot->foreign = in_foreign_namespace();
	if (pid == tid && !slot->foreign)
		*SHM_AT(main_threads[pid % SHM_THREADS]) = index + 1;
	return slot;
}

void thread_take_reading(const struct thread_state *entry, struct shm_reading *reading)
{
	const struct thread_state *thread = entry->is_range ? entry->owner : entry;

	reading->has_counts = reading->cpu_ns = 0;
	if (thread) {
		thread_counters_read(&thread->counters, reading);
		reading->cpu_ns =
			clock_read(thread == self ? CLOCK_THREAD_CPUTIME_ID : thread->clock);
	}
	reading->wall_ns = clock_now();
}

void self_begin(void)
{
	struct thread_state *entry = take_entry();
	pid_t pid = getpid(), tid = (pid_t)syscall(SYS_gettid);

	if (!entry)
		return;
	entry->slot_index = SHM_THREADS;
	struct shm_thread *slot = has_ended ? &entry->private_slot : take_slot(entry, pid, tid);
	entry->in_destructors = has_ended;
	entry->node = entry->depth = 0;
	entry->pauses = 0;
	entry->unrecorded = entry->inherited = 0;
	/* Through a local, or ThreadSanitizer would see a race with the entry's last owner. */
	clockid_t clock;
	pthread_getcpuclockid(pthread_self(), &clock);
	entry->clock = clock;
	thread_counters_open(&entry->counters);
	slot->pid = pid;
	slot->tid = tid;
	slot->node = slot->paused = 0;
	prctl(PR_GET_NAME, slot->name);
	slot->state = THREAD_RUNNING;
	entry->slot = slot;
	self = entry;
	pause_join(entry);
	thread_take_reading(entry, &slot->last);
	if (has_exit_key)
		pthread_setspecific(exit_key, entry);
}

static void mark(uint64_t key)
{
	uint32_t bit = shm_mark_of(key);

	shm->marks[bit / 8] |= 1U << bit % 8;
}

struct thread_state *thread_new_range(uint64_t id, int lane)
{
	struct thread_state *entry = take_entry();

	if (!entry)
		return NULL;
	entry->slot_index = SHM_THREADS;
	entry->pauses = 0;
	entry->range_id = id;
	entry->is_range = true;
	mark(HAS_RANGES(getpid()));
	struct shm_thread *slot = take_slot(entry, getpid(), 0);
	slot->pid = getpid();
	slot->tid = -lane;
	slot->node = 0;
	slot->state = THREAD_RUNNING;
	entry->slot = slot;
	return entry;
}

/*
 * Moves a figure of the last reading up to `now`, and returns by how much. If two threads charge
 * one at the same time, each gets a part. A figure never falls: a child of vfork uses its parent's
 * state with a CPU clock that starts from 0, and the quick clock may have run a little ahead.
 */
static uint64_t advance(void *figure, int64_t now)
{
	_Atomic int64_t *last = figure;
	int64_t before = atomic_load_explicit(last, memory_order_relaxed);

	while (before < now && !atomic_compare_exchange_weak(last, &before, now))
		;
	return before < now ? (uint64_t)now - (uint64_t)before : 0;
}

static void advance_counts(struct shm_node *node, struct shm_reading *last,
			   const struct shm_reading *now)
{
	for (unsigned i = 0; i < shm_at_most(shm->counter_count, SHM_COUNTERS); i++) {
		struct shm_counter_reading *from = &last->counts[i], to = now->counts[i];
		uint64_t value = advance(&from->value, (int64_t)to.value);
		uint64_t enabled_ns = advance(&from->enabled_ns, (int64_t)to.enabled_ns);
		uint64_t running_ns = advance(&from->running_ns, (int64_t)to.running_ns);
		if (!node)
			continue;
		shm_add(&node->counts[i].value, value);
		shm_add(&node->counts[i].enabled_ns, enabled_ns);
		shm_add(&node->counts[i].running_ns, running_ns);
	}
}

void thread_charge_region(const struct thread_state *entry)
{
	struct shm_thread *slot = entry->slot;
	struct shm_reading now;

	if (!slot)
		return;
	struct shm_reading *last = &slot->last;
	uint32_t index = entry->pauses == 0 ? slot->node : 0;
	struct shm_node *node = index != 0 ? shm_node(index) : NULL;

	thread_take_reading(entry, &now);
	uint64_t wall_ns = advance(&last->wall_ns, now.wall_ns);
	uint64_t cpu_ns = advance(&last->cpu_ns, now.cpu_ns);
	if (now.has_counts)
		advance_counts(last->has_counts ? node : NULL, last, &now);
	if (node) {
		shm_add(&node->wall_ns, wall_ns);
		shm_add(&node->cpu_ns, cpu_ns);
		if (!(now.has_counts && last->has_counts) && shm->counter_count > 0)
			shm_add(&node->uncounted_ns, cpu_ns);
	}
	if (entry != self)
		return;
	if (last->has_counts && !now.has_counts)
		shm_count_error(SHM_ERROR_NO_COUNTERS);
	last->has_counts = now.has_counts;
}

/* For another thread: PR_GET_NAME gives only the caller's name. */
static void read_name(struct shm_thread *slot)
{
	char path[48], name[sizeof(slot->name) + 1] = "";

	snprintf(path, sizeof(path), "/proc/self/task/%d/comm", slot->tid);
	long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	long len = syscall(SYS_read, fd, name, sizeof(name) - 1);
	syscall(SYS_close, fd);
	if (len > 0) {
		name[len - 1] = '\0';
		copy_text(slot->name, sizeof(slot->name), name);
	}
}

/* Open regions stay open: timem adds what lies between `last` and `final` to them. */
static void take_final_reading(const struct thread_state *entry)
{
	struct shm_thread *slot = entry->slot;
	struct shm_reading reading = { 0 };

	if (!slot)
		return;
	thread_take_reading(entry, &reading);
	if (reading.cpu_ns < 0)
		return;
	if (entry == self)
		prctl(PR_GET_NAME, slot->name);
	else if (lists_every_thread() && !entry->is_range)
		read_name(slot);
	slot->final = reading;
	slot->state = THREAD_ENDED;
}

static void release(struct thread_state *entry)
{
	entry->slot = NULL;
	entry->is_range = false;
	entry->owner = NULL;
	thread_counters_close(&entry->counters);
	entry->in_use = false;
}

/* Its loose ranges go on, with wall time alone. Its regions are occupied no longer. */
static void leave_all(void)
{
	for (struct thread_state *range = all_threads; range; range = range->next) {
		struct thread_state *owner = self;
		if (range->owner != owner)
			continue;
		thread_charge_region(range);
		atomic_compare_exchange_strong(&range->owner, &owner, NULL);
	}
	for (uint32_t depth = self->depth; depth > 0; depth--)
		if (self->open[depth].number == 0)
			shm_occupy(self->open[depth].node, false);
}

static void end_thread(void *entry)
{
	int saved_errno = errno;

	if (entry != self || helper_refuses())
		return;
	in_helper = true;
	atomic_signal_fence(memory_order_seq_cst);
	if (!self->in_destructors) {
		/*
		 * The program's keys were created later, so their destructors run after this one.
		 * Setting the key again gets another call, after them.
		 */
		self->in_destructors = true;
		pthread_setspecific(exit_key, entry);
	} else {
		sanitizers_disable();
		leave_all();
		take_final_reading(entry);
		self = NULL;
		release(entry);
		sanitizers_enable();
		has_ended = true;
	}
	atomic_signal_fence(memory_order_seq_cst);
	in_helper = false;
	errno = saved_errno;
}

void self_end_process(void)
{
	if (!all_threads || helper_refuses())
		return;
	pid_t pid = getpid();

	/* A child of vfork sees its parent's threads, and must not end them. */
	for (const struct thread_state *entry = all_threads; entry; entry = entry->next) {
		const struct shm_thread *slot = entry->slot;
		if (slot && slot->pid == pid)
			take_final_reading(entry);
	}
}

/* After a fork. The inherited counters and tallies belong to the parent's threads. */
static void begin_child(void)
{
	int saved_errno = errno;
	uint64_t open = self ? self->depth + self->unrecorded + self->inherited : 0;
	uint32_t pauses = self ? self->pauses : 0;

	if ((!all_threads && !lists_every_thread()) || helper_refuses())
		return;
	/* A signal handler or a component has forked, and will return into the helper. */
	if (in_helper && self) {
		self->private_slot.last = (struct shm_reading){ .wall_ns = clock_now() };
		self->private_slot.node = self->node;
		self->slot = &self->private_slot;
		thread_counters_close(&self->counters);
		return;
	}
	in_helper = true;
	for (struct thread_state *entry = all_threads; entry; entry = entry->next) {
		release(entry);
		child_cache_free(&entry->children);
	}
	self = NULL;
	has_ended = false;
	if (open > 0 || pauses > 0 || lists_every_thread()) {
		/* A new process has had no exec, whatever a slot with its pid says. */
		*SHM_AT(main_threads[getpid() % SHM_THREADS]) = 0;
		self_begin();
	}
	if (self) {
		self->inherited = open;
		self->slot->paused = self->pauses = pauses;
	}
	in_helper = false;
	errno = saved_errno;
}

static bool is_own_slot(const struct shm_thread *slot)
{
	const struct thread_state *entry = all_threads;

	while (entry && entry->slot != slot)
		entry = entry->next;
	return entry != NULL;
}

/* timem would otherwise count them for as long as the pid lives. */
static void end_ranges_before_exec(pid_t pid)
{
	if (!shm_is_marked(shm, HAS_RANGES(pid)) || in_foreign_namespace())
		return;
	for (uint32_t i = 0; i < shm_at_most(shm->thread_count, SHM_THREADS); i++) {
		struct shm_thread *slot = SHM_AT(threads[i]);
		if (slot->pid != pid || slot->tid >= 0 || slot->state != THREAD_RUNNING ||
		    slot->foreign || is_own_slot(slot))
			continue;
		slot->final.wall_ns = clock_now();
		slot->state = THREAD_REPLACED;
	}
}

void self_prepare_process(const void *stack)
{
	pid_t pid = getpid();

	mark(pid);
	mark((uintptr_t)stack);
	if (helper_refuses())
		return;
	struct shm_thread *before = slot_before_exec(pid);

	/* The regions that were open at the exec end here. The thread and its clock go on. */
	if (before && before->node != 0 && !(self && self->slot == before)) {
		before->final.cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
		before->final.wall_ns = clock_now();
		before->state = THREAD_REPLACED;
	}
	end_ranges_before_exec(pid);
	has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
	pthread_atfork(NULL, NULL, begin_child);
	if (!self && lists_every_thread())
		self_begin();
}
