# TIMEM_MPI_TRY(COMPILER) sets timem_soname to that of the compiler's MPI library, or to nothing if
# it has no shared one of MPI 3 or later.  The program that tells does not start MPI.
AC_DEFUN([TIMEM_MPI_TRY], [
timem_saved_CC=$CC timem_saved_LIBS=$LIBS
CC=$1 LIBS="$DL_LIBS $LIBS" timem_soname=
AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#if MPI_VERSION < 3
#error there are no non-blocking collectives
#endif
]], [[
  Dl_info library;
  int started;
  PMPI_Initialized(&started);
  return !dladdr(dlsym(RTLD_NEXT, "PMPI_Initialized"), &library) || puts(library.dli_fname) < 0;
]])], [timem_soname=$(./conftest$EXEEXT 2>&AS_MESSAGE_LOG_FD | $SED -n '$s|.*/||p')])
CC=$timem_saved_CC LIBS=$timem_saved_LIBS
])

# Looks for every MPI under --with-mpi=yes|no|check|PREFIX.  Sets MPI_BACKENDS to the libraries to
# build, MPI_COMPILERS to a word SONAME=COMPILER for each, and MPI_LINT_FLAGS to find one mpi.h.
AC_DEFUN([TIMEM_MPI], [
AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--with-mpi@<:@=PREFIX@:>@], [use MPI @<:@default: each one found@:>@])],
  [timem_want=$withval], [timem_want=check])
AC_ARG_VAR([MPICC], [an MPI C compiler to try before mpicc, such as Cray's cc])
timem_compilers="$MPICC mpicc mpicc.openmpi mpicc.mpich"
AS_CASE([$timem_want], [no], [timem_compilers=], [yes|check], [], [
  TIMEM_PREFIX([mpi], [bin/mpicc])
  timem_compilers=$timem_prefix/bin/mpicc])
AS_IF([test "$cross_compiling" = yes], [
  AS_CASE([$timem_want], [no|check], [timem_compilers=],
    [AC_MSG_ERROR([mpi was asked for, but cannot be used when cross-compiling])])])

MPI_BACKENDS= MPI_COMPILERS= MPI_LINT_FLAGS= timem_sonames=
for timem_compiler in $timem_compilers; do
  timem_compiler=$(command -v "$timem_compiler") || continue
  AC_MSG_CHECKING([for the MPI library of $timem_compiler])
  TIMEM_MPI_TRY([$timem_compiler])
  AC_MSG_RESULT([${timem_soname:-none}])
  test -n "$timem_soname" || continue
  AS_CASE(["$MPI_COMPILERS"], [*" $timem_soname="*], [continue])
  MPI_BACKENDS="$MPI_BACKENDS preload/timem-mpi-$timem_soname.so"
  MPI_COMPILERS="$MPI_COMPILERS $timem_soname=$timem_compiler"
  timem_sonames="${timem_sonames:+$timem_sonames, }$timem_soname"
  test -n "$MPI_LINT_FLAGS" ||
    for timem_flag in $("$timem_compiler" -show 2>/dev/null); do
      AS_CASE([$timem_flag], [-I?*], [MPI_LINT_FLAGS="$MPI_LINT_FLAGS -isystem ${timem_flag@%:@-I}"])
    done
done

AS_IF([test -n "$MPI_BACKENDS"], [TIMEM_SUMMARY_LINE([mpi], [yes ($timem_sonames)])], [
  AS_CASE([$timem_want], [no|check], [],
    [AC_MSG_ERROR([mpi was asked for, but no mpicc builds with a shared MPI 3; see config.log])])
  TIMEM_SUMMARY_LINE([mpi], [no: --preload=mpi counts no bytes, and --gather=mpi is unavailable])])
AC_SUBST([MPI_BACKENDS])
AC_SUBST([MPI_COMPILERS])
AC_SUBST([MPI_LINT_FLAGS])
])
