# Sets DL_LIBS to what dlopen needs: -ldl before glibc 2.34, nothing since.
AC_DEFUN([TIMEM_DLOPEN], [
timem_saved_LIBS=$LIBS LIBS=
AC_SEARCH_LIBS([dlopen], [dl])
AC_SUBST([DL_LIBS], [$LIBS])
LIBS=$timem_saved_LIBS
])
