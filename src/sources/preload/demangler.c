#include "config.h"

#include "sources/preload/demangler.h"

#include "abi/demangle.h"
#include "base/clock.h"

#include <stdlib.h>

/* For each answer. The first includes loading the probe, perhaps from a slow file system. */
#define PROBE_TIMEOUT (5 * SECOND)

static bool start(struct demangler *demangler)
{
	struct error err;

	if (!demangler->is_running)
		demangler->is_running = side_process_start(&demangler->probe, demangler->excluded,
							   "demangle", &err) == 0;
	return demangler->is_running;
}

char *demangler_take(struct demangler *demangler, char *symbol)
{
	char answer[DEMANGLED_MOST];
	ssize_t len = 0;

	if (!after_prefix(symbol, "_Z") || demangler->has_failed)
		return symbol;
	if (start(demangler) && side_process_send(&demangler->probe, symbol, strlen(symbol)))
		len = side_process_receive(&demangler->probe, answer, sizeof(answer),
					   clock_now() + PROBE_TIMEOUT);
	demangler->has_failed = len <= 0;
	char *readable = len > 0 ? strndup(answer, MIN((size_t)len, sizeof(answer))) : NULL;

	if (!readable)
		return symbol;
	free(symbol);
	return readable;
}

bool demangler_close(struct demangler *demangler)
{
	struct error err;

	if (demangler->is_running)
		side_process_stop(&demangler->probe,
				  demangler->has_failed ? 0 : clock_now() + SECOND, &err);
	return !demangler->has_failed;
}
