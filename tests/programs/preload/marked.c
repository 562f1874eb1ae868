/* A marked program in the oldest C. Its status says whether errno was kept. */
#include <timem.h>

int main(void)
{
	errno = EDOM;
	timem_push_region("outer");
	timem_pause();
	timem_resume();
	timem_push_region("inner");
	timem_pop_region("inner");
	timem_pop_region("outer");
	return errno != EDOM;
}
