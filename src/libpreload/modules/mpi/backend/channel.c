#include "config.h"

#include "libpreload/modules/mpi/backend/channel.h"

#include "abi/finalize.h"
#include "base/clock.h"
#include "base/util.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Anyone may bind an abstract name once its owner has gone. */
static bool is_trusted(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       (peer.uid == geteuid() || peer.uid == 0);
}

int channel_open(const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t len = strlen(name);

	if (len == 0 || len >= sizeof(address.sun_path))
		return -1;
	memcpy(address.sun_path + 1, name, len);
	socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + len;

	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0 && (connect(fd, (struct sockaddr *)&address, size) < 0 || !is_trusted(fd))) {
		close(fd);
		return -1;
	}
	return fd;
}

/* By a deadline, so that a program's interval timer cannot make the wait endless. */
static bool await_ready(int fd, short event)
{
	int64_t deadline = clock_now() + CHANNEL_TIMEOUT_S * SECOND;
	int ready;

	do {
		struct timespec left = time_until(deadline);
		ready = ppoll(&(struct pollfd){ .fd = fd, .events = event }, 1, &left, NULL);
	} while (ready < 0 && errno == EINTR);
	return ready > 0;
}

static bool transfer(int fd, short direction, void *data, size_t len)
{
	for (char *at = data; len > 0;) {
		ssize_t moved = direction == POLLIN ? recv(fd, at, len, 0)
						    : send(fd, at, len, MSG_NOSIGNAL);
		if (moved > 0) {
			at += moved;
			len -= moved;
		} else if (moved == 0 || errno != EAGAIN || !await_ready(fd, direction)) {
			return false;
		}
	}
	return true;
}

bool channel_receive(int fd, struct channel_message *message)
{
	uint64_t len;

	*message = (struct channel_message){ 0 };
	if (!transfer(fd, POLLIN, &len, sizeof(len)) || len > FINALIZE_LONGEST_MESSAGE)
		return false;
	if (len == 0)
		return true;
	char *data = malloc(len);
	if (!data || !transfer(fd, POLLIN, data, len)) {
		free(data);
		return false;
	}
	*message = (struct channel_message){ data, len };
	return true;
}

bool channel_send(int fd, struct channel_message message)
{
	return transfer(fd, POLLOUT, &message.len, sizeof(message.len)) &&
	       transfer(fd, POLLOUT, message.data, message.len);
}
