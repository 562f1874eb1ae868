/* The programs at whose exec the kernel detaches every counter, without an error. */
#ifndef TIMEM_SOURCES_COUNTERS_PRIVILEGE_H
#define TIMEM_SOURCES_COUNTERS_PRIVILEGE_H

/* Finds the command as execvp does. Returns words such as "is set-user-ID", or NULL. */
const char *privilege_of(const char *command);

#endif
