# PAPI is the dictionary of presets.  Only timem-probe and timem-avail link it.
AC_DEFUN([TIMEM_PAPI], [TIMEM_LIBRARY([papi], [PAPI], [papi.h], [papi], [PAPI_library_init],
  [-e knows only the PAPI presets that the kernel has generic events for])])
