/* A user's own tool, for CUDA and for HIP. */
#include <stdio.h>

int InitializeInjection(void);
void *rocprofiler_configure(void);
void subscribe(void);
__attribute__((weak)) int cuptiSubscribe(void **handle, void (*callback)(void), void *data);

int InitializeInjection(void)
{
	puts("own tool");
	return 1;
}

void *rocprofiler_configure(void)
{
	puts("own tool");
	return NULL;
}

/* As a program does that profiles itself. */
void subscribe(void)
{
	void *handle;

	printf("subscribing gave %d\n", cuptiSubscribe(&handle, subscribe, NULL));
}
