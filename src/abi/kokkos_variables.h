/* The variables that name a tool for Kokkos. timem sets both, and the kokkos module reads them. */
#ifndef TIMEM_ABI_KOKKOS_VARIABLES_H
#define TIMEM_ABI_KOKKOS_VARIABLES_H

#include "base/util.h"

#define KOKKOS_OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
#define KOKKOS_NEW_VARIABLE "KOKKOS_TOOLS_LIBS" /* from 3.7 on */
#define KOKKOS_MODULE_FILE "/timem-kokkos.so"

static inline bool kokkos_names_another_tool(const char *value)
{
	return value && *value && !has_suffix(value, KOKKOS_MODULE_FILE);
}

#endif
