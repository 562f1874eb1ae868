// Exceptions and a cancellation that pass through patched functions. It prints what it saw.
#include <cstdio>
#include <pthread.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline, weak))

static int destroyed;

struct guard {
	~guard()
	{
		destroyed++;
	}
};

namespace shapes
{

FUNCTION void fail(int levels)
{
	const guard open;

	if (levels == 0)
		throw 42;
	fail(levels - 1);
}

template <typename Number, typename Other> FUNCTION Number attempt(Number value, Other)
{
	const guard open;

	fail(2);
	return value;
}

FUNCTION void wait_for_ever()
{
	const guard open;

	for (;;)
		pause();
}

} // namespace shapes

FUNCTION void *waiter(void *)
{
	const guard open;

	shapes::wait_for_ever();
	return nullptr;
}

int main()
{
	pthread_t thread;
	void *result = nullptr;
	int caught = 0;

	for (int i = 0; i < 100; i++) {
		try {
			shapes::attempt(1.5, i);
		} catch (int value) {
			caught += value == 42;
		}
	}
	usleep(50000);
#ifndef WITHOUT_CANCELLATION
	pthread_create(&thread, nullptr, waiter, nullptr);
	pthread_cancel(thread);
	pthread_join(thread, &result);
#endif
	std::printf("%d %d %d\n", caught, destroyed, result == PTHREAD_CANCELED);
}
