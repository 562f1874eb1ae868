/* sandbox.c hooks prctl, for a library that defines this. */
#ifndef TIMEM_LIBPRELOAD_CORE_SANDBOX_H
#define TIMEM_LIBPRELOAD_CORE_SANDBOX_H

/* After it, the library must make no system call in this process, or in any that it starts. */
void before_sandbox(void);

#endif
