# Stops with advice, where make would fail with a page of errors: CentOS 7's own gcc is 4.8.
AC_DEFUN([TIMEM_BASELINE], [
AC_MSG_CHECKING([for C11's atomics and thread-local variables])
timem_saved_CFLAGS=$CFLAGS
CFLAGS="-std=gnu11 $CFLAGS"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#include <stdatomic.h>
_Thread_local atomic_int count;
]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])
  AC_MSG_ERROR([$CC is too old; load gcc 7, clang 8 or a later one, and give it as CC=...])])
CFLAGS=$timem_saved_CFLAGS
AC_CHECK_FUNC([getauxval], [], [AC_MSG_ERROR([timem needs Linux, with glibc 2.17 or later])])
])
