# TIMEM_LIBRARY(OPTION, VARIABLE, HEADER, LIBRARY, FUNCTION, WHAT-IS-LOST-WITHOUT-IT)
#
# Looks for an optional library under --with-OPTION=yes|no|check|PREFIX.  One that is asked for
# and missing is an error.  Sets VARIABLE_CPPFLAGS, VARIABLE_LIBS and HAVE_VARIABLE, and leaves
# the global flags alone, so that no library leaks into timem itself.  With an empty LIBRARY only
# the header is needed.
AC_DEFUN([TIMEM_LIBRARY], [
AC_ARG_WITH([$1],
  [AS_HELP_STRING([--with-$1@<:@=PREFIX@:>@], [use $1 @<:@default: if found@:>@])],
  [timem_want=$withval], [timem_want=check])
timem_found=no
timem_prefix=
$2_CPPFLAGS=
$2_LIBS=m4_ifval([$4], [-l$4])
AS_CASE([$timem_want], [yes|no|check], [], [
  timem_prefix=$(cd "$timem_want" 2>/dev/null && pwd) ||
    AC_MSG_ERROR([--with-$1: $timem_want is not a directory])
  test -f "$timem_prefix/include/$3" ||
    AC_MSG_ERROR([--with-$1: there is no $timem_prefix/include/$3])
  $2_CPPFLAGS="-I$timem_prefix/include"
  m4_ifval([$4], [for timem_dir in "$timem_prefix/lib" "$timem_prefix/lib64"; do
    test -d "$timem_dir" && $2_LIBS="-L$timem_dir -Wl,-rpath,$timem_dir $$2_LIBS"
  done])])
AS_IF([test "$timem_want" != no], [
  timem_saved_CPPFLAGS=$CPPFLAGS timem_saved_LIBS=$LIBS
  CPPFLAGS="$$2_CPPFLAGS $CPPFLAGS" LIBS="$$2_LIBS $LIBS"
  AC_MSG_CHECKING([for $1])
  AC_LINK_IFELSE(
    [AC_LANG_PROGRAM([[#include <$3>]],
      [m4_ifval([$4], [[void (*volatile call)(void) = (void (*)(void))$5; return !call;]],
                      [[return !sizeof(&$5);]])])],
    [timem_found=yes])
  AC_MSG_RESULT([$timem_found])
  CPPFLAGS=$timem_saved_CPPFLAGS LIBS=$timem_saved_LIBS])
AS_IF([test $timem_found = yes], [
  AC_DEFINE([HAVE_$2], [1], [Define if $1 is available.])
  TIMEM_SUMMARY_LINE([$1], [yes${timem_prefix:+ ($timem_prefix)}])
], [
  AS_CASE([$timem_want], [no|check], [],
    [AC_MSG_ERROR([$1 was asked for, but a program that uses $3 does not build; see config.log])])
  $2_CPPFLAGS= $2_LIBS=
  TIMEM_SUMMARY_LINE([$1], [no: $6])])
AC_SUBST([$2_CPPFLAGS])
AC_SUBST([$2_LIBS])
AM_CONDITIONAL([HAVE_$2], [test $timem_found = yes])
])
