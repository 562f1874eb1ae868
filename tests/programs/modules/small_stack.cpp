// Calls functions with long names on a small stack: a thread's, or with any argument a coroutine's.
#include <climits>
#include <map>
#include <pthread.h>
#include <string>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

static void fill()
{
	std::map<std::string, std::vector<std::map<std::string, std::string>>> table;
	table["a"].emplace_back()["b"] = "c";
}

static void *run_thread(void *)
{
	fill();
	return nullptr;
}

static int run_coroutine(size_t size)
{
	static ucontext_t caller, coroutine;
	const size_t guard = 1 << 20;
	char *pages = static_cast<char *>(
		mmap(nullptr, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	mprotect(pages + guard, size, PROT_READ | PROT_WRITE);
	getcontext(&coroutine);
	coroutine.uc_stack = { pages + guard, 0, size };
	coroutine.uc_link = &caller;
	makecontext(&coroutine, fill, 0);
	return swapcontext(&caller, &coroutine);
}

int main(int argc, char **)
{
	pthread_attr_t attributes;
	pthread_t thread;

	if (argc > 1)
		return run_coroutine(PTHREAD_STACK_MIN);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
	return pthread_create(&thread, &attributes, run_thread, nullptr) ||
	       pthread_join(thread, nullptr);
}
