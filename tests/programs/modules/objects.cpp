// C++ for the heap and functions modules: operator new, mangled names and exceptions.
#include "libpreload/timem.h"

#include <csignal>

namespace shapes
{
struct alignas(128) Block {
	char bytes[1024];
};

__attribute__((noinline)) void fail(int code)
{
	throw code;
}

__attribute__((noinline)) void attempt(double)
{
	fail(1);
}

__attribute__((noinline)) void allocate()
{
	timem_push_region("new");
	char *volatile bytes = new char[5000];
	Block *volatile block = new Block;
	delete[] bytes;
	delete block;
	timem_pop_region("new");
}
} // namespace shapes

static void on_signal(int)
{
}

int main()
{
	std::signal(SIGUSR1, on_signal);
	std::raise(SIGUSR1);
	for (int i = 0; i < 300; i++) {
		try {
			shapes::attempt(i);
		} catch (int) {
		}
	}
	shapes::allocate();
}
