// The scope guard, with an exception, and in a function that is inlined into others.
#include <stdexcept>
#include <string>
#include <timem.h>

inline void fail()
{
	TIMEM_REGION("throws");
	throw std::runtime_error("expected");
}

int main()
{
	timem::region outer(std::string("a temporary name").c_str());
	try {
		fail();
	} catch (const std::exception &) {
		TIMEM_REGION("catches");
	}
}
