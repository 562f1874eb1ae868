# libpfm4 turns a native event's name into a perf_event_attr.
AC_DEFUN([TIMEM_PFM], [TIMEM_LIBRARY([pfm], [PFM], [perfmon/pfmlib_perf_event.h], [pfm],
  [pfm_get_os_event_encoding], [-e knows only the kernel's generic events])])
