#include "config.h"

#include "libpreload/core/thread_state.h"

#include "base/clock.h"
#include "libpreload/sanitizers.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

PER_THREAD struct thread_state *self;
PER_THREAD bool busy;

/* The thread has taken its last reading, and a later region must not list it a second time. */
static PER_THREAD bool ended;

static _Atomic(struct thread_state *) everyone;
static pthread_key_t ending_key;
static bool has_ending_key;

static bool lists_every_thread(void)
{
	return shm->modules >> MODULE_THREADS & 1;
}

static struct thread_state *take_entry(void)
{
	struct thread_state *entry;

	for (entry = everyone; entry; entry = entry->next)
		if (!entry->in_use && !atomic_exchange(&entry->in_use, true))
			return entry;
	entry = mmap(NULL, sizeof(*entry), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	if (entry == MAP_FAILED)
		return NULL;
	entry->in_use = true;
	entry->next = everyone;
	while (!atomic_compare_exchange_weak(&everyone, &entry->next, entry))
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
	uint32_t entry = shm->main_threads[pid % SHM_THREADS];
	struct shm_thread *slot = &shm->threads[(entry - 1) % SHM_THREADS];

	if (entry == 0 || slot->tid != pid || slot->state != THREAD_RUNNING || slot->foreign ||
	    in_foreign_namespace())
		return NULL;
	return slot;
}

static struct shm_thread *take_slot(struct thread_state *entry, pid_t pid, pid_t tid)
{
	struct shm_thread *slot = pid == tid ? slot_before_exec(pid) : NULL;
	uint32_t index;

	if (slot && slot->node == 0)
		return slot;
	if (!shm_claim(&shm->thread_count, 1, SHM_THREADS, &index)) {
		shm_count_error(SHM_ERROR_NO_THREAD_SLOT);
		return &entry->own_slot;
	}
	slot = &shm->threads[index];
	slot->foreign = in_foreign_namespace();
	if (pid == tid && !slot->foreign)
		shm->main_threads[pid % SHM_THREADS] = index + 1;
	return slot;
}

static void take_reading(const struct thread_state *entry, struct shm_reading *reading)
{
	thread_counters_read(&entry->counters, reading);
	reading->cpu_ns = clock_read(entry == self ? CLOCK_THREAD_CPUTIME_ID : entry->clock);
	reading->wall_ns = clock_now();
}

void self_begin(void)
{
	struct thread_state *entry = take_entry();
	pid_t pid = getpid(), tid = (pid_t)syscall(SYS_gettid);

	if (!entry)
		return;
	struct shm_thread *slot = ended ? &entry->own_slot : take_slot(entry, pid, tid);
	entry->ending = ended;
	entry->node = entry->depth = entry->pauses = 0;
	entry->unrecorded = entry->inherited = 0;
	/* Not straight into the entry: ThreadSanitizer would see a race with its last owner. */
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
	take_reading(entry, &slot->last);
	if (has_ending_key)
		pthread_setspecific(ending_key, entry);
}

static void add_counts(struct shm_node *node, const struct shm_reading *last,
		       const struct shm_reading *now)
{
	for (unsigned i = 0; i < self->counters.count; i++) {
		const struct shm_counter_reading *from = &last->counts[i], *to = &now->counts[i];
		shm_add(&node->counts[i].value, excess(to->value, from->value));
		shm_add(&node->counts[i].enabled_ns, excess(to->enabled_ns, from->enabled_ns));
		shm_add(&node->counts[i].running_ns, excess(to->running_ns, from->running_ns));
	}
}

void self_settle(void)
{
	struct shm_reading *last = &self->slot->last, now;

	take_reading(self, &now);
	/* A child of vfork stands in for its parent, but has a clock of its own, from 0. */
	now.cpu_ns = MAX(now.cpu_ns, last->cpu_ns);
	if (self->node != 0 && self->pauses == 0) {
		struct shm_node *node = shm_node(self->node);
		uint64_t cpu_ns = excess(now.cpu_ns, last->cpu_ns);
		shm_add(&node->wall_ns, excess(now.wall_ns, last->wall_ns));
		shm_add(&node->cpu_ns, cpu_ns);
		if (now.has_counts && last->has_counts)
			add_counts(node, last, &now);
		else if (shm->counter_count > 0)
			shm_add(&node->uncounted_ns, cpu_ns);
	}
	if (last->has_counts && !now.has_counts)
		shm_count_error(SHM_ERROR_NO_COUNTERS);
	memcpy(last, &now,
	       offsetof(struct shm_reading, counts) + self->counters.count * sizeof(*now.counts));
}

void self_move_to(uint32_t node)
{
	self->node = node;
	atomic_store_explicit(&self->slot->node, node, memory_order_relaxed);
}

/* Only a thread itself can ask the kernel for its name. */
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
	take_reading(entry, &reading);
	if (reading.cpu_ns < 0)
		return;
	if (entry == self)
		prctl(PR_GET_NAME, slot->name);
	else if (lists_every_thread())
		read_name(slot);
	slot->final = reading;
	slot->state = THREAD_ENDED;
}

