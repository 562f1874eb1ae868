/* A library with a static function, under any name. */
#ifndef NAME
#define NAME hidden
#endif

__attribute__((noinline)) static int NAME(void)
{
	return 0;
}

int main(void)
{
	return NAME();
}
