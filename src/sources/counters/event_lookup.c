#include "config.h"

#include "sources/counters/event_lookup.h"

#include "abi/probe.h"
#include "base/clock.h"

#include <errno.h>
#include <stdio.h>

/* An answer takes milliseconds, but the libraries may have to come from a busy file server. */
#define ANSWER_TIMEOUT (5 * SECOND)
#define EXIT_TIMEOUT SECOND

/* Stops the probe. Without a `problem`, the failure tells how the probe ended. */
static void give_up(struct event_lookup *lookup, int64_t deadline, const char *problem)
{
	struct error how;

	if (side_process_stop(&lookup->probe, deadline, &how) < 0 && !problem)
		problem = how.text;
	error_set_reason(&lookup->failure, REASON_LOOKUP_FAILED, 0, PROBE_NAME " %s",
			 problem ? problem : "ended without an answer");
	lookup->state = LOOKUP_FAILED;
}

static void ask(struct event_lookup *lookup, const char *name, struct event *event)
{
	struct events_question question = { .version = EVENTS_VERSION };
	struct events_answer answer;
	int64_t deadline = clock_now() + ANSWER_TIMEOUT;

	snprintf(question.name, sizeof(question.name), "%s", name);
	/* If the probe has gone, the receive below fails too, and reports how it ended. */
	if (!side_process_send(&lookup->probe, &question, sizeof(question)) && errno != EPIPE &&
	    errno != ECONNRESET) {
		give_up(lookup, clock_now() + EXIT_TIMEOUT, "could not be asked");
		return;
	}
	ssize_t len = side_process_receive(&lookup->probe, &answer, sizeof(answer), deadline);
	if (len <= 0) {
		give_up(lookup, deadline, NULL);
	} else if ((size_t)len >= sizeof(answer.version) && answer.version != EVENTS_VERSION) {
		give_up(lookup, clock_now() + EXIT_TIMEOUT, "is from another version of timem");
		lookup->failure.reason = REASON_NO_PROBE;
	} else if ((size_t)len != sizeof(answer) || !event_is_sound(&answer.event)) {
		give_up(lookup, clock_now() + EXIT_TIMEOUT, "gave an answer that makes no sense");
	} else {
		*event = answer.event;
	}
}

void event_lookup_find(void *context, const char *name, struct event *event)
{
	struct event_lookup *lookup = context;

	if (lookup->state == LOOKUP_UNSTARTED) {
		int result = side_process_start(&lookup->probe, lookup->excluded, "events",
						&lookup->failure);
		lookup->state = result == 0 ? LOOKUP_RUNNING : LOOKUP_FAILED;
		if (result < 0 && lookup->failure.reason == REASON_FAILED)
			lookup->failure.reason = REASON_LOOKUP_FAILED;
	}
	if (lookup->state == LOOKUP_RUNNING)
		ask(lookup, name, event);
	if (lookup->state == LOOKUP_FAILED)
		event_not_found(event, EVENT_UNCHECKED, lookup->failure.reason,
				"cannot look the name up: %s", lookup->failure.text);
}

void event_lookup_end(struct event_lookup *lookup)
{
	struct error unused;

	/* Its answers remain valid, however the probe ends. */
	if (lookup->state == LOOKUP_RUNNING)
		side_process_stop(&lookup->probe, clock_now() + EXIT_TIMEOUT, &unused);
	lookup->state = LOOKUP_UNSTARTED;
}
