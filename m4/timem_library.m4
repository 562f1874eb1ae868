# TIMEM_PREFIX(OPTION, FILE) sets timem_prefix to the directory in timem_want, which must have FILE.
AC_DEFUN([TIMEM_PREFIX], [
test -n "$timem_want" && timem_prefix=$(cd "$timem_want" 2>/dev/null && pwd) ||
  AC_MSG_ERROR([--with-$1: '$timem_want' is not a directory])
AS_CASE([$timem_prefix], [*[[\ ,:]]*],
  [AC_MSG_ERROR([--with-$1: flags cannot hold the space, comma or colon in '$timem_prefix'; give a link to it])])
test -f "$timem_prefix/$2" || AC_MSG_ERROR([--with-$1: there is no $timem_prefix/$2])
])

# TIMEM_LIBRARY_DIRECTORY(OPTION, LIBRARY) sets timem_dir to where timem_prefix has the library.
# Without one, the linker would quietly pair the prefix's header with the system's library.
AC_DEFUN([TIMEM_LIBRARY_DIRECTORY], [
for timem_dir in lib64 lib "lib/$($CC -print-multiarch 2>/dev/null)" ''; do
  test -n "$timem_dir" || AC_MSG_ERROR([--with-$1: there is no lib$2.so or lib$2.a in $timem_prefix/lib or lib64])
  timem_dir=$timem_prefix/$timem_dir
  test -f "$timem_dir/lib$2.so" || test -f "$timem_dir/lib$2.a" && break
done
])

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
  TIMEM_PREFIX([$1], [include/$3])
  # The compiler looks there anyway, and a flag would put it before the other libraries' prefixes.
  AS_IF([test "$timem_prefix" != /usr], [
    $2_CPPFLAGS="-I$timem_prefix/include"
    m4_ifval([$4], [TIMEM_LIBRARY_DIRECTORY([$1], [$4])
    # Unlike a RUNPATH, an RPATH serves the library's own dependencies too, and holds against
    # whatever a job has in LD_LIBRARY_PATH.
    $2_LIBS="-L$timem_dir -Wl,--disable-new-dtags,-rpath,$timem_dir $$2_LIBS"])])])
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
