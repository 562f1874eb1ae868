#include "config.h"

#include "counter/inquiry.h"

#include "base/clock.h"
#include "wire/probe.h"

#include <errno.h>
#include <stdio.h>

/* An answer takes milliseconds, but the libraries may have to come from a busy file server. */
#define ANSWER_PATIENCE (5 * SECOND)
#define EXIT_PATIENCE SECOND

static void give_up(struct inquiry *inquiry, int64_t deadline, const char *complaint)
{
	struct error ending;

	if (sidecar_stop(&inquiry->probe, deadline, &ending) < 0 && !complaint)
		complaint = ending.text;
	error_set(&inquiry->failure, 0, PROBE_NAME " %s",
		  complaint ? complaint : "ended without an answer");
	inquiry->state = INQUIRY_FAILED;
}

static void ask(struct inquiry *inquiry, const char *name, struct event *event)
{
	struct events_question question = { .version = EVENTS_VERSION };
	struct events_answer answer;
	int64_t deadline = clock_now() + ANSWER_PATIENCE;

	snprintf(question.name, sizeof(question.name), "%s", name);
	/* If the probe has gone, the receipt says so as well, and how. */
	if (!sidecar_send(&inquiry->probe, &question, sizeof(question)) && errno != EPIPE &&
	    errno != ECONNRESET) {
		give_up(inquiry, clock_now() + EXIT_PATIENCE, "could not be asked");
		return;
	}
	ssize_t len = sidecar_receive(&inquiry->probe, &answer, sizeof(answer), deadline);
	if (len <= 0)
		give_up(inquiry, deadline, NULL);
	else if ((size_t)len >= sizeof(answer.version) && answer.version != EVENTS_VERSION)
		give_up(inquiry, clock_now() + EXIT_PATIENCE, "is from another version of timem");
	else if ((size_t)len != sizeof(answer) || !event_is_sound(&answer.event))
		give_up(inquiry, clock_now() + EXIT_PATIENCE, "gave an answer that makes no sense");
	else
		*event = answer.event;
}

void inquiry_look_up(void *context, const char *name, struct event *event)
{
	struct inquiry *inquiry = context;

	if (inquiry->state == INQUIRY_UNSTARTED) {
		int result = sidecar_start(&inquiry->probe, inquiry->outsiders, "events",
					   &inquiry->failure);
		inquiry->state = result == 0 ? INQUIRY_RUNNING : INQUIRY_FAILED;
	}
	if (inquiry->state == INQUIRY_RUNNING)
		ask(inquiry, name, event);
	if (inquiry->state == INQUIRY_FAILED)
		event_not_found(event, EVENT_UNCHECKED, "cannot look the name up: %s",
				inquiry->failure.text);
}

void inquiry_end(struct inquiry *inquiry)
{
	struct error unused;

	/* The answers stand, however the probe ends. */
	if (inquiry->state == INQUIRY_RUNNING)
		sidecar_stop(&inquiry->probe, clock_now() + EXIT_PATIENCE, &unused);
	inquiry->state = INQUIRY_UNSTARTED;
}
