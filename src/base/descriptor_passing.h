/* A message and a descriptor over a Unix socket. Raw system calls, which are no cancellation
 * points. */
#ifndef TIMEM_BASE_DESCRIPTOR_PASSING_H
#define TIMEM_BASE_DESCRIPTOR_PASSING_H

#include "base/util.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

union descriptor_control {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

/* Never waits. `fd` may be -1. */
static inline bool descriptor_send(int socket, const void *data, size_t size, int fd)
{
	union descriptor_control control = { .space = { 0 } };
	struct iovec part = { (void *)data, size };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };

	if (fd >= 0) {
		control.header.cmsg_len = CMSG_LEN(sizeof(fd));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	return syscall(SYS_sendmsg, socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) == (long)size;
}

/* Never waits. True for a message of that size. `*fd` is -1 if none came, and else to be closed. */
static inline bool descriptor_receive(int socket, void *data, size_t size, int *fd)
{
	union descriptor_control control = { .space = { 0 } };
	struct iovec part = { data, size };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = CMSG_LEN(sizeof(*fd)) };
	long len =
		syscall(SYS_recvmsg, socket, &message, MSG_DONTWAIT | MSG_TRUNC | MSG_CMSG_CLOEXEC);

	*fd = -1;
	if (len >= 0 && control.header.cmsg_type == SCM_RIGHTS)
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return len == (long)size;
}

/* True if the other end belongs to this user, or to root. */
static inline bool socket_peer_is_trusted(int socket)
{
	struct ucred peer = { .uid = (uid_t)-1 };
	socklen_t size = sizeof(peer);

	return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       (peer.uid == 0 || peer.uid == geteuid());
}

#endif
