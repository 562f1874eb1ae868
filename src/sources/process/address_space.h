/* A vfork child, or any clone with CLONE_VM, shows its parent's memory as its own. */
#ifndef TIMEM_SOURCES_PROCESS_ADDRESS_SPACE_H
#define TIMEM_SOURCES_PROCESS_ADDRESS_SPACE_H

#include "sources/process/tree.h"

/* True if a process earlier in the table has the same address space. */
bool address_space_is_borrowed(struct tree *tree, struct process *process);

/* True if that could not be ruled out, so that its smaps may count its parent's pages again. */
bool address_space_may_be_vfork(const struct tree *tree, const struct process *process);

#endif
