/* Raw system calls wherever libc's are cancellation points. */
#include "config.h"

#include "libpreload/modules/planner.h"

#include "base/clock.h"
#include "base/descriptor_passing.h"
#include "libpreload/module.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/un.h>

#define LONGEST_WAIT (30 * SECOND)

void planner_note(const char *file, const char *problem)
{
	char text[SHM_NOTE_SIZE];
	char *end = mempcpy(text, file, strnlen(file, sizeof(text) / 4));

	end = stpcpy(end, ": ");
	end = mempcpy(end, problem, strnlen(problem, text + sizeof(text) - 1 - end));
	*end = '\0';
	timem_helper_api.note(MODULE_FUNCTIONS, text);
}

static bool connect_to(int socket, const struct shm_planner *planner)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t len = strnlen(planner->address, sizeof(planner->address));

	memcpy(address.sun_path + 1, planner->address, len);
	return syscall(SYS_connect, socket, &address,
		       offsetof(struct sockaddr_un, sun_path) + 1 + len) == 0 &&
	       socket_peer_is_trusted(socket);
}

/* After one such wait in vain, no program of the job waits again. */
static bool await_answer(int socket, struct shm_planner *planner)
{
	struct pollfd readable = { .fd = socket, .events = POLLIN };
	int64_t start = clock_now();
	long ready;

	do {
		struct timespec left = time_until(start + LONGEST_WAIT);
		ready = syscall(SYS_ppoll, &readable, 1L, &left, NULL, 0L);
	} while (ready < 0 && errno == EINTR);
	planner->waited_ns += clock_now() - start;
	if (ready == 0)
		planner->is_stuck = true;
	return ready > 0;
}

static bool exchange(struct shm_planner *planner, const struct plan_request *request, int file,
		     struct function_plan **plan)
{
	int channel = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), copy = -1;
	uint64_t size = 0;

	if (channel < 0)
		return false;
	bool is_answered = connect_to(channel, planner) &&
			   descriptor_send(channel, request, sizeof(*request), file) &&
			   await_answer(channel, planner) &&
			   descriptor_receive(channel, &size, sizeof(size), &copy);
	syscall(SYS_close, channel);
	if (copy >= 0) {
		void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, copy, 0);
		*plan = mapped == MAP_FAILED ? NULL : mapped;
		syscall(SYS_close, copy);
	}
	return is_answered && (size == 0 || *plan);
}

struct function_plan *planner_ask(enum plan_kind kind, const char *path, const char *name)
{
	struct shm_planner *planner = timem_helper_api.planner();
	struct plan_request request = { .kind = kind };
	struct function_plan *plan = NULL;

	if (!planner || timem_helper_api.refuses())
		return NULL;
	memcpy(request.name, name, strnlen(name, sizeof(request.name) - 1));
	int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file < 0) {
		planner_note(name, "its file cannot be read, so its functions are unknown");
		return NULL;
	}
	if (planner->is_stuck || !exchange(planner, &request, file, &plan))
		planner_note(PLANNER_NAME,
			     "a program got no answer, so some functions are unknown");
	syscall(SYS_close, file);
	return plan;
}

void planner_free(struct function_plan *plan)
{
	if (plan)
		munmap(plan, plan->size);
}
