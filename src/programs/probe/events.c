/* `timem-probe events`: answers questions about the names of events. */
#include "config.h"

#include "hwinfo/events.h"
#include "programs/probe/probe.h"

#include <sys/socket.h>

int probe_events(int channel)
{
	struct events_question question;
	ssize_t len;

	while ((len = recv(channel, &question, sizeof(question), MSG_TRUNC)) > 0) {
		struct events_answer answer = { .version = EVENTS_VERSION };
		bool understood = len == (ssize_t)sizeof(question) &&
				  question.version == EVENTS_VERSION &&
				  memchr(question.name, '\0', sizeof(question.name));
		if (understood)
			events_look_up(NULL, question.name, &answer.event);
		/* Even an empty answer tells the other side our version. */
		if (send(channel, &answer, sizeof(answer), MSG_NOSIGNAL) < 0 || !understood)
			return 1;
	}
	return len < 0;
}
