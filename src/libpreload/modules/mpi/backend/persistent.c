#include "config.h"

#include "libpreload/modules/mpi/backend/persistent.h"

#include "libpreload/module.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct persistent {
	uintptr_t request;
	uint64_t bytes;
};

static void *tree;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *a, const void *b)
{
	const struct persistent *left = a, *right = b;

	return (left->request > right->request) - (left->request < right->request);
}

static struct persistent *find(uintptr_t request)
{
	struct persistent *const *node =
		tfind(&(struct persistent){ .request = request }, &tree, compare);

	return node ? *node : NULL;
}

void persistent_remember(uintptr_t request, uint64_t bytes)
{
	struct persistent *entry = malloc(sizeof(*entry)), **node = NULL;

	pthread_mutex_lock(&lock);
	if (entry) {
		entry->request = request;
		node = tsearch(entry, &tree, compare);
	}
	if (node)
		(*node)->bytes = bytes;
	else
		timem_helper_api.note(MODULE_MPI, "out of memory, so MPI_Start lacks some bytes");
	if (!node || *node != entry)
		free(entry);
	pthread_mutex_unlock(&lock); /* NOLINT(clang-analyzer-unix.Malloc): the tree has it */
}

uint64_t persistent_recall(uintptr_t request)
{
	pthread_mutex_lock(&lock);
	const struct persistent *entry = find(request);
	uint64_t bytes = entry ? entry->bytes : 0;
	pthread_mutex_unlock(&lock);
	return bytes;
}

void persistent_forget(uintptr_t request)
{
	int saved_errno = errno;

	pthread_mutex_lock(&lock);
	struct persistent *entry = find(request);
	if (entry)
		tdelete(entry, &tree, compare);
	pthread_mutex_unlock(&lock);
	free(entry);
	errno = saved_errno;
}
