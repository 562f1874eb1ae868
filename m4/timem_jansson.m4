# jansson reads records back.  timem itself only writes them, and does not link it.
AC_DEFUN([TIMEM_JANSSON], [TIMEM_LIBRARY([jansson], [JANSSON], [jansson.h], [jansson], [json_loadb],
  [there is no timem-mpi and no timem-report])])
