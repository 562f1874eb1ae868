// The scope guard, with an exception, and in a function that is inlined into others.
#include <stdexcept>
#include <string>
#include <timem.h>

inline void fail()
{
	TIMEM_REGION("throws");
	throw std::runtime_error("expected");
}

static void fail_before_a_pop()
{
	TIMEM_REGION("guarded");
	timem_push_region("bare");
	throw std::runtime_error("expected");
}

int main(int argc, char **)
{
	for (int i = 1; i < argc; i++) {
		try {
			fail_before_a_pop();
		} catch (const std::exception &) {
			TIMEM_REGION("after");
		}
	}
	timem::region outer(std::string("a temporary name").c_str());
	try {
		fail();
	} catch (const std::exception &) {
		TIMEM_REGION("catches");
	}
}
