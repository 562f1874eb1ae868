/*
 * timem-planner: the side process that reads the job's programs and libraries for the helper's
 * modules, which have only libc. abi/function_plan.h describes how they talk.
 */
#include "config.h"

#include "abi/preload_shm.h"
#include "abi/probe.h"
#include "base/descriptor_passing.h"
#include "programs/planner/planner.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/un.h>

/* Connections whose request has not come yet. Further ones wait to be accepted. */
#define MOST_CLIENTS 256
#define FIRST_CLIENT 2

/* Each file is planned once, however many processes load it. */
struct known_plan {
	struct stat file;
	struct plan_request request;
	struct buf plan;
};

struct planner {
	struct stat command;
	struct patterns patterns;
	struct findings findings;
	struct known_plan *plans;
	size_t plan_count;
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static void make_plan(struct planner *planner, struct known_plan *known, int fd)
{
	char link[32], path[PATH_MAX] = "";
	struct plan_writer writer = { 0 };

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (readlink(link, path, sizeof(path) - 1) < 0)
		snprintf(path, sizeof(path), "%s", known->request.name);
	struct file_names names = { known->request.name, path,
				    is_same_file(&known->file, &planner->command) };
	bool catches_exceptions =
		after_prefix(names.loaded, "libstdc++") || after_prefix(names.loaded, "libc++abi");
	if (known->request.kind != PLAN_NAMES && !patterns_begin_file(&planner->patterns, &names) &&
	    !catches_exceptions)
		return;
	struct elf_file *file = elf_file_open(dup(fd), path);
	if (!file)
		return;
	if (known->request.kind == PLAN_NAMES)
		plan_names(file, &writer);
#ifdef CAN_PATCH
	else
		plan_patches(
			&(struct patch_job){ file, names.loaded,
					     known->request.kind == PLAN_TOO_LATE
						     ? "its library gave no sign when it was loaded"
						     : NULL,
					     &planner->patterns, &planner->findings },
			&writer);
#endif
	plan_finish(&writer, file, &known->plan);
	elf_file_close(file);
}

/* NULL if the descriptor is no file, or memory runs out. */
static const struct buf *plan_for(struct planner *planner, const struct plan_request *request,
				  int fd)
{
	struct known_plan new = { .request = *request }, *known;

	if (fstat(fd, &new.file) < 0 || !S_ISREG(new.file.st_mode))
		return NULL;
	new.request.name[sizeof(new.request.name) - 1] = '\0';
	for (size_t i = 0; i < planner->plan_count; i++) {
		known = &planner->plans[i];
		if (is_same_file(&known->file, &new.file) && known->request.kind == request->kind &&
		    same(known->request.name, new.request.name))
			return &known->plan;
	}
	if (!(known = APPEND(planner->plans, planner->plan_count, new)))
		return NULL;
	make_plan(planner, known, fd);
	return &known->plan;
}

/* Before timem starts its clock, so that the command's wall time has no planning in it. */
static void plan_ahead(void *planner, const char *path)
{
	struct plan_request request = { .kind = PLAN_PATCHES };
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	snprintf(request.name, sizeof(request.name), "%s", base_name(path));
	plan_for(planner, &request, fd);
	close(fd);
}

/* A file without a name that holds the plan; or NULL. */
static FILE *copy_of(const struct buf *plan)
{
#ifdef SYS_memfd_create
	int fd = (int)syscall(SYS_memfd_create, "timem-plan", 0);
	FILE *copy = fd >= 0 ? fdopen(fd, "w") : tmpfile();
#else
	FILE *copy = tmpfile();
#endif

	if (copy && (fwrite(plan->data, plan->len, 1, copy) != 1 || fflush(copy) != 0)) {
		fclose(copy);
		return NULL;
	}
	return copy;
}

static void answer(struct planner *planner, int client)
{
	struct plan_request request;
	int fd;
	const struct buf *plan = descriptor_receive(client, &request, sizeof(request), &fd)
					 ? plan_for(planner, &request, fd)
					 : NULL;
	FILE *copy = plan && plan->len > 0 ? copy_of(plan) : NULL;

	if (plan)
		descriptor_send(client, &(uint64_t){ plan->len }, sizeof(uint64_t),
				copy ? fileno(copy) : -1);
	if (copy)
		fclose(copy);
	if (fd >= 0)
		close(fd);
}

static void serve(struct planner *planner, int listener)
{
	struct pollfd fds[FIRST_CLIENT + MOST_CLIENTS] = {
		{ .fd = PROBE_CHANNEL, .events = POLLIN }, { .fd = listener }
	};
	size_t count = FIRST_CLIENT;

	while (!fds[0].revents) {
		fds[1].events = count < COUNT_OF(fds) ? POLLIN : 0;
		if (poll(fds, count, -1) < 0 && errno != EINTR)
			break;
		for (size_t i = count; i-- > FIRST_CLIENT;) {
			if (!fds[i].revents)
				continue;
			answer(planner, fds[i].fd);
			close(fds[i].fd);
			fds[i] = fds[--count];
		}
		int client = fds[1].revents ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
		if (client >= 0 && socket_peer_is_trusted(client))
			fds[count++] = (struct pollfd){ .fd = client, .events = POLLIN };
		else if (client >= 0)
			close(client);
	}
	while (count > 1)
		close(fds[--count].fd);
}

static bool tell(const void *message)
{
	return send(PROBE_CHANNEL, message, sizeof(struct planner_message), MSG_NOSIGNAL) > 0;
}

/* An address that is only the family makes the kernel choose a free abstract one. */
static int listen_and_tell(void)
{
	struct planner_message message = { .kind = PLANNER_LISTENS, .number = SHM_VERSION };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(address);
	int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (listener < 0 ||
	    bind(listener, (struct sockaddr *)&address, sizeof(address.sun_family)) < 0 ||
	    listen(listener, SOMAXCONN) < 0 ||
	    getsockname(listener, (struct sockaddr *)&address, &size) < 0)
		return -1;
	memcpy(message.text, address.sun_path + 1, sizeof(address.sun_path) - 1);
	return tell(&message) ? listener : -1;
}

static void tell_findings(struct planner *planner)
{
	struct findings *findings = &planner->findings;
	const struct buf *messages = &findings->messages;
	size_t exclusions = 0;

	for (size_t i = 0; i < planner->patterns.count; i++)
		exclusions += planner->patterns.list[i].excludes;
	if (exclusions > 0 && exclusions == planner->patterns.count)
		findings_warn(findings, REASON_NO_MATCH,
			      "the patterns only leave functions out; add one that chooses, such "
			      "as ':*'");
	for (size_t i = 0; i < planner->patterns.count && planner->plan_count > 0; i++) {
		struct buf text = { 0 };
		if (planner->patterns.list[i].has_matched || planner->patterns.list[i].excludes)
			continue;
		pattern_explain(&planner->patterns, &planner->patterns.list[i], &text);
		findings_warn(findings, REASON_NO_MATCH, buf_text(&text));
		buf_free(&text);
	}
	for (size_t at = 0; at < messages->len; at += sizeof(struct planner_message))
		tell(messages->data + at);
	tell(&(struct planner_message){
		.kind = PLANNER_TOTALS, .number = findings->matched, .timed = findings->timed });
}

int main(int argc, char **argv)
{
	struct planner planner = { 0 };
	int listener = -1;

	if (argc < 2 || fcntl(PROBE_CHANNEL, F_SETFD, FD_CLOEXEC) < 0) {
		fputs(PLANNER_NAME " is started by timem when needed, and is of no use by hand.\n",
		      stderr);
		return 2;
	}
	stat(argv[1], &planner.command);
	if (patterns_parse(&planner.patterns, argv + 2)) {
		if (planner.patterns.count > 0)
			visit_first_files(argv[1], plan_ahead, &planner);
		listener = listen_and_tell();
	}
	if (listener >= 0) {
		serve(&planner, listener);
		tell_findings(&planner);
	}
	patterns_free(&planner.patterns);
	for (size_t i = 0; i < planner.plan_count; i++)
		buf_free(&planner.plans[i].plan);
	free(planner.plans);
	buf_free(&planner.findings.messages);
	return listener < 0;
}
