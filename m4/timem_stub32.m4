# On x86-64: whether an empty 32-bit library can be linked.  That takes no 32-bit libc.
AC_DEFUN([TIMEM_STUB32], [
AC_SUBST([STUB32_FLAGS], ['-m32 -shared -nostdlib -Wl,-z,noexecstack'])
AC_MSG_CHECKING([whether $CC can link an empty 32-bit library])
timem_stub32=no
AS_IF([test $timem_x86_64 = yes],
  [$CC $STUB32_FLAGS -x c /dev/null -o conftest.so >&AS_MESSAGE_LOG_FD 2>&1 && timem_stub32=yes])
rm -f conftest.so
AC_MSG_RESULT([$timem_stub32])
AM_CONDITIONAL([HAVE_32BIT_STUB], [test $timem_stub32 = yes])
])