static void release(struct thread_state *entry)
{
	entry->slot = NULL;
	thread_counters_close(&entry->counters);
	entry->in_use = false;
}

static void end_thread(void *entry)
{
	int saved_errno = errno;

	if (entry != self)
		return;
	busy = true;
	atomic_signal_fence(memory_order_seq_cst);
	if (!self->ending) {
		/* The program's keys are younger, so its destructors come later. Wait a round. */
		self->ending = true;
		pthread_setspecific(ending_key, entry);
	} else {
		sanitizers_look_away();
		take_final_reading(entry);
		self = NULL;
		release(entry);
		sanitizers_look_again();
		ended = true;
	}
	atomic_signal_fence(memory_order_seq_cst);
	busy = false;
	errno = saved_errno;
}

void self_end_process(void)
{
	pid_t pid = getpid();

	/* A child of vfork sees its parent's list. */
	for (const struct thread_state *entry = everyone; entry; entry = entry->next) {
		const struct shm_thread *slot = entry->slot;
		if (slot && slot->pid == pid)
			take_final_reading(entry);
	}
}

/* The child's copies of the counters go on counting the parent's threads. */
static void begin_child(void)
{
	int saved_errno = errno;
	uint64_t open = self ? self->depth + self->unrecorded + self->inherited : 0;
	uint32_t pauses = self ? self->pauses : 0;

	/* A signal handler or a component has forked, and will return into the helper. */
	if (busy && self) {
		self->own_slot.last = (struct shm_reading){ .wall_ns = clock_now() };
		self->slot = &self->own_slot;
		thread_counters_close(&self->counters);
		return;
	}
	busy = true;
	for (struct thread_state *entry = everyone; entry; entry = entry->next)
		release(entry);
	self = NULL;
	ended = false;
	/* The pid may be that of a process which was killed before it could say so. */
	shm->main_threads[getpid() % SHM_THREADS] = 0;
	if (open > 0 || pauses > 0 || lists_every_thread())
		self_begin();
	if (self) {
		self->inherited = open;
		self->slot->paused = self->pauses = pauses;
	}
	busy = false;
	errno = saved_errno;
}

void self_prepare_process(void)
{
	struct shm_thread *before = slot_before_exec(getpid());

	/* The regions that were open at the exec end here. The thread and its clock go on. */
	if (before && before->node != 0 && !(self && self->slot == before)) {
		before->final.cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
		before->final.wall_ns = clock_now();
		before->state = THREAD_REPLACED;
	}
	has_ending_key = pthread_key_create(&ending_key, end_thread) == 0;
	pthread_atfork(NULL, NULL, begin_child);
	if (!self && lists_every_thread())
		self_begin();
}
