/* A limit on the stack is meant for the command, and may be too small for timem. */
#ifndef TIMEM_BASE_STACK_H
#define TIMEM_BASE_STACK_H

/* Calls `run`, on a stack of its own if the limit is low, and returns its result. */
int stack_call(int (*run)(int argc, char **argv), int argc, char **argv);

#endif
