/* A library that has work to do as it is loaded, and a function that finds others by its RUNPATH.
 */
#include <dlfcn.h>
#include <stdio.h>

#ifndef STEP
#define STEP 1
#endif

static volatile int total;

int plugin_step(void);
void *plugin_open(const char *name);

__attribute__((noinline)) int plugin_step(void)
{
	return total += STEP;
}

void *plugin_open(const char *name)
{
	return dlopen(name, RTLD_NOW);
}

#ifdef STALE
/* As a build does that replaces a library while a program is starting. */
__attribute__((used)) static int replace_own_file(void)
{
	return rename("other.so", "stale.so");
}

static void *choose(void)
{
	replace_own_file();
	return plugin_step;
}

static int chosen(void) __attribute__((ifunc("choose")));
__attribute__((used)) static int (*const volatile reference)(void) = chosen;
#endif

__attribute__((constructor)) static void plugin_begin(void)
{
	plugin_step();
	total += 0;
}
