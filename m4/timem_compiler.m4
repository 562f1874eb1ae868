# TIMEM_TRY_FLAG(VARIABLE, FLAG) adds FLAG to VARIABLE if a program builds with it.
AC_DEFUN([TIMEM_TRY_FLAG], [
AC_MSG_CHECKING([whether $CC takes $2])
timem_saved_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS -Werror $2"
AC_LINK_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])],
  [timem_takes=yes $1="$$1 $2"], [timem_takes=no])
CFLAGS=$timem_saved_CFLAGS
AC_MSG_RESULT([$timem_takes])
])

# Sets WARN_CFLAGS, SANITIZE_CFLAGS and STATIC_LDFLAGS.
AC_DEFUN([TIMEM_COMPILER], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AC_ARG_ENABLE([static-timem],
  [AS_HELP_STRING([--disable-static-timem], [link timem with the shared libc; it starts slower])])

WARN_CFLAGS=
TIMEM_TRY_FLAG([WARN_CFLAGS], [-std=gnu11])
WARN_CFLAGS="$WARN_CFLAGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
WARN_CFLAGS="$WARN_CFLAGS -Wformat=2 -Wundef -Wvla -Wwrite-strings"
# Messages are cut to their buffers on purpose.
TIMEM_TRY_FLAG([WARN_CFLAGS], [-Wno-format-truncation])
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])

SANITIZE_CFLAGS= STATIC_LDFLAGS=
AS_IF([test "$enable_sanitizers" = yes], [
  TIMEM_TRY_FLAG([SANITIZE_CFLAGS],
    [-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer])
  test $timem_takes = yes || AC_MSG_ERROR([$CC cannot build with ASan and UBSan])
  # gcc's shared runtimes take a sixth of a brief run to load.  clang's are static anyway.
  TIMEM_TRY_FLAG([SANITIZE_CFLAGS], [-static-libasan -static-libubsan])
], [test "$enable_static_timem" != no], [
  # A static timem starts sooner, and its smaller size is a lower floor for the command's peak RSS.
  TIMEM_TRY_FLAG([STATIC_LDFLAGS], [-static])
  test "$timem_takes:$enable_static_timem" != no:yes || AC_MSG_ERROR([there is no static libc])
  # Fewer pages and fewer mappings, for the same reasons.
  AS_IF([test $timem_takes = yes], [
    TIMEM_TRY_FLAG([STATIC_LDFLAGS], [-Wl,--gc-sections])
    TIMEM_TRY_FLAG([STATIC_LDFLAGS], [-Wl,-z,noseparate-code])
  ])
])
AS_IF([test -n "$STATIC_LDFLAGS"], [TIMEM_SUMMARY_LINE([libc], [static])],
  [TIMEM_SUMMARY_LINE([libc], [shared: timem starts a little slower])])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int only_on_x86_64[__x86_64__];]])],
  [timem_x86_64=yes], [timem_x86_64=no])
AM_CONDITIONAL([ON_X86_64], [test $timem_x86_64 = yes])
AC_SUBST([WARN_CFLAGS])
AC_SUBST([SANITIZE_CFLAGS])
AC_SUBST([STATIC_LDFLAGS])
])
