#include "config.h"

#include "gather/finalize.h"

#include "abi/finalize.h"
#include "record/json/read.h"
#include "record/json/write.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

int finalize_listen(struct error *err)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t len = sizeof(address) - 1;
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	/* Bound without a name, it gets an abstract one that nobody else has. */
	if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address.sun_family)) == 0 &&
	    listen(fd, 1) == 0 && getsockname(fd, (struct sockaddr *)&address, &len) == 0 &&
	    setenv(FINALIZE_VARIABLE, address.sun_path + 1, 1) == 0)
		return fd;
	error_set(err, errno, "cannot listen for the mpi module");
	if (fd >= 0)
		close(fd);
	return -1;
}

int finalize_accept(int listener)
{
	const struct timeval timeout = { .tv_sec = FINALIZE_TIMEOUT_S };
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	struct ucred peer;
	socklen_t len = sizeof(peer);

	if (fd < 0)
		return -1;
	/* An abstract socket has no permissions. */
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &len) < 0 || peer.uid != geteuid()) {
		close(fd);
		return -1;
	}
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	return fd;
}

static bool send_message(int fd, const struct buf *text)
{
	uint64_t len = text->failed ? 0 : text->len;

	return send(fd, &len, sizeof(len), MSG_NOSIGNAL) == sizeof(len) && len > 0 &&
	       send(fd, text->data, len, MSG_NOSIGNAL) == (ssize_t)len;
}

static bool receive_message(int fd, struct buf *text)
{
	uint64_t len;

	buf_truncate(text, 0);
	if (recv(fd, &len, sizeof(len), MSG_WAITALL) != sizeof(len) ||
	    len > FINALIZE_LONGEST_MESSAGE || !buf_reserve(text, len))
		return false;
	text->len = len;
	return len == 0 || recv(fd, text->data, len, MSG_WAITALL) == (ssize_t)len;
}

bool finalize_exchange(int connection, const struct record *own, struct record *job)
{
	struct buf text = { 0 };
	struct error ignored;

	if (own)
		record_json(&text, own, JSON_PART);
	bool ok = send_message(connection, &text);
	/* The ranks of a part that cannot be read are reported as missing. */
	while (ok && (ok = receive_message(connection, &text)) && text.len > 0)
		read_part(job, text.data, text.len, &ignored);
	buf_free(&text);
	close(connection);
	return ok;
}
