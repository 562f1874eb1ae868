#include "config.h"

#include "libpreload/modules/kernels/batches.h"

#include "base/clock.h"
#include "libpreload/modules/kernels/table.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define FLUSH_PERIOD (100 * MILLISECOND)

static void *flush_often(void *argument)
{
	struct batches *batches = argument;

	prctl(PR_SET_NAME, "timem-kernels");
	while (batches->owner) {
		nanosleep(&(struct timespec){ .tv_nsec = FLUSH_PERIOD }, NULL);
		pthread_mutex_lock(&batches->flushing);
		if (batches->owner)
			batches->flush(false);
		pthread_mutex_unlock(&batches->flushing);
	}
	return NULL;
}

void batches_start(struct batches *batches, void (*flush)(bool is_last))
{
	sigset_t all, before;
	pthread_t thread;

	pthread_mutex_init(&batches->flushing, NULL);
	batches->flush = flush;
	batches->owner = getpid();
	table->unflushed++;
	/* The program's signals must not come to this thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, flush_often, batches) == 0)
		pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void batches_stop(struct batches *batches)
{
	pid_t pid = getpid();

	if (!atomic_compare_exchange_strong(&batches->owner, &pid, 0))
		return;
	/* The library shuts down after this, so the thread must be out of it, and stay out. */
	pthread_mutex_lock(&batches->flushing);
	batches->flush(true);
	pthread_mutex_unlock(&batches->flushing);
	table->unflushed--;
}
