/* Names of events, the kernel's descriptions of them, and what the probe says of them. */
#include "config.h"

#include "fuzz.h"

#include "sources/counters/event.h"
#include "sources/counters/event_lookup.h"
#include "sources/counters/formula.h"
#include "sources/counters/resolve.h"

#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

static void check_value(const char *formula, size_t term_count, uint64_t hertz)
{
	static const double terms[EVENT_TERMS_MOST] = { 1e9, 0, 3, UNMEASURED, 1.8e19 };
	double value = formula_value(formula, terms, term_count, hertz);

	REQUIRE(!measured(value) ||
		(value >= 0 && isfinite(value) && formula_is_valid(formula, term_count)));
}

void fuzz_formula(struct input *input)
{
	check_value(take(input), 5, input->size % 2 * 2000000000);
}

static void know_nothing(void *context, const char *name, struct event *event)
{
	(void)context;
	(void)name;
	event_not_found(event, EVENT_UNKNOWN, REASON_BAD_EVENT, "%s", "");
}

/* A name, and then the files of sysfs in the order of reading. */
void fuzz_event(struct input *input)
{
	const struct resolver resolver = { &(struct core_kinds){ 0 }, know_nothing, NULL };
	const char *name = take(input);
	struct error err = { .text = "" };
	struct event event;

	if (strlen(name) >= COUNTER_NAME_SIZE)
		return;
	if (event_resolve(&resolver, name, &event, &err) < 0)
		REQUIRE(*err.text);
	else
		REQUIRE(event_is_sound(&event));
}

/* The probe's answer, padded with zeros if it is short by more than a little. */
void fuzz_answer(struct input *input)
{
	/* One that has been reaped, so that nobody is waited for or signalled. */
	struct excluded_pid probe = { .pid = INT_MAX, .reaped = true };
	struct excluded_pids excluded = { &probe, 1, false };
	char message[sizeof(struct events_answer) + 1] = "";
	size_t len = MIN(input->size, sizeof(message));
	struct event event;
	int ends[2];

	memcpy(message, input->bytes, len);
	len = len > 8 && len + 8 < sizeof(message) ? sizeof(struct events_answer) : len;
	sandbox_open();
	REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
	REQUIRE(send(ends[1], message, len, 0) == (ssize_t)len && shutdown(ends[1], SHUT_WR) == 0);
	struct event_lookup lookup = {
		.excluded = &excluded,
		.probe = { .pid = probe.pid, .channel = ends[0], .excluded = &excluded },
		.state = LOOKUP_RUNNING,
	};
	event_lookup_find(&lookup, "PAPI_L2_DCM", &event);
	event_lookup_end(&lookup);
	close(ends[1]);
	REQUIRE(event.term_count <= EVENT_TERMS_MOST && strlen(event.note) < EVENT_NOTE_SIZE);
	REQUIRE(!*event.note || (event.reason > REASON_NONE && event.reason < REASONS));
	REQUIRE(event.status == EVENT_FOUND ? event.term_count > 0 : event.term_count == 0);
	if (event.status == EVENT_FOUND)
		check_value(event.formula, event.term_count, event.hertz);
}
